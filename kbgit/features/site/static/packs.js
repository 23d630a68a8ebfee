// The vault's packs: what the latest version of each holds, and the versions before it.

import { el, grouped } from "./dom.js";
import * as Format from "./format.js";
import { longList, splitView } from "./lists.js";
import * as Palette from "./palette.js";
import * as Route from "./route.js";
import * as Vault from "./vault.js";
import * as Widgets from "./widgets.js";

export function packsView() {
  if (!Vault.packs.length) {
    const text = [
      "A pack is a versioned selection of pages for one reader. Make one with ",
      el("code", {}, "kb pack build"),
      ".",
    ];
    return { element: Widgets.empty("No pack has been built", text) };
  }
  const row = (pack) =>
    Widgets.twoLineRow({
      href: Route.to("packs", pack.key),
      key: pack.key,
      title: pack.key,
      under: [Format.facts(pack.number, Format.count(pack.items.length, "page"))],
    });
  const split = splitView("Packs", Widgets.section("Packs", Vault.packs.map(row)));

  function item(entry) {
    const page = Vault.pages[entry.page];
    const { title, type, summary } = page ?? entry;
    const notes = page ? Widgets.doubts(page) : Widgets.badge("plain", "installed");
    return Widgets.twoLineRow({
      href: page && Route.toPage(page),
      mark: Widgets.dot(Palette.type(type)),
      title: [title, " ", notes],
      under: [summary],
    });
  }

  function version([step, number, summary]) {
    const commit = Vault.commits[step];
    const title = Format.facts(number, Format.day(commit.time));
    return Widgets.twoLineRow({ href: Route.toCommit(commit), title, under: [summary] });
  }

  function read(pack) {
    const sections = [...grouped(pack.items, (entry) => entry.section)];
    const article = el("article", {}, [
      el("div.badges", {}, [
        Widgets.badge("plain", pack.kind),
        pack.personal && Widgets.badge("unmerged", "personal"),
      ]),
      el("h1", {}, `${pack.name} ${pack.number}`),
      el("p.lead", {}, pack.purpose, pack.uses.length > 0 && `, with ${pack.uses.join(", ")}`, "."),
      el("p.aside", {}, "Agents read it with ", el("code", {}, `kb pack show ${pack.name}`)),
      !sections.length && el("p.soft", {}, "No page is in its scope."),
      sections.map(([name, entries]) => Widgets.section(name, longList(entries, item, 12))),
    ]);
    const versions = Widgets.section("Versions", longList(pack.versions, version, 12));
    return el("div.reader", {}, article, el("aside.rail", {}, versions));
  }

  function show({ key }) {
    const pack = Vault.packs.find((candidate) => !key || candidate.key === key);
    return split.open(pack?.key, pack ? read(pack) : Widgets.missing("pack", key), Boolean(key));
  }

  return { element: split.element, show };
}
