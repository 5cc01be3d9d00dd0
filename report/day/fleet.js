// What the timeline and the map share. Both take a fleet, the JSON of report.Fleet.
"use strict";
const dray = globalThis.dray ??= {};

(() => {
  // The colours are Okabe and Ito's. Height and shape repeat what they say.
  const looks = {
    loaded: { name: "Loaded", colour: "#0072b2", height: 1 },
    handling: { name: "Handling", colour: "#8ecbf0", height: 1 },
    late: { name: "Loaded, late order", colour: "#d55e00", height: 1, hatched: true },
    lateHandling: { name: "Handling, late order", colour: "#f5c4a1", height: 1, hatched: true },
    empty: { name: "Empty", colour: "#6b747e", height: 0.45 },
    chassis: { name: "Chassis or held up", colour: "#1b1f24", height: 0.75 },
    waiting: { name: "Waiting", colour: "#e69f00", height: 0.2 },
    resting: { name: "Break", colour: "#009e73", height: 0.75, hollow: true },
  };
  const lookOfActivity = { back: "loaded", loading: "handling", unloading: "handling", held: "chassis" };

  // index adds to a fleet the questions that views ask of it.
  function index(fleet) {
    const orders = new Map(fleet.orders.map((o) => [o.id, o]));
    const clock = (minutes) => {
      const whole = Math.round(minutes) + (fleet.clock_changes?.findLast((c) => c.from <= minutes)?.ahead ?? 0);
      const two = (n) => String(Math.floor(n)).padStart(2, "0");
      const days = Math.floor(whole / 1440), shown = whole - 1440 * days;
      return `${two(shown / 60)}:${two(shown % 60)}` + (days > 0 ? ` +${days}` : days < 0 ? ` −${-days}` : "");
    };
    const look = (segment) => {
      const name = lookOfActivity[segment.activity] ?? segment.activity;
      const late = orders.get(segment.order)?.lateness > 0;
      return late && name === "loaded" ? looks.late : late && name === "handling" ? looks.lateHandling : looks[name];
    };
    // at returns where a truck is, and its segment unless it stands idle.
    const at = (truck, time) => {
      const s = truck.segments.findLast((s) => s.begin <= time);
      const broken = truck.broke_down <= time;
      if (!s || s.end <= time) return { ...(s?.to ?? truck.home), broken };
      const share = (time - s.begin) / (s.end - s.begin);
      return { lat: s.from.lat + share * (s.to.lat - s.from.lat), lon: s.from.lon + share * turn(s.to.lon - s.from.lon), segment: s };
    };
    const describeOrder = (o) => `${o.id}: ${o.from} → ${o.to}, due ${clock(o.deadline)}, ${o.lateness > 0 ? Math.max(1, Math.round(o.lateness)) + " min late" : o.status}.`;
    const describe = (truck, time) => {
      const { segment: s, broken } = at(truck, time);
      if (!s) return `${truck.id}: ${broken ? "broke down at " + clock(truck.broke_down) : truck.segments.length ? "no order" : "not used"}.`;
      const step = `${truck.id}, ${clock(s.begin)}–${clock(s.end)}: ${fleet.activities[s.activity]}${s.km ? `, ${s.km} km` : ""}`;
      return s.order ? `${step}. ${describeOrder(orders.get(s.order))}` : `${step}, on the way home.`;
    };
    return { ...fleet, orders, clock, look, at, describe, describeOrder };
  }

  // turn brings a difference of longitudes within half a turn.
  const turn = (degrees) => degrees - 360 * Math.round(degrees / 360);

  // bar paints a stretch of a look, centred on y.
  function bar(pen, look, x, y, width, fullHeight) {
    const height = Math.max(2, Math.round(fullHeight * look.height)), top = Math.round(y - height / 2);
    pen.fillStyle = look.colour;
    pen.fillRect(x, top, width, height);
    pen.fillStyle = "#fff";
    if (look.hollow && width > 4) pen.fillRect(x + 2, top + 2, width - 4, height - 4);
    if (look.hatched) {
      pen.fillStyle = "#7a2e00";
      for (let dash = x; dash < x + width; dash += 5) pen.fillRect(dash, top + height - 3, Math.min(3, x + width - dash), 3);
    }
  }

  function cross(pen, x, y) {
    pen.strokeStyle = "#1b1f24";
    pen.lineWidth = 2.5;
    pen.stroke(new Path2D(`M${x - 5} ${y - 5}l10 10m0 -10l-10 10`));
  }

  // terminal is an outline, so that the trucks standing there show through.
  function terminal(pen, x, y) {
    Object.assign(pen, { strokeStyle: "#1b1f24", lineWidth: 2 }).strokeRect(x - 6, y - 6, 12, 12);
  }

  function element(parent, tag, properties = {}) {
    return parent.appendChild(Object.assign(document.createElement(tag), properties));
  }

  // blank sizes a canvas in CSS pixels, and returns its cleared context.
  function blank(canvas, width, height) {
    const pen = canvas.getContext("2d"), ratio = devicePixelRatio, size = [Math.round(width * ratio), Math.round(height * ratio)];
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    pen.clearRect(0, 0, width, height);
    pen.font = `12px ${getComputedStyle(document.body).fontFamily}`;
    pen.textBaseline = "middle";
    return pen;
  }

  // furnish gives a view its zoom buttons, its keys, and a tip for the mouse.
  function furnish(root, surface, { label, zoom, keys, tip }) {
    root.classList.add("view");
    Object.assign(surface, { tabIndex: 0, role: "application", ariaLabel: label });
    const buttons = element(root, "div", { className: "zoom" });
    element(buttons, "button", { type: "button", textContent: "−", ariaLabel: "Zoom out", onclick: () => zoom(0.5) });
    element(buttons, "button", { type: "button", textContent: "+", ariaLabel: "Zoom in", onclick: () => zoom(2) });
    const actions = { "+": () => zoom(2), "=": () => zoom(2), "-": () => zoom(0.5), ...keys };
    surface.addEventListener("keydown", (event) => {
      if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      actions[event.key]();
    });
    const box = element(root, "div", { className: "tip", hidden: true });
    surface.addEventListener("pointerleave", () => { box.hidden = true; });
    surface.addEventListener("pointermove", (event) => {
      box.textContent = event.pointerType === "mouse" && !event.buttons && tip(event.offsetX, event.offsetY) || "";
      box.hidden = !box.textContent;
      box.style.left = Math.max(0, Math.min(event.offsetX + 12, root.clientWidth - box.offsetWidth)) + "px";
      box.style.top = event.offsetY + 16 + "px";
    });
  }

  // key fills a list with what the views draw of an indexed fleet.
  function key(list, fleet) {
    const add = (name, paint) => {
      const item = element(list, "li");
      paint(blank(element(item, "canvas"), 22, 14));
      item.append(name);
    };
    const square = (colour) => (pen) => Object.assign(pen, { fillStyle: colour }).fillRect(8.5, 4.5, 5, 5);
    const used = new Set(fleet.trucks.flatMap((t) => t.segments.map(fleet.look)));
    list.replaceChildren();
    Object.values(looks).filter((look) => used.has(look)).forEach((look) => add(look.name, (pen) => bar(pen, look, 0, 7, 22, 14)));
    if (fleet.trucks.some((t) => "broke_down" in t)) add("Breakdown", (pen) => cross(pen, 11, 7));
    add("Terminal", (pen) => terminal(pen, 11, 7));
    add("Address", square("#a4adb6"));
    if (fleet.places.some((p) => p.port)) add("Port address", square("#cc79a7"));
  }

  Object.assign(dray, { looks, index, turn, bar, cross, terminal, element, blank, furnish, key });
})();
