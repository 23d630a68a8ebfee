// A statement, with a button that unfolds who said it and which commit wrote it.

import { el } from "./dom.js";
import * as Format from "./format.js";
import * as Route from "./route.js";
import * as Vault from "./vault.js";

export function withOrigin(statement, page, { step, speakers = [], quotes = [] }) {
  const commit = Vault.commits[step];

  function quote({ speaker, text, page: number }) {
    const source = Vault.pages[number];
    const link = source && el("a", { href: Route.toPage(source) }, source.title);
    return el("blockquote", {}, `“${text}”`, el("cite", {}, speaker, link && [" in ", link]));
  }

  const origin = el("div.origin", { hidden: true }, [
    quotes.map(quote),
    el("p", {}, [
      speakers.length ? `Said by: ${speakers.join(", ")}. ` : "Cites no source. ",
      `Added on ${Format.day(commit.time)}${commit.author ? ` by ${commit.author}` : ""}: `,
      el("a", { href: Route.toCommit(commit, { page: page.path }) }, commit.subject),
    ]),
    speakers.length > 0 &&
      !Vault.sources &&
      el(
        "p.soft",
        {},
        "Quotes are left out. ",
        el("code", {}, "kb view --sources"),
        " shows them.",
      ),
  ]);

  function toggle() {
    origin.hidden = !origin.hidden;
    button.ariaExpanded = !origin.hidden;
  }

  // A commit's author only ran the command, unless they wrote the text by hand.
  const writer = commit.op === "commit" ? commit.author || "hand edit" : commit.op;
  const who = speakers.join(", ") || writer;
  const button = el(
    "button.trace",
    { "aria-expanded": "false", title: "Where this statement came from", onclick: toggle },
    `${who} · ${Format.shortDay(commit.time)}`,
  );
  if (!statement.matches("p, li")) return el("div", {}, statement, button, origin);
  const line = statement.querySelector(":scope > p") ?? statement;
  line.insertBefore(button, line.querySelector(":scope > :is(ul, ol)")).before(" ");
  if (statement.matches("p")) return el("div", {}, statement, origin);
  statement.append(origin);
  return statement;
}
