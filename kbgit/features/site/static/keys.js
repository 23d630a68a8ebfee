// Keyboard shortcuts, and the sheet that lists them.

import { el } from "./dom.js";
import * as Theme from "./theme.js";
import * as Widgets from "./widgets.js";

const SHEET = {
  Everywhere: [
    ["/", "Search"],
    ["1–7", "Change the view, in the order of the tabs"],
    ["j k", "Next and previous in a list"],
    ["t", "Light or dark"],
    ["?", "These keys"],
  ],
  "In the graph": [
    ["← ↑ → ↓", "Move between pages; with Shift, pan"],
    ["Enter", "Open the selected page"],
    ["n", "Its neighbourhood, one link wider each time"],
    ["Esc", "Back to the whole graph"],
    ["+ - 0", "Zoom in, zoom out, fit"],
    ["c", "Colour by type or freshness"],
    ["[ ]", "Previous and next commit"],
    ["Space", "Replay the history"],
  ],
};
const row = ([keys, what]) => [
  el(
    "dt",
    {},
    keys.split(" ").map((key) => el("kbd", {}, key)),
  ),
  el("dd", {}, what),
];
export const sheet = el("dialog", { "aria-label": "Keyboard shortcuts" }, [
  Widgets.iconButton("close", "Close", () => sheet.close()),
  Object.entries(SHEET).map(([title, rows]) => Widgets.section(title, el("dl", {}, rows.map(row)))),
]);

// Whether the focused control has its own use for the key.
function isTaken({ key, target }) {
  if (target.matches("select, input[type=search]")) return true;
  if (target.matches("input[type=range]")) return key.startsWith("Arrow");
  return target.matches("a, button, input, summary") && (key === "Enter" || key === " ");
}

function stepList(direction) {
  const rows = [...document.querySelectorAll("main > :not([hidden]) .side a[data-key]")];
  const next = rows[rows.findIndex((item) => item.ariaCurrent) + direction];
  next?.click();
}

// `current` gives the handlers that apply now, by key.
export function listen(current) {
  const always = { "?": help, t: Theme.toggle, j: () => stepList(1), k: () => stepList(-1) };
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || sheet.open || isTaken(event)) return;
    const handler = event.defaultPrevented ? null : { ...always, ...current() }[event.key];
    if (!handler) return;
    event.preventDefault();
    handler(event);
  });
}

export const help = () => sheet.showModal();
