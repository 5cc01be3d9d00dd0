// dray.timeline draws a row for each truck in root. Only the rows in view are
// painted, so the fleet's size does not matter. It calls pick({truck, time}) when
// the user chooses, truck being a position in the fleet or -1, and changes only
// when told to by show({truck, time}) or load(fleet).
dray.timeline = (root, data, pick) => {
  const ROW = data.trucks.length > 15 ? 22 : 32, AXIS = 24;
  const scroller = dray.element(root, "div", { className: "rows" });
  const sheet = dray.element(scroller, "div");
  const canvas = dray.element(sheet, "canvas");
  let fleet, gutter = 0, zoom = 1, state = { truck: -1, time: data.begin };

  const perMinute = () => zoom * (scroller.clientWidth - gutter - 12) / (fleet.end - fleet.begin);
  const xOf = (time) => gutter + (time - fleet.begin) * perMinute() - scroller.scrollLeft;
  const timeAt = (x) => fleet.begin + (x - xOf(fleet.begin)) / perMinute();
  const rowAt = (y) => y < AXIS ? -1 : Math.floor((y - AXIS + scroller.scrollTop) / ROW);

  function layOut() {
    sheet.style.height = AXIS + ROW * (fleet.trucks.length + 2) + "px";
    root.style.setProperty("--rows-height", `calc(${sheet.style.height} + 2px)`);
    const pen = dray.blank(canvas, 1, 1);
    const widest = fleet.trucks.reduce((most, t) => Math.max(most, pen.measureText(t.id).width), 20);
    gutter = Math.min(widest + 16, 120, scroller.clientWidth / 4);
    sheet.style.width = zoom > 1 ? xOf(fleet.end) + scroller.scrollLeft + 12 + "px" : "";
    draw();
  }

  function draw() {
    const width = scroller.clientWidth, height = scroller.clientHeight, pen = dray.blank(canvas, width, height);
    Object.assign(canvas.style, { width: width + "px", height: height + "px" });
    const scale = perMinute(), origin = xOf(0), x = (time) => origin + time * scale, top = scroller.scrollTop;
    const rows = [];
    for (let i = Math.floor(top / ROW); i < fleet.trucks.length && i * ROW < top + height; i++) {
      rows.push({ truck: fleet.trucks[i], y: AXIS + (i + 0.5) * ROW - top, chosen: i === state.truck, shade: i % 2 ? "#f7f8fa" : "#fff" });
    }
    const band = (row, across) => {
      pen.fillStyle = row.chosen ? "#fdf3c4" : row.shade;
      pen.fillRect(0, row.y - ROW / 2, across, ROW);
    };
    const step = [15, 30, 60, 120, 180, 240, 360, 720].find((m) => m * scale > 58) ?? 1440 * Math.ceil(70 / scale / 1440);
    const ticks = [];
    for (let t = step * Math.ceil(timeAt(gutter) / step); x(t) < width; t += step) ticks.push(t);

    rows.forEach((row) => band(row, width));
    pen.fillStyle = "#e3e6ea";
    ticks.forEach((t) => pen.fillRect(Math.round(x(t)), 0, 1, height));
    rows.forEach((row) => drawRow(pen, row, x, width));

    pen.fillStyle = "#fff";
    pen.fillRect(0, 0, gutter - 4, height);
    for (const row of rows) {
      band(row, gutter - 4);
      pen.fillStyle = "#1b1f24";
      pen.fillText(shortened(pen, row.truck.id, gutter - 12), 6, row.y);
    }
    pen.fillStyle = "#f4f6f8";
    pen.fillRect(0, 0, width, AXIS);
    pen.fillStyle = "#59626d";
    pen.textAlign = "center";
    const cursor = Math.round(x(state.time));
    ticks.filter((t) => Math.abs(x(t) - cursor) > 50 && x(t) < width - 22).forEach((t) => pen.fillText(fleet.clock(t), x(t), AXIS / 2));
    if (cursor >= gutter - 1) {
      const middle = Math.min(Math.max(cursor, 29), width - 29);
      pen.fillStyle = "#1b1f24";
      pen.fillRect(cursor - 1, AXIS - 4, 2, height);
      pen.fillRect(middle - 29, 3, 58, AXIS - 6);
      pen.fillStyle = "#fff";
      pen.fillText(fleet.clock(state.time), middle, AXIS / 2);
    }
    pen.textAlign = "start";
  }

  function drawRow(pen, { truck, y }, x, width) {
    const hauls = new Map();
    truck.segments.forEach((s, i) => {
      const left = Math.max(x(s.begin), 0), right = Math.min(x(s.end), width), look = fleet.look(s);
      if (right <= left) return;
      // A hairline parts one order from the next.
      const gap = truck.segments[i + 1]?.order === s.order ? 0 : 1;
      dray.bar(pen, look, left, y, Math.max(0.6, right - left - gap), Math.min(ROW - 6, 22));
      const room = right - Math.max(left, gutter);
      if (look.height === 1 && room > (hauls.get(s.order)?.room ?? 0)) hauls.set(s.order, { room, left: right - room, look });
    });
    pen.save();
    pen.font = pen.font.replace("12px", "10px");
    for (const [order, { room, left, look }] of hauls) {
      pen.fillStyle = look === dray.looks.loaded || look === dray.looks.late ? "#fff" : "#1b1f24";
      if (pen.measureText(order).width + 5 < room) pen.fillText(order, left + 2, y);
    }
    pen.restore();
    if (truck.broke_down !== undefined) dray.cross(pen, x(truck.broke_down), y);
  }

  // shortened keeps the end of an id, where those of a fleet tend to differ.
  function shortened(pen, text, room) {
    if (pen.measureText(text).width <= room) return text;
    const kept = [...text].slice(-30);
    while (kept.length > 1 && pen.measureText("…" + kept.join("")).width > room) kept.shift();
    return "…" + kept.join("");
  }

  const centreOnCursor = () => { scroller.scrollLeft += xOf(state.time) - (gutter + scroller.clientWidth) / 2; };
  const moveBy = (rows) => pick({ ...state, truck: Math.min(Math.max(state.truck + rows, 0), fleet.trucks.length - 1) });
  function stepThrough(find) {
    const starts = fleet.trucks[state.truck]?.segments.map((s) => s.begin) ?? [state.time - 15, state.time + 15];
    pick({ ...state, time: find(starts) ?? state.time });
  }

  dray.furnish(root, scroller, {
    label: "Timeline. Up and down choose a truck; left and right step through its day.",
    zoom(factor) {
      zoom = Math.min(Math.max(zoom * factor, 1), 32);
      layOut();
      centreOnCursor();
    },
    keys: {
      ArrowDown: () => moveBy(1), ArrowUp: () => moveBy(-1), PageDown: () => moveBy(15), PageUp: () => moveBy(-15),
      Home: () => moveBy(-Infinity), End: () => moveBy(Infinity), Escape: () => pick({ ...state, truck: -1 }),
      ArrowRight: () => stepThrough((starts) => starts.find((t) => t > state.time)),
      ArrowLeft: () => stepThrough((starts) => starts.findLast((t) => t < state.time)),
    },
    tip: (x, y) => x > gutter && fleet.trucks[rowAt(y)] && fleet.describe(fleet.trucks[rowAt(y)], timeAt(x)),
  });
  canvas.addEventListener("click", ({ offsetX: x, offsetY: y }) => pick({
    truck: y < AXIS ? state.truck : fleet.trucks[rowAt(y)] ? rowAt(y) : -1,
    time: x > gutter ? timeAt(x) : state.time,
  }));
  scroller.addEventListener("scroll", draw);

  function load(data) {
    fleet = dray.index(data);
    layOut();
  }

  function show(next) {
    const before = state, y = next.truck * ROW;
    state = { ...next };
    if (next.truck >= 0 && next.truck !== before.truck) {
      scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, y + AXIS + 3 * ROW - scroller.clientHeight), y);
    }
    if (next.time !== before.time && (xOf(next.time) < gutter || xOf(next.time) > scroller.clientWidth)) centreOnCursor();
    draw();
  }

  load(data);
  new ResizeObserver(layOut).observe(root);
  return { load, show };
};
