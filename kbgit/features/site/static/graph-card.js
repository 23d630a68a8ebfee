// The selected page, beside the graph.

import { el, fill } from "./dom.js";
import { longList } from "./lists.js";
import * as Route from "./route.js";
import * as States from "./states.js";
import * as Vault from "./vault.js";
import * as Widgets from "./widgets.js";

export function graphCard({ onclose, ondepth }) {
  const element = el("aside.card", { "aria-label": "Selected page", tabindex: -1, hidden: true });
  const heading = el("div", { "aria-live": "polite" });
  const then = el("p.aside");
  const linked = el("div");
  const depths = [
    [0, "Off"],
    [1, "1 link"],
    [2, "2"],
    [3, "3"],
  ];
  const depth = Widgets.segmented("Neighbourhood", depths, 0, ondepth);
  const open = el("a.button", {}, "Open page", el("kbd", {}, "Enter"));
  fill(element, [
    Widgets.iconButton("close", "Close", onclose),
    heading,
    then,
    open,
    Widgets.section("Neighbourhood", depth),
    linked,
  ]);
  let shown;

  function show(page, hops, step) {
    then.hidden = !page || step === Vault.last;
    if (!then.hidden) {
      const { label } = States.describe(Vault.stateAt(page, step));
      const was = Vault.holds(page.life, step) ? label : "not in the vault";
      then.textContent = `At this commit: ${was}. The rest of this card is today's.`;
    }
    element.hidden = !page;
    depth.show(hops);
    if (!page || page === shown) return;
    shown = page;
    const others = new Set([
      ...Vault.outgoing(page).map((link) => link.to),
      ...Vault.incoming(page).map((link) => link.from),
    ]);
    const rows = longList([...others], (other) => Widgets.pageRow(other, "", "graph"), 30);
    open.href = Route.toPage(page);
    fill(heading, el("h2", {}, page.title), Widgets.badges(page), el("p.soft", {}, page.summary));
    fill(linked, others.size > 0 && Widgets.section(`Linked pages · ${others.size}`, rows));
  }

  return { element, show };
}
