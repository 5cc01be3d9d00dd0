// dray.map draws a fleet's places, routes and trucks in root, without tiles. It
// takes and returns what dray.timeline does.
dray.map = (root, data, pick) => {
  const KM_PER_DEGREE = 111.195;
  const canvas = dray.element(root, "canvas", { className: "atlas" });
  // The ground holds all that does not move, and is painted only when the view changes.
  const ground = document.createElement("canvas");
  let fleet, bounds, centre, width, height, perKm, zoom = 1, marks = [], state = { truck: -1, time: data.begin };

  // flat returns kilometres east and south of the first place, at the middle latitude's scale.
  const flat = (p) => ({ x: dray.turn(p.lon - fleet.places[0].lon) * KM_PER_DEGREE * bounds.squeeze, y: -p.lat * KM_PER_DEGREE });
  const onScreen = (p) => {
    const { x, y } = flat(p);
    return { x: width / 2 + (x - centre.x) * perKm, y: height / 2 + (y - centre.y) * perKm };
  };
  const spanOf = (values) => {
    const low = values.reduce((a, b) => Math.min(a, b)), high = values.reduce((a, b) => Math.max(a, b));
    return { middle: (low + high) / 2, size: Math.max(high - low, 2) };
  };

  function load(data) {
    fleet = dray.index(data);
    bounds = { squeeze: Math.max(0.05, Math.cos(spanOf(fleet.places.map((p) => p.lat)).middle * Math.PI / 180)) };
    const points = fleet.places.map(flat);
    Object.assign(bounds, { x: spanOf(points.map((p) => p.x)), y: spanOf(points.map((p) => p.y)) });
    layOut();
  }

  function layOut() {
    [width, height] = [canvas.clientWidth, canvas.clientHeight];
    if (width < 100 || height < 100) return;
    if (zoom === 1) centre = { x: bounds.x.middle, y: bounds.y.middle };
    perKm = zoom * Math.min((width - 50) / bounds.x.size, (height - 70) / bounds.y.size);
    const pen = dray.blank(ground, width, height);
    pen.fillStyle = "#fafaf7";
    pen.fillRect(0, 0, width, height);
    // Each route is stroked on its own, so that busy ones grow darker.
    const routes = fleet.trucks.flatMap((t) => t.segments.filter((s) => s.activity === "loaded"));
    pen.globalAlpha = Math.min(0.3, Math.max(0.03, 2 / Math.sqrt(routes.length)));
    routes.forEach((s) => line(pen, s.from, s.to, "#7d93a5", 1));
    pen.globalAlpha = 1;
    const size = fleet.places.length > 600 && zoom < 4 ? 2 : 4;
    for (const place of fleet.places) {
      const { x, y } = onScreen(place);
      pen.fillStyle = place.port ? "#cc79a7" : "#a4adb6";
      pen.fillRect(x - size / 2, y - size / 2, size, size);
    }
    drawScale(pen);
    draw();
  }

  function line(pen, from, to, colour, thickness, dashes = []) {
    const a = onScreen(from), b = onScreen(to);
    Object.assign(pen, { strokeStyle: colour, lineWidth: thickness });
    pen.setLineDash(dashes);
    pen.beginPath();
    pen.moveTo(a.x, a.y);
    pen.lineTo(b.x, b.y);
    pen.stroke();
    pen.setLineDash([]);
  }

  function drawScale(pen) {
    const most = width / 4 / perKm, power = 10 ** Math.floor(Math.log10(most));
    const km = [5, 2, 1].map((n) => n * power).find((n) => n <= most);
    Object.assign(pen, { strokeStyle: "#1b1f24", lineWidth: 1.5 });
    pen.stroke(new Path2D(`M12 ${height - 18}v6h${km * perKm}v-6`));
    label(pen, km >= 1 ? `${km} km` : `${Math.round(km * 1000)} m`, 17, height - 23, "#1b1f24");
  }

  function label(pen, text, x, y, colour) {
    Object.assign(pen, { strokeStyle: "#fafaf7", lineWidth: 4, lineJoin: "round", fillStyle: colour });
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
  }

  // labeller returns a function that finds room for a name beside a point: a list of one, or of none if another is in the way.
  function labeller(pen) {
    const taken = [];
    return (name, { x, y }) => {
      if (!name || taken.length > 60 || x < 0 || x > width || y < 0 || y > height) return [];
      const text = name.length > 24 ? name.slice(0, 23) + "…" : name, size = pen.measureText(text).width;
      const left = x + 10 + size > width ? x - 10 - size : x + 10;
      if (taken.some((t) => Math.abs(t.y - y) < 15 && left < t.right + 6 && t.left < left + size + 6)) return [];
      taken.push({ text, y, left, right: left + size });
      return taken.slice(-1);
    };
  }

  // drawTruck points a driving truck the way it goes, and fills it if it has a container.
  function drawTruck(pen, mark, size) {
    if (mark.broken) return dray.cross(pen, mark.x, mark.y);
    const s = mark.segment, look = s && fleet.look(s), full = look?.height === 1;
    pen.save();
    pen.translate(mark.x, mark.y);
    pen.beginPath();
    if (s?.km > 0) {
      const a = onScreen(s.from), b = onScreen(s.to);
      pen.rotate(Math.atan2(b.y - a.y, b.x - a.x));
      [[1.3, 0], [-1, 0.9], [-0.5, 0], [-1, -0.9]].forEach(([x, y]) => pen.lineTo(x * size, y * size));
      pen.closePath();
    } else {
      pen.arc(0, 0, size * (s ? 0.7 : 0.45), 0, 2 * Math.PI);
    }
    pen.fillStyle = full ? look.colour : "#fff";
    pen.strokeStyle = !full ? look?.colour ?? "#6b747e" : look.hatched ? "#7a2e00" : dray.looks.loaded.colour;
    pen.lineWidth = full && !look.hatched ? 1 : 1.75;
    pen.fill();
    pen.stroke();
    pen.restore();
  }

  function draw() {
    if (!perKm) return;
    const pen = dray.blank(canvas, width, height), chosen = fleet.trucks[state.truck], size = fleet.trucks.length > 100 && zoom < 4 ? 4.5 : 7;
    pen.drawImage(ground, 0, 0, width, height);
    for (const s of chosen?.segments.filter((s) => s.km > 0) ?? []) {
      line(pen, s.from, s.to, fleet.look(s).colour, s.activity === "empty" ? 1.5 : 2.5, s.activity === "empty" ? [5, 4] : []);
    }
    marks = fleet.trucks.map((truck) => {
      const at = fleet.at(truck, state.time);
      return { ...at, ...onScreen(at), truck };
    });
    // The chosen truck and the terminals get first pick of the room for names, and are written over the trucks. Addresses go under them.
    const place = labeller(pen), terminals = fleet.places.filter((p) => p.terminal), plain = pen.font, bold = "bold " + plain;
    const chief = terminals.map((p) => ({ ...onScreen(p), name: p.name }));
    if (chosen) chief.unshift({ x: marks[state.truck].x, y: marks[state.truck].y - 12, name: chosen.id });
    pen.font = bold;
    const over = chief.flatMap((p) => place(p.name, p));
    pen.font = plain;
    if (fleet.places.length < 60 * zoom * zoom) {
      fleet.places.flatMap((p) => place(p.name, onScreen(p))).forEach((n) => label(pen, n.text, n.left, n.y, "#59626d"));
    }
    pen.globalAlpha = chosen ? 0.3 : 1;
    marks.forEach((mark) => drawTruck(pen, mark, size));
    pen.globalAlpha = 1;
    terminals.map(onScreen).forEach(({ x, y }) => dray.terminal(pen, x, y));
    if (chosen) drawTruck(pen, marks[state.truck], 10);
    pen.font = bold;
    over.forEach((n) => label(pen, n.text, n.left, n.y, "#1b1f24"));
  }

  function nearest(points, x, y) {
    const away = (p) => Math.hypot(p.x - x, p.y - y);
    return points.filter((p) => away(p) < 14).sort((a, b) => away(a) - away(b))[0];
  }

  function pan(dx, dy) {
    centre = { x: centre.x + dx / perKm, y: centre.y + dy / perKm };
    layOut();
  }

  dray.furnish(root, canvas, {
    label: "Map. The arrow keys pan; plus and minus zoom.",
    zoom(factor) {
      zoom = Math.min(Math.max(zoom * factor, 1), 256);
      if (factor > 1 && state.truck >= 0) centre = flat(marks[state.truck]);
      // A finger scrolls the page until there is something to pan to.
      canvas.style.touchAction = zoom > 1 ? "none" : "";
      layOut();
    },
    keys: {
      ArrowLeft: () => pan(-60, 0), ArrowRight: () => pan(60, 0), ArrowUp: () => pan(0, -60), ArrowDown: () => pan(0, 60),
      Escape: () => pick({ ...state, truck: -1 }),
    },
    tip(x, y) {
      const mark = nearest(marks, x, y);
      return mark ? fleet.describe(mark.truck, state.time) : nearest(fleet.places.map((p) => ({ ...onScreen(p), name: p.name })), x, y)?.name;
    },
  });
  let grip;
  canvas.addEventListener("pointerdown", (event) => {
    grip = { x: event.clientX, y: event.clientY, moved: 0 };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", ({ clientX: x, clientY: y, pointerId }) => {
    if (!canvas.hasPointerCapture(pointerId)) return;
    if (zoom > 1) pan(grip.x - x, grip.y - y);
    grip = { x, y, moved: grip.moved + Math.hypot(grip.x - x, grip.y - y) };
  });
  canvas.addEventListener("click", (event) => {
    if (!(grip?.moved > 5)) pick({ ...state, truck: marks.indexOf(nearest(marks, event.offsetX, event.offsetY)) });
  });

  function show(next) {
    state = { ...next };
    draw();
  }

  load(data);
  new ResizeObserver(layOut).observe(root);
  return { load, show };
};
