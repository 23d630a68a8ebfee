"use strict";
// The commits, newest first, and what each one changed.
function historyView() {
  const keyOf = (commit) => commit.id || "uncommitted";
  const newestFirst = [...Vault.commits].reverse();
  const rows = el("div");
  const ops = [...new Set(newestFirst.map((commit) => commit.op))].sort();
  const filter = el(
    "select",
    { "aria-label": "Operation", onchange: list },
    el("option", { value: "" }, `All ${Format.count(newestFirst.length, "commit")}`),
    ops.map((op) => el("option", { value: op }, op)),
  );
  const split = Widgets.split("Commits", filter, rows);

  function list() {
    let day = "";
    const row = (commit) => [
      day !== (day = Format.day(commit.time)) && el("h3.caption", {}, day),
      el("a.row", { href: Route.toCommit(commit), "data-key": keyOf(commit) }, [
        el("span.grow", {}, commit.subject, [
          el("small.under", {}, [commit.op, commit.summary].filter(Boolean).join(" · ")),
        ]),
      ]),
    ];
    const shown = newestFirst.filter((commit) => !filter.value || commit.op === filter.value);
    fill(rows, Widgets.longList(shown, row));
  }

  async function read(commit) {
    const diffs = await Parts.item("diffs", commit.step);
    const changes = commit.changes.map(({ page, kind }, at) => {
      return { page, kind, title: page.title, type: page.type, ...diffs[at] };
    });
    const facts = [commit.author, Format.moment(commit.time), commit.model, commit.summary];
    return el("article.change", {}, [
      el("div.badges", {}, [
        Widgets.badge("plain", commit.op),
        commit.personal && Widgets.badge("unmerged", "personal"),
        commit.cost > 0 && Widgets.badge("plain", Format.money(commit.cost)),
        commit.id && el("code", {}, commit.id),
      ]),
      el("h1", {}, commit.subject),
      el("p.lead", {}, facts.filter(Boolean).join(" · ")),
      el(
        "a.button",
        { href: Route.to("graph", "", { at: commit.step }) },
        "The graph at this commit",
      ),
      diffs.length < changes.length &&
        el("p.aside", {}, [
          diffs.length < Vault.diffLimits.commit
            ? `The site holds the differences of only the newest ${Format.count(Vault.diffLimits.all, "page change")}.`
            : `The site holds the differences of only ${Vault.diffLimits.commit} pages in a commit.`,
          " See all of this commit's with ",
          el("code", {}, commit.id ? `kb diff --commit ${commit.id}` : "kb diff"),
        ]),
      Widgets.longList(changes, Diff.panel, 40),
      Diff.others(commit),
    ]);
  }

  function show({ key }) {
    const commit = key
      ? newestFirst.find((candidate) => keyOf(candidate) === key)
      : (newestFirst.find((candidate) => candidate.changes.length) ?? newestFirst[0]);
    split.element.classList.toggle("opened", Boolean(key));
    if (commit) return split.open(keyOf(commit), read(commit));
    return split.open("", Widgets.empty("There is no such commit", `This site has no ${key}.`));
  }

  list();
  return { element: split.element, show };
}
