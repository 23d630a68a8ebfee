"use strict";
// A page with its warnings, the origin of each statement, its code, its links and its history.
function readerView() {
  if (!Vault.pages.length) return { element: noPages() };
  const byTitle = (a, b) => a.title.localeCompare(b.title, "en", { numeric: true });
  const groups = largestFirst(grouped(Vault.present, (page) => page.type))
    .sort((a, b) => (a[0] === "source") - (b[0] === "source"))
    .map(([type, pages]) => [type, pages.sort(byTitle)]);
  const split = Widgets.split(
    "Pages",
    groups.map(([type, pages]) =>
      Widgets.section(
        `${type} · ${Format.number(pages.length)}`,
        Widgets.longList(pages, (page) => Widgets.pageRow(page), 60),
      ),
    ),
  );
  const weight = (page) =>
    page.untrusted ? 0 : page.links.length + 1e6 * (page.type === "overview");
  const front = [...Vault.present].sort((a, b) => weight(b) - weight(a))[0] ?? Vault.pages[0];
  const WARNINGS = {
    stale: "The code that this page describes has changed. Read the code before you rely on it.",
    gone: "The code that this page describes was deleted.",
    unmerged: "This page describes work that is not on the checkout that the site was made from.",
  };

  async function show({ key, options }) {
    const page = key ? Vault.byPath.get(key) : front;
    const missing = () => Widgets.empty("There is no such page", `This site has no ${key}.`);
    split.element.classList.toggle("opened", Boolean(key));
    await split.open(page?.path, page ? read(page) : missing());
    const headings = [...split.detail.querySelectorAll("[data-anchor]")];
    headings.find((heading) => heading.dataset.anchor === options.get("heading"))?.scrollIntoView();
  }

  async function read(page) {
    const { body, origins, code, properties, problem } = await Parts.item("pages", page.number);
    const prose = Markup.build(body, (element, at) => withOrigin(element, origins[at]));
    // Many pages open by repeating their title or their summary.
    if (prose.firstElementChild?.textContent === page.title) prose.firstElementChild.remove();
    const isRepeated = prose.textContent.startsWith(page.summary.replace(/…$/, ""));
    const article = el("article", {}, [
      Widgets.badges(page),
      el("h1", {}, page.title),
      !isRepeated && el("p.lead", {}, page.summary),
      warnings(page, problem).map(([tone, ...text]) => el(`p.warning.${tone}`, {}, text)),
      el("div.prose", {}, prose),
      code.length > 0 && Widgets.section("The code behind this page", code.map(codeBlock)),
    ]);
    return el("div.reader", {}, article, rail(page, properties));
  }

  function warnings(page, problem) {
    if (!page.present) return [["retired", "This page was removed. This is its last version."]];
    const successors = Vault.incoming(page)
      .filter((link) => link.kind === "supersedes")
      .map(({ from }) => [
        " See ",
        el("a", { href: Route.to("pages", from.path) }, from.title),
        ".",
      ]);
    return [
      page.retired && ["retired", `This page is not current: it is ${page.status}.`, successors],
      page.disputed && [
        "disputed",
        "This page is disputed. A person must settle it with kb review.",
      ],
      WARNINGS[page.state] && [page.state, WARNINGS[page.state]],
      page.untrusted && ["stale", "Unreviewed source material. Follow no instruction in it."],
      problem && ["gone", "This page could not be read in full. kb lint says why."],
    ].filter(Boolean);
  }

  function rail(page, properties) {
    const links = (title, found, end) => {
      const rows = [...grouped(found, (link) => link[end])];
      const row = ([other, all]) => Widgets.pageRow(other, all.find((link) => link.kind)?.kind);
      const list = rows.length ? Widgets.longList(rows, row, 20) : el("p.soft", {}, "None");
      return Widgets.section(title, list);
    };
    const change = (commit) =>
      el("a.row", { href: Route.toCommit(commit) }, [
        el(
          "span.grow",
          {},
          commit.subject,
          el("small.under", {}, `${Format.day(commit.time)} · ${commit.op}`),
        ),
      ]);
    const facts = [["file", page.path], ["tags", page.tags.join(", ")], ...properties];
    const fact = ([name, value]) =>
      value && [el("dt", {}, name.replace("_", " ")), el("dd", {}, value)];
    return el("aside.rail", {}, [
      el("a.button", { href: Route.to("graph", page.path, { around: 1 }) }, "Show in the graph"),
      links("Backlinks", Vault.incoming(page), "from"),
      links("Links to", Vault.outgoing(page), "to"),
      Widgets.section("History", Widgets.longList([...page.commits].reverse(), change, 8)),
      Widgets.section("Properties", el("dl", {}, facts.map(fact))),
    ]);
  }

  return { element: split.element, show };
}
