// The commits, newest first, and what each one changed.

import * as Diff from "./diff.js";
import { el, fill } from "./dom.js";
import * as Format from "./format.js";
import { longList, splitView } from "./lists.js";
import * as Parts from "./parts.js";
import * as Route from "./route.js";
import * as Vault from "./vault.js";
import * as Widgets from "./widgets.js";

function missingDiffs(commit) {
  return el("p.aside", {}, [
    `The site holds the differences of only the newest ${Format.count(Vault.mostEdits, "edit")}.`,
    " See all of this commit's with ",
    el("code", {}, commit.id ? `kb diff --commit ${commit.key}` : "kb diff"),
  ]);
}

// The page that the reader came from is first, and unfolded.
function changedPages(changes, page) {
  const chosen = changes.find((change) => change.page === page);
  if (!chosen) return Diff.panels(changes);
  const others = changes.filter((change) => change !== chosen);
  const title = `${Format.count(others.length, "other page")} in this commit`;
  return [
    Diff.panel(chosen, true),
    others.length > 0 && Widgets.section(title, Diff.panels(others, false)),
  ];
}

async function readCommit(commit, page) {
  const diffs = await Parts.item("diffs", commit.step);
  const changes = commit.changes.map(({ page, kind }, at) => {
    return { page, kind, title: page.title, type: page.type, ...diffs[at] };
  });
  const facts = [commit.author, Format.moment(commit.time), commit.model, commit.summary];
  const graph = Route.to("graph", "", { at: commit.key });
  return el("article.change", {}, [
    el("div.badges", {}, [
      Widgets.badge("plain", commit.op),
      commit.personal && Widgets.badge("unmerged", "personal"),
      commit.cost > 0 && Widgets.badge("plain", Format.money(commit.cost)),
      commit.id && el("code", { title: commit.id }, commit.id.slice(0, 7)),
    ]),
    el("h1", {}, commit.subject),
    el("p.lead", {}, Format.facts(...facts)),
    el("a.button", { href: graph }, "The graph at this commit"),
    changes.some((change) => !change.hunks) && missingDiffs(commit),
    changedPages(changes, page),
    Diff.others(commit),
  ]);
}

export function historyView() {
  const newestFirst = [...Vault.commits].reverse();
  const rows = el("div");
  const filters = {
    op: filter("op", "Operation", "Every operation"),
    author: filter("author", "Author", "Every author"),
  };
  const split = splitView("Commits", el("div.selects", {}, filters.op, filters.author), rows);
  const chosen = () => ({ op: filters.op.value, author: filters.author.value });
  let listed = [];
  let openCommit;

  function filter(field, label, everything) {
    const values = [...new Set(newestFirst.map((commit) => commit[field]))].filter(Boolean).sort();
    return el("select", { "aria-label": label, onchange }, [
      el("option", { value: "" }, everything),
      values.map((value) => el("option", { value }, value)),
    ]);
  }

  function onchange() {
    const { key, options } = Route.current();
    Route.replace(Route.to("history", key, { ...chosen(), page: options.get("page") }));
    list();
    split.markRow(openCommit?.key);
  }

  function list() {
    const { op, author } = chosen();
    let lastDay = "";
    function row(commit) {
      const day = Format.day(commit.time);
      const heading = day !== lastDay && el("h3.caption", {}, day);
      lastDay = day;
      const link = Widgets.twoLineRow({
        href: Route.toCommit(commit, { op, author }),
        key: commit.key,
        title: commit.subject,
        under: [Format.facts(commit.author, commit.op, commit.summary)],
      });
      return [heading, link];
    }
    listed = newestFirst
      .filter((commit) => !op || commit.op === op)
      .filter((commit) => !author || commit.author === author);
    fill(rows, listed.length ? longList(listed, row) : el("p.aside", {}, "No commit matches."));
  }

  function show({ key, options }) {
    const fields = Object.entries(filters);
    if (fields.some(([field, select]) => select.value !== (options.get(field) ?? ""))) {
      for (const [field, select] of fields) select.value = options.get(field) ?? "";
      list();
    }
    const latest = listed.find((commit) => commit.changes.length) ?? listed[0] ?? newestFirst[0];
    openCommit = key ? Vault.findCommit(key) : latest;
    if (!openCommit) return split.open("", Widgets.missing("commit", key), true);
    const page = Vault.findPage(options.get("page"));
    return split.open(openCommit.key, readCommit(openCommit, page), Boolean(key));
  }

  list();
  return { element: split.element, show };
}
