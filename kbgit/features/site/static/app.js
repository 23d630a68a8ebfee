"use strict";
// The frame around the views. Each view is made on its first visit, and then kept.
(() => {
  const VIEWS = new Map([
    ["graph", { title: "Graph", make: graphView }],
    ["pages", { title: "Pages", make: readerView }],
    ["history", { title: "History", make: historyView }],
    ["proposals", { title: "Proposals", make: proposalsView }],
    ["plots", { title: "Plots", make: plotsView }],
    ["packs", { title: "Packs", make: packsView }],
  ]);
  const main = el("main");
  const search = searchBox((matches) => VIEWS.get("graph").view?.mark?.(matches));
  const waiting = Vault.proposals.length + disputedPages().length;
  const keys = { "/": () => search.querySelector("input").focus() };
  let current;

  [...VIEWS].forEach(([name, entry], at) => {
    const count = name === "proposals" && waiting > 0 && el("span.badge.stale", {}, `${waiting}`);
    entry.tab = el("a", { href: Route.to(name) }, entry.title, count);
    keys[at + 1] = () => entry.tab.click();
  });

  function navigate() {
    const route = Route.current();
    const name = VIEWS.has(route.view) ? route.view : "graph";
    const entry = VIEWS.get(name);
    if (!entry.view) main.append((entry.view = entry.make()).element);
    if (current !== entry.view) current?.hide?.();
    for (const other of VIEWS.values()) {
      other.tab.ariaCurrent = other === entry ? "page" : null;
      if (other.view) other.view.element.hidden = other !== entry;
    }
    current = entry.view;
    document.body.dataset.view = name;
    document.title = `${Vault.byPath.get(route.key)?.title ?? entry.title} · ${Vault.name}`;
    current.show?.(route);
  }

  const made = `Made by kb view on ${Format.moment(Date.parse(Vault.built))}`;
  const header = el("header.top", {}, [
    el(
      "a.brand",
      { href: Route.to("graph"), title: made },
      Widgets.logo(),
      el("span", {}, Vault.name),
    ),
    el(
      "nav",
      { "aria-label": "Views" },
      [...VIEWS.values()].map((entry) => entry.tab),
    ),
    el("span.built.soft", { title: made }, `as of ${Format.day(Date.parse(Vault.built))}`),
    search,
    Widgets.iconButton("keys", "Keyboard shortcuts", Keys.help),
    Widgets.iconButton("theme", "Light or dark", Theme.toggle),
  ]);
  document.body.append(header, main, Keys.sheet);
  Keys.listen(() => ({ ...keys, ...current.keys }));
  addEventListener("hashchange", navigate);
  navigate();
})();
