// The dialog of one order: where it stands, why, and what the planner can do about it.
import { button, byId, fill, journey, lateness, make, number, options, quiet, status, table } from "./parts.js";
import { call, report, route } from "./service.js";

export function orderDialog(page, ask) {
  const dialog = byId("order");
  let id;

  function actions(o, quotes) {
    const post = (what) => () => page.act(() => call(route`POST v1/orders/${id}/${what}`));
    const tell = (kind) => () => page.act(() => report({ truck: o.truck, kind, order: id }));
    const drivers = page.status.drivers === "real", waiting = ["open", "held", "tentative", "published"].includes(o.status);
    const fit = quotes.filter((q) => !q.refusal).map((q) => q.truck);
    const pin = make("select", {
      id: "pin", ariaLabel: "Pin to a truck",
      onchange: () => page.act(() => call(route`POST v1/orders/${id}/pin?truck=${pin.value}`)),
    }, make("option", { value: "" }, "Pin to…"), ...options(fit.filter((truck) => truck !== o.pinned).sort(new Intl.Collator("en", { numeric: true }).compare)));
    return [
      o.proposed_move && button("Approve the move", post("revoke"), "primary"),
      o.proposed_move && button("Keep it there", post("publish")),
      o.status === "tentative" && button("Publish to " + o.truck, post("publish"), "primary"),
      drivers && o.status === "published" && !o.accepted && button("Driver accepts", tell("accept"), "primary"),
      drivers && o.status === "published" && button("Started", tell("start")),
      drivers && ["published", "started"].includes(o.status) && button("Finished", () => confirm(`Is order ${id} finished? That is final.`) && tell("finish")()),
      o.status === "published" && !o.proposed_move && button("Revoke", post("revoke")),
      waiting && pin,
      waiting && !!o.pinned && button("Unpin", post("unpin")),
      waiting && button("New deadline", () => ask.deadline(o)),
      waiting && (o.status === "held" ? button("Resume", post("resume")) : button("Hold", post("hold"))),
      waiting && button("Cancel the order", () => confirm(`Cancel order ${id}? That is final.`) && post("cancel")(), "danger"),
    ];
  }

  function summary(o) {
    const { clock } = page, t = o.times;
    const trip = t ? ` Sets off ${clock(t.depart)}, starts ${clock(t.start)}, finishes ${clock(t.finish)}.` : "";
    return [
      status(o), o.truck ? ` on ${o.truck}` : "", o.award ? `, award ${o.award}` : "", o.pinned ? `, pinned to ${o.pinned}` : "", make("br"),
      `${journey(o)}, ${o.earliest > 0 ? `from ${clock(o.earliest)}, ` : ""}due ${o.deadline_at === "destination" ? "there at " : ""}${clock(o.deadline)}.${o.recovery ? " To be fetched from a broken truck." : ""}${trip}`,
    ];
  }

  function why({ order, bids, quotes, history }) {
    const truck = ["Truck", (row) => row.truck === order.truck ? make("strong", {}, row.truck) : row.truck];
    return [
      make("h3", {}, "Bids"),
      bids.length ? table([truck, ["At", (b) => page.clock(b.at)], ["Minutes saved", (b) => b.value.toFixed(1)]], bids) : quiet("No truck has bid for it."),
      quotes.length > 0 && make("h3", {}, "What it would add to each truck's day now"),
      quotes.length > 0 && table([truck, ["Lateness", (q) => q.refusal ? "" : lateness(Math.round(q.cost)) || "none"],
        ["Empty km", (q) => q.refusal ? "" : number(q.empty_km)], ["Why not", (q) => q.refusal, "wraps"]], quotes),
      make("h3", {}, "History"),
      table([["Time", (s) => page.clockAt(s.time)], ["Event", (s) => s.event], ["Truck", (s) => s.truck], ["Why", (s) => s.reason, "wraps"]], history.toReversed()),
    ];
  }

  async function draw() {
    const asked = id, explanation = await call(route`GET v1/orders/${id}/why`), o = explanation.order;
    if (asked !== id) return;
    byId("order-title").textContent = "Order " + id;
    Object.assign(byId("order-reason"), { hidden: !o.reason, textContent: o.reason ? o.reason[0].toUpperCase() + o.reason.slice(1) + "." : "" });
    fill("order-summary", ...summary(o));
    fill("order-actions", ...actions(o, explanation.quotes));
    fill("order-why", ...why(explanation));
  }

  return {
    refresh: () => dialog.open && draw(),
    open: (order) => page.act(async () => {
      id = order;
      await draw();
      dialog.querySelector(".error").textContent = "";
      dialog.showModal();
    }),
  };
}
