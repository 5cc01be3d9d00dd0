// The page asks for the service's status every second, and for the rest when that has moved on.
import { askDialog } from "./ask.js";
import { newOrderDialog } from "./neworder.js";
import { orderDialog } from "./order.js";
import { button, byId, fill, journey, lateness, make, number, options, quiet, status, table } from "./parts.js";
import { call, report, route } from "./service.js";

const ROWS = 200;
let fleet, views, chosen = "", drawn, toastTimer;

// page is what the dialogs share.
const page = {
  status: undefined,
  trucks: [],
  toast,
  clock: (minutes) => fleet.clock(minutes),
  minuteAt: (time) => (new Date(time) - new Date(page.status.midnight)) / 60000,
  clockAt: (time) => fleet.clock(page.minuteAt(time)),
  // minuteShown returns the minute at which the clocks show a time, which differs after they have changed.
  minuteShown: (shown) => shown - (fleet.clock_changes?.findLast((c) => c.from + c.ahead <= shown)?.ahead ?? 0),
  // act does something for the user, and shows its outcome or its error.
  async act(action) {
    const error = () => document.querySelector("dialog[open] .error");
    try {
      if (error()) error().textContent = "";
      await action();
    } catch (failure) {
      if (error()) error().textContent = failure.message;
      else toast(failure.message);
    }
    drawn = undefined;
    await refresh();
  },
};
const ask = askDialog(page), order = orderDialog(page, ask);
newOrderDialog(page, order.open);

function toast(text) {
  Object.assign(byId("toast"), { hidden: false, textContent: text });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => { byId("toast").hidden = true; }, 6000);
}

const orderLink = (id) => button(id, () => order.open(id));
const truckLink = (id) => id && button(id, () => {
  choose(id);
  byId("fleet").scrollIntoView({ block: "center" });
});

function drawStatus(s) {
  const n = s.orders, tile = (title, value, alarm) => make("div", { className: alarm ? "alarm" : "" }, make("dt", {}, title), make("dd", {}, value));
  byId("clock").textContent = page.clock(Math.floor(s.now));
  byId("date").textContent = new Date(s.date).toLocaleDateString("en-GB", { weekday: "short", day: "numeric", month: "short", timeZone: "UTC" });
  byId("modes").textContent = [`Market: ${s.market}`, s.clock !== "wall" && `${s.clock} clock`, s.drivers !== "real" && "simulated drivers",
    s.advisory && "advisory: nothing is dispatched", s.approve_moves && "moves need approval", s.roads && "road times"].filter(Boolean).join(" · ");
  fill("headlines", tile("At risk", number(s.at_risk), s.at_risk > 0), tile("Expected lateness", number(s.expected_lateness) + " min"),
    tile("Without a truck", number(n.open + n.held - s.to_come)), tile("Tentative", number(n.tentative)),
    tile("With a driver", number(n.published + n.started)), tile("Done", `${number(n.done)} of ${number(n.open + n.held + n.tentative + n.published + n.started + n.done)}`));
  const away = s.unavailable.slice(0, 20).join(", ") + (s.unavailable.length > 20 ? ` and ${s.unavailable.length - 20} more` : "");
  fill("unavailable", !!away && make("p", { className: "warning" }, `These trucks win no orders until their worker returns: ${away}.`));
  const holdups = s.holdups.filter((h) => h.until > s.now);
  fill("holdups", holdups.length === 0 ? quiet("No place is held up.") : table([
    ["Place", (h) => h.place || `${h.lat}, ${h.lon}`], ["Holdup", (h) => `${h.closed ? "closed" : `${number(h.minutes)} min delay`}, ${page.clock(h.from)} to ${page.clock(h.until)}`],
    ["", (h) => button("Lift", () => page.act(() => call(route`DELETE v1/holdups/${h.id}`)))],
  ], holdups));
}

function drawOrders(id, { orders, total }, none, ...more) {
  fill(id, total === 0 ? quiet(none) : table([
    ["Order", (o) => orderLink(o.id)], ["Status", status], ["Truck", (o) => truckLink(o.truck)], ["Due", (o) => page.clock(o.deadline)],
    ["Starts", (o) => o.times && page.clock(o.times.start), "wide-only"], ["Late by", (o) => lateness(o.expected_lateness)], ...more,
  ], orders), total > orders.length && quiet(`The first ${orders.length} of ${number(total)}, by deadline.`));
}

function choose(id) {
  chosen = id;
  drawTruck();
}

function drawTruck() {
  const at = fleet.trucks.findIndex((t) => t.id === chosen), truck = page.trucks.find((t) => t.id === chosen), now = page.status.now;
  const tell = (kind) => page.act(() => report({ truck: chosen, kind }));
  views.forEach((view) => view.show({ truck: at, time: now }));
  fill("truck", make("option", { value: "" }, "All trucks"), ...options(page.trucks.map((t) => t.id)));
  byId("truck").value = chosen;
  fill("truck-actions", truck?.status === "broken-down" ? button("Back in service", () => tell("ready"))
    : truck && button("Mark a breakdown", () => confirm(`Has ${chosen} broken down? Its orders will go to other trucks.`) && tell("breakdown"), "danger"),
  truck && truck.status !== "broken-down" && button("Report a delay", () => ask.delay(truck.id)));
  const census = Object.entries(Object.groupBy(page.trucks, (t) => t.unavailable && ["idle", "off-duty"].includes(t.status) ? "unavailable" : t.status)).map(([what, some]) => `${some.length} ${what.replace("-", " ")}`).sort((a, b) => parseInt(b, 10) - parseInt(a, 10));
  byId("readout").textContent = !truck ? `Trucks now: ${census.join(", ")}.`
    : `${truck.type} truck ${truck.status === "busy" ? fleet.describe(fleet.trucks[at], now) : `${chosen}: ${truck.status.replace("-", " ")}.`}${truck.unavailable ? " Its worker is out of reach." : ""}`;
  const time = (name) => (stop) => stop.times && page.clock(stop.times[name]);
  fill("stops", truck?.schedule.length > 0 && table([["Order", (stop) => orderLink(stop.order)], ["Status", status], ["Sets off", time("depart")],
    ["Starts", time("start")], ["Finishes", time("finish")], ["Late by", (stop) => lateness(stop.times?.lateness)]], truck.schedule));
}

