"use strict";
// The pages, links and commits, joined to each other. A step is a commit's place in time.
const Vault = (() => {
  const index = Parts.index();
  const last = index.commits.length - 1;

  // `switches` are the steps at which something begins and ends, in turn.
  function holds(switches, step) {
    let count = 0;
    while (count < switches.length && switches[count] <= step) count++;
    return count % 2 === 1;
  }

  const pages = index.pages.map((card, number) => ({
    tags: [],
    summary: "",
    topic: "",
    life: [],
    retiredAt: [],
    disputedAt: [],
    past: [],
    ...card,
    number,
    present: holds(card.life ?? [], last),
    links: [],
    commits: [],
  }));

  const links = index.links.map(([from, to, kind, ...life]) => {
    const link = { from: pages[from], to: pages[to], kind, life };
    link.present = holds(life, last) && link.from.present && link.to.present;
    link.from.links.push(link);
    link.to.links.push(link);
    return link;
  });

  const commits = index.commits.map((commit, step) => ({
    id: "",
    cost: 0,
    files: [],
    ...commit,
    step,
    time: Date.parse(commit.date),
    changes: (commit.changes ?? []).map(([number, kind]) => ({ page: pages[number], kind })),
  }));
  for (const commit of commits) for (const { page } of commit.changes) page.commits.push(commit);

  // How many pages there were after each step.
  const growth = commits.map(() => 0);
  for (const page of pages.filter((page) => !page.untrusted)) {
    page.life.forEach((step, turn) => (growth[step] += turn % 2 ? -1 : 1));
  }
  for (let step = 1; step <= last; step++) growth[step] += growth[step - 1];

  const present = pages.filter((page) => page.present);
  const byPath = new Map([...pages, ...present].map((page) => [page.path, page]));
  const outgoing = (page) => page.links.filter((link) => link.present && link.from === page);
  const incoming = (page) => page.links.filter((link) => link.present && link.to === page);

  // The one thing most worth knowing about whether to rely on a page.
  function standing(page, step = last) {
    if (holds(page.retiredAt, step)) return "retired";
    if (holds(page.disputedAt, step)) return "disputed";
    if (step === last) return page.state;
    return page.past.findLast(([since]) => since <= step)?.[1] ?? "unanchored";
  }

  // The latest step up to this one at which the pages were checked against the code, if any.
  function checkedAt(step) {
    const span = step === last ? [last, last] : index.checked.findLast(([first]) => first <= step);
    return span && Math.min(span[1], step);
  }

  return {
    ...index,
    ...{ pages, present, links, commits, last, growth, byPath },
    ...{ holds, outgoing, incoming, standing, checkedAt },
  };
})();
