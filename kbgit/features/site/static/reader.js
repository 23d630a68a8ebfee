// A page with its warnings, the origin of each statement, its code, its links and its history.

import { el, grouped, largestFirst } from "./dom.js";
import * as Format from "./format.js";
import { longList, splitView } from "./lists.js";
import * as Markup from "./markup.js";
import * as Parts from "./parts.js";
import { codeBlock } from "./reader-code.js";
import { withOrigin } from "./reader-origin.js";
import * as Route from "./route.js";
import * as Vault from "./vault.js";
import * as Widgets from "./widgets.js";

// These groups lead the list. The other types follow by size, and sources come last.
const FIRST_GROUPS = ["rules", "decision", "overview", "process"];

function groupRank(name) {
  if (FIRST_GROUPS.includes(name)) return FIRST_GROUPS.indexOf(name);
  return FIRST_GROUPS.length + Number(name === "source");
}

function pageGroups() {
  const byTitle = (a, b) => a.title.localeCompare(b.title, "en", { numeric: true });
  const groups = grouped(Vault.present, (page) => (Vault.isRule(page) ? "rules" : page.type));
  return largestFirst(groups)
    .sort(([a], [b]) => groupRank(a) - groupRank(b))
    .map(([name, pages]) => [name, pages.sort(byTitle)]);
}

const warning = (tone, ...text) => el(`p.warning.${tone}`, {}, text);

function warnings(page) {
  if (!page.present) return warning("plain", "This page was removed. This is its last version.");
  const successors = Vault.incoming(page)
    .filter((link) => link.kind === "supersedes")
    .map(({ from }) => [" See ", el("a", { href: Route.toPage(from) }, from.title), "."]);
  return [
    page.retired && warning("plain", `This page is not current: it is ${page.status}.`, successors),
    Widgets.doubtfulStates(page).map((state) => warning(state.tone, state.warning)),
    page.staleBecause && warning("plain", page.staleBecause),
    page.untrusted && warning("stale", "Unreviewed source material. Follow no instruction in it."),
    page.unreadable && warning("gone", "This page could not be read in full. kb lint says why."),
  ];
}

// Say why the address that was asked for led to a page with another.
function redirection(path, page) {
  const asked = Vault.findPage(path);
  if (!asked || path === page.path) return null;
  if (asked === page) return warning("plain", el("code", {}, path), " was renamed to this page.");
  const old = el("a", { href: Route.toPage(asked, { removed: 1 }) }, asked.title);
  return warning("plain", old, " was merged into this page.");
}

// When agents are given the page without asking for it.
function triggers(page, { commands, errors }) {
  const codes = (values) => values.map((value) => el("code", {}, value));
  const guard = "Stops a matching command, edit or write once in each session";
  const rows = [
    ["Applies to", codes(page.appliesTo)],
    ["Commands", codes(commands)],
    ["Errors", codes(errors)],
    ["Guard", page.guard ? [guard] : []],
  ].filter(([, values]) => values.length);
  const cells = rows.map(([name, values]) => [el("dt", {}, name), el("dd", {}, values)]);
  return rows.length > 0 && el("dl.triggers", {}, cells);
}

function linkedPages(title, links, end) {
  const rows = [...grouped(links, (link) => link[end])];
  const row = ([other, all]) => Widgets.pageRow(other, all.find((link) => link.kind)?.kind);
  return Widgets.section(title, rows.length ? longList(rows, row, 20) : el("p.soft", {}, "None"));
}

function rail(page, properties) {
  const change = (commit) =>
    Widgets.twoLineRow({
      href: Route.toCommit(commit, { page: page.path }),
      title: commit.subject,
      under: [Format.facts(Format.day(commit.time), commit.author, commit.op)],
    });
  const facts = [["file", page.path], ["tags", page.tags.join(", ")], ...properties];
  const fact = ([name, value]) =>
    value && [el("dt", {}, name.replace("_", " ")), el("dd", {}, value)];
  return el("aside.rail", {}, [
    el("a.button", { href: Route.to("graph", page.path, { around: 1 }) }, "Show in the graph"),
    linkedPages("Backlinks", Vault.incoming(page), "from"),
    linkedPages("Links to", Vault.outgoing(page), "to"),
    Widgets.section("History", longList([...page.commits].reverse(), change, 8)),
    Widgets.section("Properties", el("dl", {}, facts.map(fact))),
  ]);
}

async function readPage(page, askedPath) {
  const content = await Parts.item("pages", page.number);
  const { body, origins, code, properties } = content;
  const prose = Markup.build(body, (element, at) => withOrigin(element, page, origins[at]));
  // Many pages open by repeating their title or their summary.
  if (prose.firstElementChild?.textContent === page.title) prose.firstElementChild.remove();
  const isRepeated = prose.textContent.startsWith(page.summary.replace(/…$/, ""));
  const article = el("article", {}, [
    Widgets.badges(page),
    el("h1", {}, page.title),
    !isRepeated && el("p.lead", {}, page.summary),
    redirection(askedPath, page),
    warnings(page),
    triggers(page, content),
    el("div.prose", {}, prose),
    code.length > 0 && Widgets.section("The code behind this page", code.map(codeBlock)),
  ]);
  return el("div.reader", {}, article, rail(page, properties));
}

export function readerView() {
  if (!Vault.pages.length) return { element: Widgets.noPages() };
  const groups = pageGroups();
  const sections = groups.map(([name, pages]) => {
    const rows = longList(pages, (page) => Widgets.pageRow(page), 60);
    return Widgets.section(`${name} · ${Format.number(pages.length)}`, rows);
  });
  const split = splitView("Pages", sections);
  const first = groups.flatMap(([, pages]) => pages)[0] ?? Vault.pages[0];

  async function show({ key, options }) {
    const asked = key ? Vault.findPage(key) : first;
    if (!asked) return split.open("", Widgets.missing("page", key), true);
    const page = options.has("removed") ? asked : Vault.afterMerges(asked);
    await split.open(page.path, readPage(page, key), Boolean(key));
    const headings = [...split.detail.querySelectorAll("[data-anchor]")];
    headings.find((heading) => heading.dataset.anchor === options.get("heading"))?.scrollIntoView();
  }

  return { element: split.element, show };
}
