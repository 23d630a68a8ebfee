"use strict";
// The pages that a commit or a proposal changes, word by word.
const Diff = (() => {
  const KINDS = { "+": ["fresh", "added"], "-": ["gone", "removed"], "~": ["unmerged", "changed"] };
  const TAGS = { "+": "ins", "-": "del", "=": "span" };

  // Changed words with only blanks between them read better as one phrase than in turns.
  function phrases(spans) {
    const found = [];
    let [before, after] = ["", ""];
    const flush = (...more) => {
      found.push(["-", before], ["+", after], ...more);
      [before, after] = ["", ""];
    };
    spans.forEach(([kind, text], at) => {
      const isGap = /^ +$/.test(text) && at > 0 && at < spans.length - 1;
      if (kind === "=" && !isGap) return flush([kind, text]);
      if (kind !== "+") before += text;
      if (kind !== "-") after += text;
    });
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

  // `page` is missing for one that is only proposed, and `hunks` where the site holds no diff.
  function panel({ page, title, type, kind, hunks, was }) {
    const name = page ? el("a", { href: Route.to("pages", page.path) }, title) : title;
    return el("div.panel", {}, [
      el("header", {}, [
        Widgets.dot(Palette.type(type)),
        el("strong.grow", {}, name, " ", page && Widgets.doubts(page)),
        Widgets.badge(...KINDS[kind]),
      ]),
      was && el("footer.soft", {}, `Renamed from ${was}`),
      hunks?.map(hunk) ?? el("footer.soft", {}, "This difference is not in the site"),
      hunks?.length === 0 &&
        !was &&
        el("footer.soft", {}, "Only dates, anchors or citations changed"),
    ]);
  }

  const others = ({ files = [], moreFiles, withheld }) => [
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

  return { panel, others };
})();
