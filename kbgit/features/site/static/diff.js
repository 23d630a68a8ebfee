// The pages that a commit or a proposal changes, word by word.

import { el } from "./dom.js";
import * as Format from "./format.js";
import { fold, longList } from "./lists.js";
import * as Palette from "./palette.js";
import * as Route from "./route.js";
import * as Widgets from "./widgets.js";

const KINDS = { "+": ["fresh", "added"], "-": ["gone", "removed"], "~": ["unmerged", "changed"] };
const MOST_UNFOLDED = 3;
const TAGS = { "+": "ins", "-": "del", "=": "span" };

// Changed words with only blanks between them read better as one phrase than in turns.
function phrases(spans) {
  const found = [];
  let [before, after] = ["", ""];
  function flush() {
    found.push(["-", before], ["+", after]);
    [before, after] = ["", ""];
  }
  for (const [at, [kind, text]] of spans.entries()) {
    const isGap = /^ +$/.test(text) && at > 0 && at < spans.length - 1;
    if (kind === "=" && !isGap) {
      flush();
      found.push([kind, text]);
      continue;
    }
    if (kind !== "+") before += text;
    if (kind !== "-") after += text;
  }
  flush();
  return found.filter(([, text]) => text);
}

function hunk(words) {
  const spans = phrases(words);
  // With no words in common, old and new read better as blocks than as one run.
  const isWhole = spans.every(([kind]) => kind !== "=");
  return el(isWhole ? "div.hunk.whole" : "div.hunk", {}, [
    spans.map(([kind, text]) => el(TAGS[kind], {}, text)),
  ]);
}

// A page's change, folded unless `isOpen`. `page` is missing for one that is only proposed, and
// `hunks` where the site holds no diff.
export function panel({ page, title, type, kind, hunks, was }, isOpen) {
  const summary = [
    Widgets.dot(Palette.type(type)),
    el("strong.grow", {}, title, " ", page && Widgets.doubts(page)),
    Widgets.badge(...KINDS[kind]),
  ];
  const note = (...text) => el("footer.soft", {}, text);
  const content = () => [
    was && note(`Renamed from ${was}`),
    hunks?.map(hunk) ?? note("This difference is not in the site"),
    hunks?.length === 0 && !was && note("Only dates, anchors or citations changed"),
    page && note(el("a", { href: Route.toPage(page) }, "Open the page")),
  ];
  return fold(summary, content, isOpen);
}

// The changes of many pages. They are folded unless there are only a few.
export function panels(changes, isOpen = changes.length <= MOST_UNFOLDED) {
  return longList(changes, (change) => panel(change, isOpen), 100);
}

export const others = ({ files = [], moreFiles, withheld }) => [
  files.length > 0 &&
    Widgets.section(
      "Other files",
      el(
        "div.badges",
        {},
        files.map((path) => el("code", {}, path)),
        moreFiles > 0 && `and ${Format.number(moreFiles)} more`,
      ),
    ),
  withheld > 0 &&
    el("p.aside", {}, [
      `${Format.count(withheld, "unreviewed source file")} left out. `,
      el("code", {}, "kb view --sources"),
      " includes sources.",
    ]),
];
