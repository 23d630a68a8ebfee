// The pages, links and commits, joined to each other. A step is a commit's place in time.

import * as Parts from "./parts.js";
import * as States from "./states.js";

const index = Parts.index;
// Enough of a commit's id to tell it from the others in any vault.
const KEY_LENGTH = 10;
const SHORTEST_ID = 4;
const RULE_TYPES = ["tenet", "anti-pattern"];

export const name = index.name;
export const built = index.built;
export const sources = index.sources;
export const proposals = index.proposals;
export const packs = index.packs;
export const staleness = index.staleness;
export const mostEdits = index.mostEdits;
export const last = index.commits.length - 1;

// Whether something exists at a step. `switches` are the steps at which it begins and ends, in turn.
export function holds(switches, step) {
  let count = 0;
  while (count < switches.length && switches[count] <= step) count++;
  return count % 2 === 1;
}

export const pages = index.pages.map((card, number) => ({
  tags: [],
  summary: "",
  topic: "",
  appliesTo: [],
  formerPaths: [],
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

export const links = index.links.map(([from, to, kind, ...life]) => {
  const link = { from: pages[from], to: pages[to], kind, life };
  link.present = holds(life, last) && link.from.present && link.to.present;
  link.from.links.push(link);
  link.to.links.push(link);
  return link;
});

export const commits = index.commits.map((commit, step) => ({
  id: "",
  author: "",
  cost: 0,
  files: [],
  ...commit,
  step,
  key: commit.id?.slice(0, KEY_LENGTH) ?? "uncommitted",
  time: Date.parse(commit.date),
  changes: (commit.changes ?? []).map(([number, kind]) => ({ page: pages[number], kind })),
}));
for (const commit of commits) {
  for (const { page } of commit.changes) page.commits.push(commit);
}

// How many pages there were after each step.
export const growth = commits.map(() => 0);
for (const page of pages.filter((page) => !page.untrusted)) {
  for (const [turn, step] of page.life.entries()) growth[step] += turn % 2 ? -1 : 1;
}
for (let step = 1; step <= last; step++) growth[step] += growth[step - 1];

export const present = pages.filter((page) => page.present);
export const current = present.filter((page) => !page.retired && !page.untrusted);
export const disputed = present.filter((page) => page.disputed);
export const outdated = current.filter((page) => States.describe(page.state).outdated);

// Later entries win, so a path that several pages have had leads to the one that has it now.
const byPath = new Map([
  ...pages.flatMap((page) => page.formerPaths.map((path) => [path, page])),
  ...pages.map((page) => [page.path, page]),
  ...present.map((page) => [page.path, page]),
]);

// Return the page that has this path, or had it before a rename.
export const findPage = (path) => byPath.get(path);

// Return the page that holds this page's text now: itself, unless it was merged into another.
export function afterMerges(page) {
  const visited = new Set();
  let found = page;
  while (found?.mergedInto !== undefined && !visited.has(found)) {
    visited.add(found);
    found = pages[found.mergedInto];
  }
  return found;
}

// Return the commit with this id, whole or abbreviated.
export function findCommit(key) {
  if (key.length < SHORTEST_ID) return undefined;
  return commits.findLast((commit) => (commit.id || commit.key).startsWith(key.toLowerCase()));
}

export const outgoing = (page) => page.links.filter((link) => link.present && link.from === page);
export const incoming = (page) => page.links.filter((link) => link.present && link.to === page);

// Whether the page tells agents what to do. It is only a claim if no person said or accepted it.
export const prescribes = (page) => Boolean(RULE_TYPES.includes(page.type) || page.guard);
export const isRule = (page) => !page.retired && !page.claimedBy && prescribes(page);

// Return the one state most worth knowing before relying on a page, as it was at a step.
export function stateAt(page, step = last) {
  if (holds(page.retiredAt, step)) return "retired";
  if (holds(page.disputedAt, step)) return "disputed";
  if (step === last) return page.state;
  return page.past.findLast(([since]) => since <= step)?.[1] ?? "unanchored";
}

// Return the latest step up to this one at which the pages were checked against the code, if any.
export function checkedAt(step) {
  if (step === last) return last;
  const span = index.checked.findLast(([first]) => first <= step);
  return span && Math.min(span[1], step);
}
