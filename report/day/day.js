// The day's page: one time and one chosen truck, shared by the controls, the views and the tables.
(() => {
  const byId = (id) => document.getElementById(id);
  const data = JSON.parse(byId("fleet").textContent), fleet = dray.index(data);
  const slider = Object.assign(byId("time"), { min: Math.floor(fleet.begin), max: Math.ceil(fleet.end) });
  const views = [dray.timeline(byId("timeline"), data, show), dray.map(byId("map"), data, show)];
  let state, frame;

  function show({ truck, time }) {
    state = { truck, time: Math.min(Math.max(time, fleet.begin), fleet.end) };
    slider.value = state.time;
    slider.ariaValueText = byId("now").textContent = fleet.clock(state.time);
    byId("readout").textContent = truck >= 0 ? fleet.describe(fleet.trucks[truck], state.time) : census();
    views.forEach((view) => view.show(state));
  }

  function census() {
    const counts = new Map();
    for (const truck of fleet.trucks) {
      const { segment, broken } = fleet.at(truck, state.time);
      const what = broken ? "broken down" : segment ? fleet.look({ activity: segment.activity }).name.toLowerCase() : "without an order";
      counts.set(what, (counts.get(what) ?? 0) + 1);
    }
    return "Trucks now: " + [...counts].sort((a, b) => b[1] - a[1]).map(([what, n]) => `${n} ${what === "break" ? "on a break" : what}`).join(", ") + ".";
  }

  function pause() {
    frame = cancelAnimationFrame(frame);
    byId("play").textContent = "Play";
    byId("readout").ariaLive = "polite";
  }

  function play() {
    let last;
    const advance = (now) => {
      show({ ...state, time: state.time + Math.min(now - (last ?? now), 250) / 1000 * byId("speed").value });
      last = now;
      if (state.time < fleet.end) frame = requestAnimationFrame(advance);
      else pause();
    };
    if (state.time >= fleet.end) state.time = fleet.begin;
    byId("play").textContent = "Pause";
    byId("readout").ariaLive = "off";
    frame = requestAnimationFrame(advance);
  }

  const truckCalled = (id) => fleet.trucks.findIndex((t) => t.id === id);

  function showOrder(order) {
    const truck = truckCalled(order.truck);
    const segments = fleet.trucks[truck]?.segments.filter((s) => s.order === order.id) ?? [];
    show({ truck, time: (segments.find((s) => s.activity === "loaded") ?? segments[0])?.begin ?? state.time });
    if (!segments.length) byId("readout").textContent = fleet.describeOrder(order);
  }

  function find(text) {
    for (const matches of [(id) => id.toLowerCase() === text, (id) => id.toLowerCase().includes(text)]) {
      const truck = fleet.trucks.findIndex((t) => matches(t.id)), order = data.orders.find((o) => matches(o.id));
      if (truck >= 0) return show({ ...state, truck });
      if (order) return showOrder(order);
    }
    byId("readout").textContent = "No truck or order has such an id.";
  }

  // link turns the ids in a table's first column into buttons that lead to the views.
  function link(selector, go) {
    for (const cell of document.querySelectorAll(selector + " tbody th")) {
      const id = cell.textContent;
      cell.textContent = "";
      dray.element(cell, "button", { type: "button", textContent: id }).addEventListener("click", () => {
        go(id);
        byId("player").scrollIntoView();
        document.querySelector(".rows").focus({ preventScroll: true });
      });
    }
  }

  function makeSortable(table) {
    const collator = new Intl.Collator("en", { numeric: true }), headers = [...table.tHead.rows[0].cells], body = table.tBodies[0];
    // Thousands lose their commas, and a later day's "+1" moves to the front.
    const key = (cell) => cell.textContent.replace(/(?<=\d),(?=\d{3})/g, "").replace(/^(\d\d:\d\d)(?: \+(\d+))?$/, (_, time, days) => `${(days ?? 0) * 24 + parseInt(time, 10)}${time.slice(2)}`);
    headers.forEach((header, column) => {
      const textContent = header.textContent;
      header.textContent = "";
      dray.element(header, "button", { type: "button", textContent, title: "Sort" }).addEventListener("click", () => {
        const sign = header.ariaSort === "descending" ? 1 : -1;
        headers.forEach((h) => { h.ariaSort = null; });
        header.ariaSort = sign > 0 ? "ascending" : "descending";
        const rows = [...body.rows].map((row) => [key(row.cells[column]), row]);
        rows.sort((a, b) => sign * collator.compare(a[0], b[0])).forEach(([, row]) => body.append(row));
      });
    });
  }

  // addGauges underlines each figure of a column in proportion to the largest.
  function addGauges(selector) {
    const cells = [...document.querySelectorAll(selector)];
    const values = cells.map((cell) => cell.textContent.replaceAll(",", "").split(":").reduce((sum, part) => 60 * sum + Number(part), 0));
    const most = values.reduce((a, b) => Math.max(a, b), 1);
    cells.forEach((cell, i) => Object.assign(cell, { className: "gauge" }).style.setProperty("--share", 100 * values[i] / most + "%"));
  }

  dray.key(byId("key"), fleet);
  slider.addEventListener("input", () => show({ ...state, time: slider.valueAsNumber }));
  byId("play").addEventListener("click", () => frame ? pause() : play());
  byId("find").addEventListener("input", ({ target }) => target.value.trim() ? find(target.value.trim().toLowerCase()) : show({ ...state, truck: -1 }));
  link(".drivers", (id) => show({ ...state, truck: truckCalled(id) }));
  link(".late", (id) => showOrder(fleet.orders.get(id)));
  [4, 5, 7].forEach((column) => addGauges(`.drivers td:nth-child(${column})`));
  document.querySelectorAll(".long").forEach(makeSortable);
  // The page opens on a busy moment rather than on a full depot.
  show({ truck: -1, time: Math.round((fleet.begin + (fleet.end - fleet.begin) / 3) / 15) * 15 });
})();
