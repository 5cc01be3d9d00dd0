// The short forms: a new deadline, a driver's delay, a holdup, a spreadsheet.
import { byId, make, options } from "./parts.js";
import { call, report, route } from "./service.js";

const input = (label, name, type, more) => make("label", {}, label, make("input", { name, type, required: true, ...more }));
const choice = (label, name, texts, chosen = 0) =>
  make("label", {}, label, make("select", { name }, ...texts.map((text, value) => make("option", { value, defaultSelected: value === chosen }, text))));
const day = (chosen) => choice("Day", "day", ["Today", "Tomorrow"], chosen);
const shown = (field) => field.valueAsNumber / 60000;

export function askDialog(page) {
  const dialog = byId("ask"), form = byId("ask-form");
  byId("ask-close").addEventListener("click", () => dialog.close());

  // ask stays open if submit throws.
  function ask(title, fields, submit) {
    byId("ask-title").textContent = title;
    byId("ask-fields").replaceChildren(...fields);
    dialog.querySelector(".error").textContent = "";
    form.onsubmit = (event) => {
      event.preventDefault();
      byId("ask-save").disabled = true; // A delay that is sent twice counts twice.
      page.act(() => submit(form.elements).then(() => dialog.close()).finally(() => { byId("ask-save").disabled = false; }));
    };
    dialog.showModal();
  }

  async function load({ file, kind, day }) {
    const date = new Date(Date.parse(page.status.date) + 86400e3 * day.value).toISOString().slice(0, 10), plan = kind.value === "1";
    const answer = await call(plan ? route`POST v1/plan?date=${date}` : route`POST v1/orders?amend=true&date=${date}`, file.files[0]);
    const counts = Object.entries(Object.groupBy(answer.orders ?? [], (o) => o.outcome)).map(([outcome, some]) => `${some.length} ${outcome}`);
    const done = plan ? `The plan is loaded: ${answer.published} published.` : `The orders are loaded: ${counts.join(", ") || "none"}.`;
    const doubts = answer.notes ?? answer.warnings?.map((w) => `Row ${w.row}, ${w.id}: ${w.field} ${w.problem}`) ?? [];
    if (doubts.length > 0) throw new Error([done + " But note:", ...doubts].join("\n"));
    page.toast(done);
  }

  return {
    deadline: (o) => ask("A new deadline for " + o.id, [day(+(o.deadline >= page.minuteShown(1440))), input("Deadline", "time", "time", { value: page.clock(o.deadline).slice(0, 5) })],
      (f) => call(route`PATCH v1/orders/${o.id}`, { deadline: page.minuteShown(1440 * f.day.value + shown(f.time)) })),

    delay: (truck) => ask(`A delay to ${truck}`, [input("Minutes", "minutes", "number", { min: 1, max: 1440 })],
      (f) => report({ truck, kind: "delay", minutes: f.minutes.valueAsNumber })),

    holdup: () => page.act(async () => {
      const { places } = await call("GET v1/places");
      ask("Hold up every truck at a place", [
        make("label", {}, "Place", make("select", { name: "place", required: true }, ...options(places.map((p) => p.name)))),
        input("From", "from", "time", { value: page.clock(Math.floor(page.status.now)).slice(0, 5) }), input("Until", "until", "time"),
        input("Delay, minutes", "minutes", "number", { min: 1, max: 1440, required: false, placeholder: "Closed, if empty" }),
      ], (f) => {
        const from = page.minuteShown(shown(f.from)), until = page.minuteShown(shown(f.until) + (shown(f.until) <= shown(f.from) ? 1440 : 0));
        const effect = f.minutes.value ? { minutes: f.minutes.valueAsNumber } : { closed: true };
        return call("POST v1/holdups", { id: `${f.place.value.slice(0, 50)} from ${f.from.value}`, place: f.place.value, from, until, ...effect });
      });
    }),

    sheet: () => ask("Load a spreadsheet", [input("File", "file", "file", { accept: ".csv,.tsv,.xlsx,.json" }), choice("It holds", "kind", ["Orders", "A plan"]), day()], load),
  };
}
