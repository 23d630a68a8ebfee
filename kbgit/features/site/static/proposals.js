"use strict";
// What waits for a person: proposed changes, and disputed pages.
const disputedPages = () => Vault.present.filter((page) => page.disputed);

function proposalsView() {
  const disputed = disputedPages();
  if (!Vault.proposals.length && !disputed.length) {
    const text =
      "A change that kb will not make without you, such as a reorganisation, waits here.";
    return { element: Widgets.empty("Nothing is waiting for review", text) };
  }
  const row = ({ id, subject, op, summary }) =>
    el("a.row", { href: Route.to("proposals", id), "data-key": id }, [
      el(
        "span.grow",
        {},
        subject,
        el("small.under", {}, [op, summary].filter(Boolean).join(" · ")),
      ),
    ]);
  const split = Widgets.split("Proposals", [
    Vault.proposals.length > 0 &&
      Widgets.section("Proposals", Widgets.longList(Vault.proposals, row)),
    disputed.length > 0 &&
      Widgets.section(
        "Disputed pages",
        Widgets.longList(disputed, (page) => Widgets.pageRow(page)),
      ),
  ]);

  function read(proposal) {
    const changes = proposal.pages.map((change) => ({ ...change, page: Vault.pages[change.page] }));
    const command = (verb) => el("code", {}, `kb review ${verb} ${proposal.id}`);
    return el("article.change", {}, [
      el("div.badges", {}, Widgets.badge("stale", "pending"), Widgets.badge("plain", proposal.op)),
      el("h1", {}, proposal.subject),
      el(
        "p.lead",
        {},
        [Format.moment(proposal.time * 1000), proposal.summary].filter(Boolean).join(" · "),
      ),
      proposal.approval && el("p.warning.stale", {}, `It needs approval: ${proposal.approval}`),
      proposal.reasons.length > 0 &&
        el(
          "ul",
          {},
          proposal.reasons.map((why) => el("li", {}, why)),
        ),
      el(
        "p.aside",
        {},
        "Apply it with ",
        command("accept"),
        ", or drop it with ",
        command("reject"),
      ),
      Widgets.longList(changes, Diff.panel, 40),
      Diff.others(proposal),
    ]);
  }

  function show({ key }) {
    const proposal = Vault.proposals.find(({ id }) => !key || id === key);
    const title = key ? "There is no such proposal" : "No proposal is waiting";
    split.element.classList.toggle("opened", Boolean(key));
    return split.open(
      proposal?.id,
      proposal ? read(proposal) : Widgets.empty(title, "kb review lists what waits."),
    );
  }

  return { element: split.element, show };
}
