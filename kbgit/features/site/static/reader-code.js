// One ref of a page: its state, the commits that changed it, and its code.

import { el } from "./dom.js";
import * as Format from "./format.js";
import * as Widgets from "./widgets.js";

export function codeBlock({ ref, state, change, commits = [], moreCommits, excerpt }) {
  const line = (text, at) =>
    el("span.line", { "data-line": excerpt.line + at }, el("span", {}, text), "\n");
  const commit = ([id, date, subject]) =>
    el("li", {}, el("code", {}, id), el("span.grow", {}, subject), el("span.soft", {}, date));

  return el("div.panel", {}, [
    el(
      "header",
      {},
      el("code.grow", {}, ref),
      el("span.soft", {}, change),
      Widgets.stateBadge(state),
    ),
    commits.length > 0 && el("ul.since", {}, commits.map(commit)),
    moreCommits > 0 && el("footer.soft", {}, Format.count(moreCommits, "more commit")),
    excerpt && el("pre.source", { tabindex: 0 }, excerpt.lines.map(line)),
    excerpt?.more > 0 && el("footer.soft", {}, Format.count(excerpt.more, "more line")),
  ]);
}
