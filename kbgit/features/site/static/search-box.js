"use strict";
// The search field and its results. `onmatches` gets every match, or null with no query.
function searchBox(onmatches) {
  const SHOWN = 8;
  const results = el("div.results", { id: "results", role: "listbox", "aria-label": "Results" });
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
    rows = pages.slice(0, SHOWN).map((page, at) => {
      const row = Widgets.pageRow(page, "", view);
      return dress(row, [], { id: `result-${at}`, role: "option", tabindex: -1 }, [
        ...row.childNodes,
      ]);
    });
    const total = pages.length ? Format.count(pages.length, "page") : `No page matches “${query}”`;
    fill(results, rows, el("p.total", { role: "status" }, total));
    choose(0);
    reveal(Boolean(query.trim()) && document.activeElement === input);
    onmatches(query.trim() ? new Set(pages) : null);
  }

  function choose(at) {
    chosen = clamp(at, 0, Math.max(rows.length - 1, 0));
    rows.forEach((row, number) => (row.ariaSelected = number === chosen));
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
