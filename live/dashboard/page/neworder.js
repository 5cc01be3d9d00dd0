// The form that adds an order.
import { byId, fill, options } from "./parts.js";
import { call, route } from "./service.js";

export function newOrderDialog(page, added) {
  const dialog = byId("new"), form = byId("new-order"), ends = ["origin", "destination"];
  const part = (end, name) => form.elements[end].querySelector(`[data-part=${name}]`);
  let places = [];
  const known = (end) => places.find((p) => p.name === part(end, "name").value);

  for (const end of ends) {
    form.elements[end].append(byId("place").content.cloneNode(true));
    part(end, "name").addEventListener("input", () => {
      if (known(end)) ["lat", "lon", "zone", "service"].forEach((name) => { part(end, name).value = known(end)[name]; });
    });
  }

  // A known place brings its opening hours and its handling along.
  const placeOf = (end) => ({
    ...known(end), name: part(end, "name").value, lat: part(end, "lat").valueAsNumber, lon: part(end, "lon").valueAsNumber,
    zone: part(end, "zone").value, service: part(end, "service").value,
  });

  byId("add").addEventListener("click", () => page.act(async () => {
    ({ places } = await call("GET v1/places"));
    fill("places", ...options(places.map((p) => p.name)));
    const zones = [...new Set(["region", "port", ...places.map((p) => p.zone), ...page.trucks.map((t) => t.home.zone)])];
    ends.forEach((end) => part(end, "zone").replaceChildren(...options(zones, part(end, "zone").value)));
    dialog.querySelector(".error").textContent = "";
    dialog.showModal();
  }));
  byId("new-close").addEventListener("click", () => dialog.close());

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const fields = form.elements, shown = (name) => 1440 * fields.day.value + (fields[name].valueAsNumber / 60000 || 0);
    // A window such as 23:00 to 01:00 crosses midnight.
    const earliest = shown("earliest"), deadline = shown("deadline") + (shown("deadline") < earliest ? 1440 : 0);
    // An id is made here, so that pressing twice adds one order.
    fields.order.value ||= "D" + Date.now().toString(36).toUpperCase();
    page.act(async () => {
      const { id } = await call(route`POST v1/orders?date=${page.status.date}`, {
        id: fields.order.value.trim(), origin: placeOf("origin"), destination: placeOf("destination"),
        earliest: page.minuteShown(earliest), deadline: page.minuteShown(deadline), handling: fields.handling.valueAsNumber,
        // Without an earliest start, tomorrow's order waits for tomorrow.
        release: fields.earliest.value ? 0 : page.minuteShown(earliest),
      });
      form.reset();
      dialog.close();
      added(id);
    });
  });
}
