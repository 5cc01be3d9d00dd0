// The pieces that the page is made of. Users' text only ever becomes text nodes.
export const byId = (id) => document.getElementById(id);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child != null && child !== false));
  return element;
}

export const button = (text, onclick, className = "") => make("button", { type: "button", onclick, className }, text);
export const quiet = (text) => make("p", { className: "quiet" }, text);
export const status = (o) => make("span", { className: "status " + o.status }, o.status === "published" && !o.accepted ? "not yet accepted" : o.status);
export const number = (n) => (Math.round(n) || 0).toLocaleString("en-GB");
export const lateness = (minutes) => minutes > 0 ? make("span", { className: "late" }, number(Math.max(minutes, 1)) + " min") : "";
export const placeName = (p) => p.name || `${p.lat.toFixed(3)}, ${p.lon.toFixed(3)}`;
export const journey = (o) => `${placeName(o.origin)} → ${placeName(o.destination)}`;

// table takes columns of a title, a function that gives a row's cell, and perhaps a class.
export function table(columns, rows) {
  const head = make("tr", {}, ...columns.map(([title, , className = ""]) => make("th", { scope: "col", className }, title)));
  const body = rows.map((row) => make("tr", {}, ...columns.map(([, cell, className = ""], i) => make(i ? "td" : "th", { className }, cell(row)))));
  return make("div", { className: "scroll", tabIndex: 0 }, make("table", { className: "long" }, make("thead", {}, head), make("tbody", {}, ...body)));
}

// fill replaces what an element holds, unless that would look the same or the user is choosing or clicking in it.
export function fill(id, ...children) {
  const root = byId(id), next = make("div", {}, ...children), focus = document.activeElement;
  if (root.innerHTML === next.innerHTML || root.matches(":active") || root.contains(focus) && focus.matches("select:open")) return;
  const scrolls = [...root.querySelectorAll(".scroll")].map((s) => [s.scrollLeft, s.scrollTop]), focused = root.contains(focus) && focus.outerHTML;
  root.replaceChildren(...next.childNodes);
  root.querySelectorAll(".scroll").forEach((s, i) => s.scrollTo(...scrolls[i] ?? [0, 0]));
  if (focused) [...root.querySelectorAll("button, select")].find((e) => e.outerHTML === focused)?.focus({ preventScroll: true });
}

export const options = (values, chosen) => values.map((value) => make("option", { value, defaultSelected: value === chosen }, value));
