// The entry point: the frame around the views, and the moves between them.

import { el } from "./dom.js";
import * as Format from "./format.js";
import { graphView } from "./graph-view.js";
import { historyView } from "./history.js";
import * as Keys from "./keys.js";
import { overviewView } from "./overview.js";
import { packsView } from "./packs.js";
import * as Place from "./place.js";
import { plotsView } from "./plots.js";
import { proposalsView } from "./proposals.js";
import { readerView } from "./reader.js";
import * as Route from "./route.js";
import { searchBox } from "./search-box.js";
import { searchView } from "./search-view.js";
import * as Theme from "./theme.js";
import * as Vault from "./vault.js";
import * as Widgets from "./widgets.js";

// A view is made on its first visit, and then kept. It is an object with an `element`, and
// optionally `show(route, saved)`, `hide()`, `save()` and `keys`.
const VIEWS = new Map([
  ["overview", { title: "Overview", make: overviewView }],
  ["pages", { title: "Pages", make: readerView }],
  ["graph", { title: "Graph", make: graphView }],
  ["history", { title: "History", make: historyView }],
  ["proposals", { title: "Proposals", make: proposalsView }],
  ["plots", { title: "Plots", make: plotsView }],
  ["packs", { title: "Packs", make: packsView }],
  ["search", { title: "Search", make: searchView, hasNoTab: true }],
]);
const main = el("main");
const search = searchBox((matches) => VIEWS.get("graph").view?.mark?.(matches));
const keys = { "/": () => search.querySelector("input").focus() };
let current;
let navigations = 0;

function tabs() {
  const waiting = Vault.proposals.length + Vault.disputed.length;
  const entries = [...VIEWS].filter(([, entry]) => !entry.hasNoTab);
  return entries.map(([name, entry], at) => {
    const count = name === "proposals" && waiting > 0 && Widgets.badge("stale", `${waiting}`);
    entry.tab = el("a", { href: Route.to(name) }, entry.title, count);
    keys[at + 1] = () => entry.tab.click();
    return entry.tab;
  });
}

function header() {
  const built = Date.parse(Vault.built);
  const title = `Made by kb view on ${Format.moment(built)}`;
  const brand = [Widgets.logo(), el("span", {}, Vault.name)];
  return el("header.top", {}, [
    el("a.brand", { href: Route.to("overview"), title }, brand),
    el("nav", { "aria-label": "Views" }, tabs()),
    el("span.built.soft", { title }, `as of ${Format.day(built)}`),
    search,
    Widgets.iconButton("keys", "Keyboard shortcuts", Keys.help),
    Widgets.iconButton("theme", "Light or dark", Theme.toggle),
  ]);
}

function switchTo(entry) {
  if (!entry.view) {
    entry.view = entry.make();
    main.append(entry.view.element);
  }
  if (current !== entry.view) current?.hide?.();
  for (const other of VIEWS.values()) {
    if (other.tab) other.tab.ariaCurrent = other === entry ? "page" : null;
    if (other.view) other.view.element.hidden = other !== entry;
  }
  current = entry.view;
}

// Show the view that the address names. After Back or a reload, put the reader where they were.
async function navigate() {
  const navigation = ++navigations;
  const place = Place.changeEntry();
  const route = Route.current();
  const name = VIEWS.has(route.view) ? route.view : "overview";
  const entry = VIEWS.get(name);
  switchTo(entry);
  document.body.dataset.view = name;
  document.title = `${Vault.findPage(route.key)?.title ?? entry.title} · ${Vault.name}`;
  main.ariaBusy = true;
  await current.show?.(route, place?.view);
  if (navigation !== navigations) return;
  Place.settle(current, place);
  main.ariaBusy = false;
}

// A link to the present address may fire no event, but should still lead to what it names.
function focusIfAlreadyOpen({ target }) {
  if (target.closest("a")?.href !== location.href) return;
  current.element.querySelector(".detail, .card")?.focus();
}

document.body.append(header(), main, Keys.sheet);
Keys.listen(() => ({ ...keys, ...current.keys }));
addEventListener("click", focusIfAlreadyOpen);
// Not "hashchange", which can come after the next key, so that the key acts on the view just left.
addEventListener("popstate", navigate);
Place.watch();
navigate();
