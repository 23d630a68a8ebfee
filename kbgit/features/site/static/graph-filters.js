// The graph's legend, whose rows are also its filters. `onchange` gets what to alter in `view`.

import { el, grouped, largestFirst } from "./dom.js";
import * as Format from "./format.js";
import * as Palette from "./palette.js";
import * as States from "./states.js";
import * as Vault from "./vault.js";
import * as Widgets from "./widgets.js";

export function graphFilters(view, onchange) {
  const rows = [];
  const colouring = Widgets.segmented(
    "Colour by",
    [
      ["type", "Type"],
      ["state", "Freshness"],
    ],
    view.colouring,
    (value) => onchange({ colouring: value }),
  );

  const hiddenOf = (kind) => (kind === "type" ? view.hiddenTypes : view.hiddenStates);

  function row(kind, name, label, colour) {
    function toggle() {
      const hidden = hiddenOf(kind);
      if (!hidden.delete(name)) hidden.add(name);
      onchange({});
    }
    const box = el("input", { type: "checkbox", onchange: toggle });
    const mark = el("span.dot");
    const total = el("span.count");
    mark.style.setProperty("--colour", colour);
    rows.push({ kind, name, box, mark, total });
    return el("label.filter", {}, box, mark, el("span.grow", {}, label), total);
  }

  const types = largestFirst(grouped(Vault.pages, (page) => page.type)).map(([type]) =>
    row("type", type, type, Palette.type(type)),
  );
  const met = new Set(
    Vault.pages.flatMap((page) =>
      [Vault.last, ...page.life, ...page.retiredAt, ...page.disputedAt]
        .concat(page.past.flatMap(([step]) => [step, Math.max(step - 1, page.life[0])]))
        .filter((step) => Vault.holds(page.life, step))
        .map((step) => Vault.stateAt(page, step)),
    ),
  );
  const states = States.inOrder([...met]).map((name) => {
    const { label, colour } = States.describe(name);
    return row("state", name, label, colour);
  });

  const tags = [...new Set(Vault.pages.flatMap((page) => page.tags))].sort();
  const tag = el(
    "select",
    { "aria-label": "Tag", onchange: () => onchange({ tag: tag.value }) },
    el("option", { value: "" }, "Every tag"),
    tags.map((name) => el("option", { value: name }, name)),
  );

  const reset = el("button.more", { onclick: clear }, "Show everything");
  function clear() {
    view.hiddenTypes.clear();
    view.hiddenStates.clear();
    onchange({ tag: "" });
  }

  const freshness = Widgets.section("", states);
  function when() {
    const step = Vault.checkedAt(view.step) ?? view.step;
    if (step === Vault.last) return "today";
    return step === view.step ? "at this commit" : `at commit ${Format.number(step + 1)}`;
  }

  // How the graph draws a page of this type or in this state.
  function markOf(kind, name) {
    if (kind === "state" && name === "retired") return "hollow";
    if (kind === view.colouring) return "fill";
    return kind === "state" && States.isRinged(name) ? "ring" : "none";
  }

  function update() {
    freshness.firstElementChild.textContent = `Freshness ${when()}`;
    const then = [...view.layout.places.keys()].filter((page) => Vault.holds(page.life, view.step));
    const groups = {
      type: grouped(then, (page) => page.type),
      state: grouped(
        then.filter((page) => !view.hiddenTypes.has(page.type)),
        (page) => Vault.stateAt(page, view.step),
      ),
    };
    for (const { kind, name, box, mark, total } of rows) {
      box.checked = !hiddenOf(kind).has(name);
      mark.dataset.mark = markOf(kind, name);
      total.textContent = Format.number(groups[kind].get(name)?.length ?? 0);
    }
    colouring.show(view.colouring);
    tag.value = view.tag;
    reset.hidden = !(view.hiddenTypes.size || view.hiddenStates.size || view.tag);
  }

  const element = el("aside.side.filters", { "aria-label": "Filters" }, [
    Widgets.section("Colour by", colouring),
    Widgets.section("Type", types),
    freshness,
    tags.length > 0 && Widgets.section("Tag", tag),
    reset,
  ]);
  return { element, update };
}
