// Growth, staleness and spend, and what the vault is made of.

import { chart } from "./chart.js";
import { el, grouped, largestFirst } from "./dom.js";
import * as Format from "./format.js";
import { longList } from "./lists.js";
import * as Palette from "./palette.js";
import * as States from "./states.js";
import * as Vault from "./vault.js";
import * as Widgets from "./widgets.js";

export function plotsView() {
  const pages = Vault.present.filter((page) => !page.untrusted);
  const { outdated } = Vault;
  const links = pages.flatMap(Vault.outgoing).filter((link) => !link.to.untrusted);
  const paid = Vault.commits.filter((commit) => commit.cost > 0);
  const sum = (commits) => commits.reduce((total, commit) => total + commit.cost, 0);
  const none = (text) => el("p.nothing", {}, text);
  const byTime = (a, b) => a.time - b.time;

  const tile = (value, label) =>
    el("div.tile", {}, el("strong", {}, value), el("span.soft", {}, label));
  const figure = (title, ...content) => el("section.figure", {}, el("h2", {}, title), content);

  function growth() {
    // By date rather than by step, since clocks disagree.
    let value = 0;
    const points = [...Vault.commits].sort(byTime).map(({ step, time }) => {
      value += Vault.growth[step] - (Vault.growth[step - 1] ?? 0);
      return { time, value: Math.max(value, 0), text: Format.count(Math.max(value, 0), "page") };
    });
    const colour = Palette.type("decision");
    return chart({ label: "Pages over time", points, colour, format: Format.number });
  }

  function staleness() {
    if (!Vault.staleness.length) return none("No page has been checked against code.");
    const points = Vault.staleness.map(([seconds, value, among]) => {
      const text = `${Format.number(value)} stale of ${Format.count(among, "page")} that name code`;
      return { time: seconds * 1000, value, text };
    });
    const { colour } = States.describe("stale");
    return chart({ label: "Stale pages over time", points, colour, format: Format.number });
  }

  function spend() {
    if (!paid.length) return none("No commit records a model cost.");
    const days = grouped(paid, (commit) => new Date(commit.time).setHours(0, 0, 0, 0));
    const points = [...days].map(([time, commits]) => {
      const text = `${Format.money(sum(commits))} on ${Format.count(commits.length, "commit")}`;
      return { time, value: sum(commits), text };
    });
    const shape = {
      colour: Palette.type("pattern"),
      format: Format.money,
      bars: true,
      whole: false,
    };
    return chart({ label: "Spend each day", points: points.sort(byTime), ...shape });
  }

  function shares(keyOf, describe) {
    const groups = largestFirst(grouped(pages, keyOf));
    const row = ([key, members]) => {
      const { label, colour } = describe(key);
      const style = {
        width: `${(100 * members.length) / groups[0][1].length}%`,
        background: colour,
      };
      const bar = el("span", {}, el("span.bar", { style }));
      return [el("span", {}, label), bar, el("span.count", {}, Format.number(members.length))];
    };
    return groups.length ? el("div.shares", {}, groups.map(row)) : none("No pages yet.");
  }

  const recheck = outdated.length
    ? longList(outdated, (page) => Widgets.pageRow(page), 8)
    : none("No page is known to be stale.");
  const element = el("div.detail", { tabindex: -1 }, [
    el("div.plots", {}, [
      el("div.tiles", {}, [
        tile(Format.number(pages.length), "pages"),
        tile(Format.number(links.length), "links"),
        tile(Format.number(Vault.commits.filter((commit) => commit.id).length), "commits"),
        tile(Format.number(outdated.length), "stale"),
        tile(Format.money(sum(paid)), "spent on commits"),
      ]),
      figure("Growth", growth()),
      figure("Staleness", staleness()),
      figure("Spend", spend()),
      figure(
        "Types",
        shares(
          (page) => page.type,
          (type) => ({ label: type, colour: Palette.type(type) }),
        ),
      ),
      figure(
        "Freshness",
        shares((page) => Vault.stateAt(page), States.describe),
      ),
      figure("To recheck", recheck),
    ]),
  ]);
  return { element, show: () => Widgets.moveFocus(element) };
}
