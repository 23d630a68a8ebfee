// Groups pages that link to each other or share a topic, by the Louvain method with a size cap.

import { grouped } from "./dom.js";

const LEAST_CAP = 60;
// A cluster's layout costs the square of its size, so larger vaults get smaller clusters.
const PAGES_TIMES_CAP = 2_500_000;
const SMALLEST = 4;

export function find(pages, links) {
  const cap = Math.max(Math.min(pages.length / 3, PAGES_TIMES_CAP / pages.length), LEAST_CAP);
  let units = startingUnits(pages, links);
  for (let before = Infinity; units.length < before; units = merged(units, cap)) {
    before = units.length;
  }
  absorbSplinters(units, cap);
  const groups = units.map((unit) => unit.pages);
  const strays = groups.filter((group) => group.length < SMALLEST).flat();
  const found = groups.filter((group) => group.length >= SMALLEST);
  const topics = [...grouped(strays, (page) => page.topic).values()];
  const rest = topics.filter((group) => group.length < SMALLEST).flat();
  for (const group of [...topics.filter((group) => group.length >= SMALLEST), rest]) {
    group.sort((a, b) => a.type.localeCompare(b.type, "en"));
    const size = Math.ceil(group.length / Math.ceil(group.length / cap));
    for (let at = 0; at < group.length; at += size) found.push(group.slice(at, at + size));
  }
  return found;
}

// The cap leaves small groups outside the full cluster that they belong to.
function absorbSplinters(units, cap) {
  for (const unit of units.filter(({ pages }) => pages.length < cap / 8)) {
    const [[host, weight] = []] = [...unit.ties].sort((a, b) => b[1] - a[1]);
    const hasRoom = host?.pages.length > unit.pages.length && host.pages.length < 1.4 * cap;
    if (hasRoom && weight >= unit.pages.length) host.pages.push(...unit.pages.splice(0));
  }
}

const unitOf = (pages) => ({ pages, ties: new Map(), weight: 0, group: null });

function tie(a, b, weight) {
  if (a !== b) a.ties.set(b, (a.ties.get(b) ?? 0) + weight);
  a.weight += weight;
}

function startingUnits(pages, links) {
  const units = new Map(pages.map((page) => [page, unitOf([page])]));
  function join(a, b) {
    tie(a, b, 1);
    tie(b, a, 1);
  }
  for (const link of links) join(units.get(link.from), units.get(link.to));
  for (const [topic, members] of grouped(pages, (page) => page.topic)) {
    if (!topic) continue;
    units.set(topic, unitOf([]));
    for (const page of members) join(units.get(page), units.get(topic));
  }
  return [...units.values()];
}

// One level: each unit joins the neighbouring group that gains most, and groups become units.
function merged(units, cap) {
  const total = units.reduce((sum, unit) => sum + unit.weight, 0);
  for (const unit of units)
    unit.group = { weight: unit.weight, size: unit.pages.length, pull: 0, unit: null };
  for (let round = 0, moved = true; moved && round < 5; round++) {
    moved = false;
    for (const unit of units) moved = move(unit, total, cap) || moved;
  }
  const groups = [...grouped(units, (unit) => unit.group)];
  for (const [group, members] of groups) group.unit = unitOf(members.flatMap((m) => m.pages));
  for (const unit of units) {
    for (const [other, weight] of unit.ties) tie(unit.group.unit, other.group.unit, weight);
  }
  for (const [group] of groups) group.unit.weight = group.weight;
  return groups.map(([group]) => group.unit);
}

function move(unit, total, cap) {
  const home = unit.group;
  home.weight -= unit.weight;
  home.size -= unit.pages.length;
  // Each group's pull is summed on the group itself, which is much faster than in a Map.
  const near = [home];
  unit.ties.forEach((weight, { group }) => {
    if (!group.pull && group !== home) near.push(group);
    group.pull += weight;
  });
  let most = -Infinity;
  for (const group of near) {
    const gain = group.pull - (group.weight * unit.weight) / total;
    group.pull = 0;
    if (gain > most && group.size + unit.pages.length <= cap) [unit.group, most] = [group, gain];
  }
  unit.group.weight += unit.weight;
  unit.group.size += unit.pages.length;
  return unit.group !== home;
}
