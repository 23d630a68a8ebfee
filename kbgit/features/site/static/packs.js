"use strict";
// The vault's packs: what the latest version of each holds, and the versions before it.
function packsView() {
  if (!Vault.packs.length) {
    const text = [
      "A pack is a versioned selection of pages for one reader. Make one with ",
      el("code", {}, "kb pack build"),
      ".",
    ];
    return { element: Widgets.empty("No pack has been built", text) };
  }
  const twoLines = (first, second) => el("span.grow", {}, first, el("small.under", {}, second));
  const row = (pack) =>
    el("a.row", { href: Route.to("packs", pack.key), "data-key": pack.key }, [
      twoLines(pack.key, `${pack.number} · ${Format.count(pack.items.length, "page")}`),
    ]);
  const split = Widgets.split("Packs", Widgets.section("Packs", Vault.packs.map(row)));

  function item(entry) {
    const page = Vault.pages[entry.page];
    const { title, type, summary } = page ?? entry;
    const notes = page ? Widgets.doubts(page) : Widgets.badge("plain", "installed");
    return el(page ? "a.row" : "div.row", { href: page && Route.to("pages", page.path) }, [
      Widgets.dot(Palette.type(type)),
      twoLines([title, " ", notes], summary),
    ]);
  }

  function version([step, number, summary]) {
    const commit = Vault.commits[step];
    return el("a.row", { href: Route.toCommit(commit) }, [
      twoLines(`${number} · ${Format.day(commit.time)}`, summary),
    ]);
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
      sections.map(([name, entries]) => Widgets.section(name, Widgets.longList(entries, item, 12))),
    ]);
    const versions = Widgets.section("Versions", Widgets.longList(pack.versions, version, 12));
    return el("div.reader", {}, article, el("aside.rail", {}, versions));
  }

  function show({ key }) {
    const pack = Vault.packs.find((candidate) => !key || candidate.key === key);
    const missing = () => Widgets.empty("There is no such pack", `This site has no ${key}.`);
    split.element.classList.toggle("opened", Boolean(key));
    return split.open(pack?.key, pack ? read(pack) : missing());
  }

  return { element: split.element, show };
}
