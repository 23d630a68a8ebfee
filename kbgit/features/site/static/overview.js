// The first view: the rules, the decisions, what needs attention and what changed lately.

import { el } from "./dom.js";
import * as Format from "./format.js";
import { longList } from "./lists.js";
import * as Palette from "./palette.js";
import * as Route from "./route.js";
import * as Vault from "./vault.js";
import * as Widgets from "./widgets.js";

const FIRST_ROWS = 8;
const FIRST_SIDE_ROWS = 6;

const lastChange = (page) => page.commits.at(-1)?.time ?? 0;
const newestFirst = (a, b) => lastChange(b) - lastChange(a) || a.title.localeCompare(b.title);
const firmness = (page) => Number(Boolean(page.guard)) + Number(Boolean(page.pinned));

function pageEntry(page, note) {
  const summary = page.summary.replace(/\.$/, "") !== page.title && page.summary;
  const marks = [
    // Its title names a mistake, which must not be read as advice.
    page.type === "anti-pattern" && Widgets.badge("gone", "avoid"),
    page.guard && Widgets.badge("unmerged", "guard"),
  ];
  return Widgets.twoLineRow({
    href: Route.toPage(page),
    mark: Widgets.dot(Palette.type(page.type)),
    title: [page.title, " ", marks, Widgets.doubts(page)],
    under: [summary, note],
  });
}

function ruleRow(page) {
  return pageEntry(page, page.appliesTo.length > 0 && `Applies to ${page.appliesTo.join(", ")}`);
}

function decisionRow(page) {
  const made = page.commits[0];
  const claim = page.claimedBy && `claimed by ${page.claimedBy}`;
  return pageEntry(page, Format.facts(made && Format.day(made.time), made?.author, claim));
}

// Return {href, title, badges, why} for each thing that a person should look at, once each.
function concerns() {
  const reasons = new Map();
  function add(pages, why) {
    for (const page of pages) if (!reasons.has(page)) reasons.set(page, why(page));
  }
  const claims = Vault.current.filter((page) => page.claimedBy && Vault.prescribes(page));
  const unreadable = Vault.current.filter((page) => page.unreadable);
  add(Vault.disputed, () => "Settle it with kb review");
  add([...Vault.outdated].sort(newestFirst), (page) => page.staleBecause);
  add(unreadable, () => "It cannot be read in full. kb lint says why");
  add(claims, (page) => `Claimed by ${page.claimedBy}, and no rule until a person accepts it`);
  const proposals = Vault.proposals.map((proposal) => ({
    href: Route.to("proposals", proposal.id),
    title: [proposal.subject, " ", Widgets.proposalBadge(proposal)],
    under: [`${Format.count(proposal.items.length, "proposed item")} to accept or reject`],
  }));
  const pages = [...reasons].map(([page, why]) => ({
    href: Route.toPage(page),
    title: [page.title, " ", Widgets.doubts(page)],
    under: [why],
  }));
  return [...proposals, ...pages];
}

function commitRow(commit) {
  return Widgets.twoLineRow({
    href: Route.toCommit(commit),
    title: commit.subject,
    under: [Format.facts(Format.day(commit.time), commit.author, commit.summary)],
  });
}

// Return a titled list, and a button that leads to it where the lists are stacked.
function topic({ title, items, row, rows, none, isCounted = true }) {
  const count = isCounted ? el("span.count", {}, Format.number(items.length)) : null;
  const element = el("section.topic", { tabindex: -1, "aria-label": title }, [
    el("h2", {}, title, " ", count),
    items.length ? longList(items, (item) => row(item), rows) : el("p.soft", {}, none),
  ]);
  function onclick() {
    element.scrollIntoView();
    element.focus({ preventScroll: true });
  }
  return { element, jump: el("button.button", { onclick }, title, count?.cloneNode(true)) };
}

function topics() {
  return {
    rules: topic({
      title: "Rules",
      items: Vault.current
        .filter(Vault.isRule)
        .sort((a, b) => firmness(b) - firmness(a) || newestFirst(a, b)),
      row: ruleRow,
      rows: FIRST_ROWS,
      none: "No rule yet. State one to your agent, or run kb remember.",
    }),
    decisions: topic({
      title: "Decisions",
      items: Vault.current
        .filter((page) => page.type === "decision")
        .sort((a, b) => b.life[0] - a.life[0]),
      row: decisionRow,
      rows: FIRST_ROWS,
      none: "No decision is recorded yet.",
    }),
    attention: topic({
      title: "Needs attention",
      items: concerns(),
      row: Widgets.twoLineRow,
      rows: FIRST_SIDE_ROWS,
      none: "No page is known to be stale or disputed, and nothing waits for review.",
    }),
    lately: topic({
      title: "Changed lately",
      items: Vault.commits.filter((commit) => commit.summary).reverse(),
      row: commitRow,
      rows: FIRST_SIDE_ROWS,
      none: "No page has changed.",
      isCounted: false,
    }),
  };
}

export function overviewView() {
  if (!Vault.pages.length && !Vault.proposals.length) return { element: Widgets.noPages() };
  const { rules, decisions, attention, lately } = topics();
  const size = Format.count(Vault.growth[Vault.last], "page");
  const period = `${Format.day(Vault.commits[0].time)} to ${Format.day(Date.parse(Vault.built))}`;
  const element = el("div.detail", { tabindex: -1 }, [
    el("div.overview", {}, [
      el("header", {}, [
        el("div.grow", {}, [
          el("h1", {}, `What agents know about ${Vault.name}`),
          el("p.soft", {}, `${size}, ${period}`),
        ]),
        el("a.button", { href: Route.to("graph") }, "Open the graph"),
      ]),
      el("div.jumps", {}, rules.jump, decisions.jump, attention.jump, lately.jump),
      rules.element,
      decisions.element,
      el("div.stack", {}, attention.element, lately.element),
    ]),
  ]);
  function show() {
    element.scrollTop = 0;
    Widgets.moveFocus(element);
  }
  return { element, show };
}
