// Every page that matches a query.

import { el, fill } from "./dom.js";
import * as Format from "./format.js";
import { longList } from "./lists.js";
import * as Palette from "./palette.js";
import * as Route from "./route.js";
import * as Search from "./search.js";
import * as Widgets from "./widgets.js";

function row(page) {
  return Widgets.twoLineRow({
    href: Route.toPage(page),
    mark: Widgets.dot(Palette.type(page.type)),
    title: [page.title, " ", Widgets.doubts(page)],
    under: [Format.facts(page.type, page.summary)],
  });
}

export function searchView() {
  const element = el("div.detail", { tabindex: -1 });

  async function show({ options }) {
    const query = options.get("q") ?? "";
    const pages = await Search.find(query);
    const heading = el("h1", {}, `${Format.count(pages.length, "page")} with “${query}”`);
    fill(element, el("article.change", {}, heading, longList(pages, row))).scrollTop = 0;
    Widgets.moveFocus(element);
  }

  return { element, show };
}
