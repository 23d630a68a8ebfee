// What waits for a person: proposed changes, and disputed pages.

import * as Diff from "./diff.js";
import { el } from "./dom.js";
import * as Format from "./format.js";
import { longList, splitView } from "./lists.js";
import * as Route from "./route.js";
import * as Vault from "./vault.js";
import * as Widgets from "./widgets.js";

const MOST_UNFOLDED_ITEMS = 12;

function command(label, words) {
  return el("p.command", {}, el("span.soft", {}, label), el("code", {}, `kb review ${words}`));
}

function readItem(proposal, item) {
  const changes = item.pages.map((change) => ({ ...change, page: Vault.pages[change.page] }));
  const target = `${proposal.id} --item ${item.number}`;
  return el("section.item", { "aria-label": `Item ${item.number}` }, [
    el("h2", {}, [
      el("span.number", {}, `${item.number}`),
      el("span.grow", {}, item.reason, " ", item.outOfDate && Widgets.badge("gone", "out of date")),
    ]),
    item.outOfDate &&
      el("p.warning.gone", {}, [
        "Its pages have changed since it was proposed, so it cannot be accepted as it is. Run ",
        el("code", {}, `kb ${proposal.op}`),
        " again, or reject it.",
      ]),
    Diff.panels(changes, changes.length <= 3 && proposal.items.length <= MOST_UNFOLDED_ITEMS),
    !item.outOfDate && command("Accept", `accept ${target}`),
    command("Reject", `reject ${target}`),
  ]);
}

function readProposal(proposal) {
  const size = Format.count(proposal.items.length, "item");
  const isOutOfDate = proposal.items.some((item) => item.outOfDate);
  return el("article.change", {}, [
    el("div.badges", {}, Widgets.proposalBadge(proposal), Widgets.badge("plain", proposal.op)),
    el("h1", {}, proposal.subject),
    el("p.lead", {}, Format.facts(Format.moment(proposal.time * 1000), size, proposal.summary)),
    proposal.approval && el("p.warning.stale", {}, `It needs approval: ${proposal.approval}`),
    !isOutOfDate && command("Accept all", `accept ${proposal.id}`),
    command("Reject all", `reject ${proposal.id}`),
    proposal.items.map((item) => readItem(proposal, item)),
    Diff.others(proposal),
  ]);
}

function row({ id, subject, op, summary }) {
  const under = [Format.facts(op, summary)];
  return Widgets.twoLineRow({ href: Route.to("proposals", id), key: id, title: subject, under });
}

export function proposalsView() {
  if (!Vault.proposals.length && !Vault.disputed.length) {
    const text =
      "A change that kb will not make without you, such as a reorganisation, waits here.";
    return { element: Widgets.empty("Nothing is waiting for review", text) };
  }
  const disputed = longList(Vault.disputed, (page) => Widgets.pageRow(page));
  const split = splitView("Proposals", [
    Vault.proposals.length > 0 && Widgets.section("Proposals", longList(Vault.proposals, row)),
    Vault.disputed.length > 0 && Widgets.section("Disputed pages", disputed),
  ]);

  function show({ key }) {
    const proposal = Vault.proposals.find(({ id }) => id.startsWith(key));
    if (proposal) return split.open(proposal.id, readProposal(proposal), Boolean(key));
    const title = key ? "There is no such proposal" : "No proposal is waiting";
    return split.open("", Widgets.empty(title, "kb review lists what waits."), Boolean(key));
  }

  return { element: split.element, show };
}
