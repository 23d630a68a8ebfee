// What the graph shows, written as an address and read back from one.

import * as Route from "./route.js";
import * as Vault from "./vault.js";

export function defaultFilters() {
  const hasSources = Vault.pages.some((page) => page.untrusted);
  return {
    step: Vault.last,
    colouring: "type",
    hiddenTypes: new Set(hasSources ? ["source"] : []),
    hiddenStates: new Set(),
    tag: "",
  };
}

export function graphAddress(view, selected, depth) {
  const showsSources = defaultFilters().hiddenTypes.size > 0 && !view.hiddenTypes.has("source");
  return Route.to("graph", selected?.path, {
    at: view.step < Vault.last && Vault.commits[view.step].key,
    around: depth,
    colour: view.colouring === "state" && "freshness",
    hide: [...view.hiddenTypes].filter((type) => type !== "source"),
    show: showsSources && "source",
    without: [...view.hiddenStates],
    tag: view.tag,
  });
}

export function filtersFrom(options) {
  const filters = defaultFilters();
  filters.step = Vault.findCommit(options.get("at") ?? "")?.step ?? Vault.last;
  if (options.get("colour") === "freshness") filters.colouring = "state";
  for (const type of options.getAll("hide")) filters.hiddenTypes.add(type);
  for (const type of options.getAll("show")) filters.hiddenTypes.delete(type);
  filters.hiddenStates = new Set(options.getAll("without"));
  filters.tag = options.get("tag") ?? "";
  return filters;
}
