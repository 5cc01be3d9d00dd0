(() => {
  const atlas = document.querySelector(".atlas");
  const [svg, scale, calls] = ["svg", ".scale", ".calls"].map((name) => atlas.querySelector(name));
  const routes = [...svg.querySelectorAll(".route")], lists = [...atlas.querySelectorAll("template")];
  const rows = [...document.querySelectorAll(".routes tbody tr")];
  const box = svg.viewBox.baseVal, whole = { x: box.x, y: box.y, width: box.width, height: box.height };
  const stops = lists.reduce((sum, list) => sum + list.content.firstChild.children.length, 0);
  const onMap = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  let picked = -1, held = null, dragged = false;

  // pick marks a route, or none if it is marked already.
  function pick(index) {
    for (const marked of [routes[picked], rows[picked]]) marked?.classList.remove("picked");
    picked = index === picked ? -1 : index;
    calls.replaceChildren();
    if (picked < 0) return;
    for (const marked of [routes[picked], rows[picked]]) marked.classList.add("picked");
    svg.querySelector(".depot").before(routes[picked]);
    calls.append(Object.assign(document.createElement("h3"), { textContent: `Route ${picked + 1}` }), lists[picked].content.cloneNode(true));
  }

  function zoom(factor, about = { x: box.x + box.width / 2, y: box.y + box.height / 2 }) {
    if (box.width * factor < whole.width / 300) return;
    Object.assign(box, box.width * factor >= whole.width * 0.99 ? whole : {
      x: about.x + (box.x - about.x) * factor, y: about.y + (box.y - about.y) * factor,
      width: box.width * factor, height: box.height * factor,
    });
    fit();
  }

  // fit sizes the dots and the scale bar for the view.
  function fit() {
    svg.style.setProperty("--dot", Math.min(6, Math.max(1.5, svg.clientHeight / 5 / Math.sqrt(stops) * whole.width / box.width)));
    const perKm = svg.dataset.perKm * svg.getScreenCTM().a;
    if (!(perKm > 0)) return;
    const power = 10 ** Math.floor(Math.log10(120 / perKm));
    const km = power * [5, 2, 1].find((step) => step * power * perKm <= 120.01);
    Object.assign(scale, { hidden: false, textContent: `${+km.toPrecision(1)} km` }).style.width = `${km * perKm}px`;
  }

  rows.forEach((row, index) => {
    const button = Object.assign(document.createElement("button"), { textContent: row.cells[0].textContent });
    button.style.cssText = routes[index].style.cssText;
    row.cells[0].replaceChildren(button);
    row.onclick = () => {
      pick(index);
      svg.scrollIntoView({ block: "nearest" });
    };
  });
  for (const button of atlas.querySelectorAll(".zoom button")) button.onclick = () => zoom(+button.value);
  svg.ondblclick = (event) => zoom(0.5, onMap(event));
  svg.onclick = (event) => dragged || pick(routes.indexOf(event.target.closest(".route")));
  svg.onpointerdown = (event) => { [held, dragged] = [onMap(event), false]; };
  svg.onpointermove = (event) => {
    if (!held || !event.buttons) return;
    const at = onMap(event);
    dragged ||= Math.hypot(at.x - held.x, at.y - held.y) * svg.getScreenCTM().a > 4;
    if (dragged) Object.assign(box, { x: box.x + held.x - at.x, y: box.y + held.y - at.y });
  };
  addEventListener("resize", fit);
  fit();
})();