function drawFleet(timeline, now) {
  // The view has the last few hours and all that is expected.
  const data = { ...timeline, begin: Math.min(now, Math.max(timeline.begin, 60 * Math.floor(now / 60) - 180)), end: 60 * Math.ceil(Math.max(timeline.end, now + 180) / 60) };
  const pick = ({ truck }) => choose(fleet.trucks[truck]?.id ?? "");
  fleet = dray.index(data);
  document.querySelector("main").hidden = false;
  views ??= [dray.timeline(byId("timeline"), data, pick), dray.map(byId("map"), data, pick)];
  views.forEach((view) => view.load(data));
  dray.key(byId("key"), fleet);
}

function drawPolicies({ by_type: byType, choices }) {
  const swap = (type) => ({ target }) => page.act(async () => {
    await call(route`PUT v1/policies/${type}?policy=${target.value}`);
    toast(`The ${type} trucks now follow ${target.value}.`);
  });
  fill("policies", ...Object.entries(byType).map(([type, name]) =>
    make("label", {}, type + " trucks", make("select", { name: type, onchange: swap(type) }, ...options([...new Set([name, ...choices])], name)))));
}

function drawNotices({ notices }) {
  const details = ({ faults = [], missing = [] }) => [
    ...faults.slice(0, 10).map((f) => `${f.row ? `Row ${f.row}, ` : ""}${f.id ?? ""}: ${f.field} ${f.problem}`),
    missing.length > 0 && `Missing, and not cancelled: ${missing.slice(0, 30).join(", ")}`,
  ].filter(Boolean).map((text) => make("small", {}, text));
  // An order that was turned away is on no list, so its notice must not wait to be found. Workers have a line of their own.
  const unread = notices.filter((e) => e.notice.trouble && e.notice.source !== "workers" && !(`${e.time} ${e.number}` in sessionStorage) && page.minuteAt(e.time) > page.status.now - 1440);
  const read = () => page.act(() => {
    unread.forEach((e) => sessionStorage.setItem(`${e.time} ${e.number}`, "read"));
    byId("notices").scrollIntoView({ block: "center" });
  });
  fill("unread", unread.length > 0 && make("p", { className: "warning actions" },
    `${unread[0].notice.source}: ${unread[0].reason.slice(0, 160)}${unread.length > 1 ? ` (and ${unread.length - 1} more)` : ""}`, button("Read the notices", read)));
  fill("notices", notices.length === 0 ? quiet("No file has been read, and no message set aside.") : table([
    ["Time", (e) => page.clockAt(e.time)], ["From", (e) => e.notice.source],
    ["What", (e) => make("div", {}, make("span", { className: e.notice.trouble ? "late" : "" }, e.reason), ...details(e.notice)), "wraps"],
  ], notices.filter((e, i) => i < 20 || e.notice.trouble)));
}

async function load() {
  const s = await call("GET v1/status"), version = [s.date, s.last_event, Math.floor(s.now)].join();
  if (version !== drawn) {
    drawn = version;
    // A search covers the finished orders too.
    const find = byId("find").value.trim(), statuses = !find && byId("which").value ? "&status=" + byId("which").value : "";
    byId("which").disabled = !!find;
    const [timeline, { trucks }, risks, orders, policies, notices] = await Promise.all([
      "GET v1/timeline", "GET v1/trucks", `GET v1/orders?at_risk=true&limit=${ROWS}`, route`GET v1/orders?limit=${ROWS}&find=${find}` + statuses,
      "GET v1/policies", "GET v1/notices",
    ].map((what) => call(what)));
    Object.assign(page, { status: s, trucks });
    drawFleet(timeline, s.now);
    drawOrders("risks", risks, "None: every order that is due soon has a truck that is expected on time.", ["Why", (o) => (o.recovery ? "on a broken truck; " : "") + o.reason, "wraps"]);
    drawOrders("orders", orders, "There are no such orders.", ["Route", journey, "wraps"]);
    drawPolicies(policies);
    drawNotices(notices);
    await order.refresh();
  }
  page.status = s;
  drawStatus(s);
  drawTruck();
  return s.trouble ?? (s.damaged.length > 0 ? `The journal's rows of these orders are damaged, so post them again: ${s.damaged.join(", ")}` : "");
}

// refresh waits for the one before, so that an older answer is never drawn over a newer.
let latest = Promise.resolve();
const refresh = () => latest = latest.then(load).catch((failure) => {
  drawn = undefined;
  return `The service does not answer, so this page may be out of date (${failure.message}).`;
}).then((trouble) => Object.assign(byId("trouble"), { hidden: !trouble, textContent: trouble }));

byId("load").addEventListener("click", ask.sheet);
byId("hold-up").addEventListener("click", ask.holdup);
byId("truck").addEventListener("change", ({ target }) => choose(target.value));
["which", "find"].forEach((id) => byId(id).addEventListener("input", () => page.act(() => {})));
(async function poll() {
  const began = performance.now();
  if (!document.hidden) await refresh();
  // A large fleet is asked less often, so that watching never takes much of the service's time.
  setTimeout(poll, Math.min(Math.max(1000, 5 * (performance.now() - began)), 10000));
})();
