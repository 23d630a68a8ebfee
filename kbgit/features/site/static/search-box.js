// The search field and its results. `onmatches` gets every match, or null with no query.

import { el, fill } from "./dom.js";
import * as Format from "./format.js";
import * as Route from "./route.js";
import * as Search from "./search.js";
import * as Widgets from "./widgets.js";

export function searchBox(onmatches) {
  const SHOWN = 50;
  const results = el("div.results", {
    id: "results",
    role: "listbox",
    tabindex: -1,
    "aria-label": "Results",
  });
  const input = el("input", {
    type: "search",
    placeholder: "Search pages",
    role: "combobox",
    "aria-label": "Search pages",
    "aria-controls": "results",
    autocomplete: "off",
    oninput: search,
    onfocus: () => input.value && search(),
    onblur: () => reveal(false),
    onkeydown,
  });
  let rows = [];
  let chosen = 0;
  let searching = null;

  function reveal(open) {
    results.hidden = !open;
    input.ariaExpanded = open;
  }

  function search() {
    const query = input.value;
    searching = Search.find(query).then((pages) => query === input.value && list(query, pages));
  }

  function list(query, pages) {
    const view = document.body.dataset.view === "graph" ? "graph" : "pages";
    rows = pages.slice(0, SHOWN).map((page) => Widgets.pageRow(page, "", view));
    if (pages.length > 1) {
      const href = Route.to("search", "", { q: query });
      rows.push(el("a.row.all", { href }, `List all ${Format.count(pages.length, "page")}`));
    }
    for (const [at, row] of rows.entries()) {
      Object.assign(row, { id: `result-${at}`, role: "option", tabIndex: -1 });
    }
    const total = pages.length ? Format.count(pages.length, "page") : `No page matches “${query}”`;
    fill(results, el("p.total", { role: "status" }, total), rows).scrollTop = 0;
    choose(0);
    reveal(Boolean(query.trim()) && document.activeElement === input);
    onmatches(query.trim() ? new Set(pages) : null);
  }

  function choose(at) {
    // Up from the first row leads to the last, which lists every match.
    chosen = rows.length ? (at + rows.length) % rows.length : 0;
    for (const [number, row] of rows.entries()) row.ariaSelected = number === chosen;
    rows[chosen]?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", rows[chosen]?.id ?? "");
  }

  function clear() {
    input.value = "";
    input.blur();
    list("", []);
  }

  function onkeydown(event) {
    if (event.isComposing) return;
    if (event.key === "ArrowDown") choose(chosen + 1);
    else if (event.key === "ArrowUp") choose(chosen - 1);
    else if (event.key === "Enter") searching?.then(() => rows[chosen]?.click());
    else if (event.key === "Escape") clear();
    else return;
    event.preventDefault();
  }

  // The field keeps the focus, or its results would close before the click lands.
  results.addEventListener("mousedown", (event) => event.preventDefault());
  results.addEventListener("click", (event) => event.target.closest("a") && clear());
  reveal(false);
  return el("div.search", {}, Widgets.icon("search"), input, el("kbd", {}, "/"), results);
}
