"use strict";
// The graph's legend, whose rows are also its filters. `onchange` gets what to alter in `view`.
function graphFilters(view, onchange) {
  const rows = [];
  const colouring = Widgets.segmented(
    "Colour by",
    [
      ["type", "Type"],
      ["standing", "Freshness"],
    ],
    view.colouring,
    (value) => onchange({ colouring: value }),
  );

  function row(kind, hidden, name, label, colour) {
    function toggle() {
      if (!hidden.delete(name)) hidden.add(name);
      onchange({});
    }
    const box = el("input", { type: "checkbox", onchange: toggle });
    const mark = el("span.dot");
    const total = el("span.count");
    mark.style.setProperty("--colour", colour);
    rows.push({ kind, hidden, name, box, mark, total });
    return el("label.filter", {}, box, mark, el("span.grow", {}, label), total);
  }

  const types = largestFirst(grouped(Vault.pages, (page) => page.type)).map(([type]) =>
    row("type", view.hiddenTypes, type, type, Palette.type(type)),
  );
  const met = new Set(
    Vault.pages.flatMap((page) =>
      [Vault.last, ...page.life, ...page.retiredAt, ...page.disputedAt]
        .concat(page.past.flatMap(([step]) => [step, Math.max(step - 1, page.life[0])]))
        .filter((step) => Vault.holds(page.life, step))
        .map((step) => Vault.standing(page, step)),
    ),
  );
  const standings = [...Palette.STANDINGS]
    .filter(([name]) => met.has(name))
    .map(([name, { label, colour }]) => row("standing", view.hiddenStandings, name, label, colour));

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
    view.hiddenStandings.clear();
    onchange({ tag: "" });
  }

  const freshness = Widgets.section("", standings);
  function when() {
    const step = Vault.checkedAt(view.step) ?? view.step;
    if (step === Vault.last) return "today";
    return step === view.step ? "at this commit" : `at commit ${Format.number(step + 1)}`;
  }

  function update() {
    freshness.firstElementChild.textContent = `Freshness ${when()}`;
    const then = [...view.layout.places.keys()].filter((page) => Vault.holds(page.life, view.step));
    const groups = {
      type: grouped(then, (page) => page.type),
      standing: grouped(
        then.filter((page) => !view.hiddenTypes.has(page.type)),
        (page) => Vault.standing(page, view.step),
      ),
    };
    for (const { kind, hidden, name, box, mark, total } of rows) {
      box.checked = !hidden.has(name);
      const isFilled = kind === view.colouring && !(kind === "standing" && name === "retired");
      mark.dataset.mark = isFilled ? "fill" : kind === "type" ? "none" : name;
      total.textContent = Format.number(groups[kind].get(name)?.length ?? 0);
    }
    colouring.show(view.colouring);
    tag.value = view.tag;
    reset.hidden = !(view.hiddenTypes.size || view.hiddenStandings.size || view.tag);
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
