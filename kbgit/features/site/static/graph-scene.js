// What the graph shows for a step, a colouring and a set of filters.

import * as Palette from "./palette.js";
import * as States from "./states.js";
import * as Vault from "./vault.js";

// `view` is {layout, step, colouring, hiddenTypes, hiddenStates, tag, matches, middle}.
export function of(view) {
  const nodes = new Map();
  for (const [page, place] of view.layout.places) {
    const state = Vault.stateAt(page, view.step);
    if (!Vault.holds(page.life, view.step) || !passes(view, page, state)) continue;
    const byType = view.colouring === "type";
    nodes.set(page, {
      page,
      x: place.x,
      y: place.y,
      cluster: place.cluster,
      size: Math.min(0.75 + 0.16 * Math.sqrt(page.links.length), 2.2),
      colour: byType ? Palette.type(page.type) : States.describe(state).colour,
      ring: byType && States.isRinged(state) && States.describe(state).colour,
      hollow: state === "retired",
      faint: Boolean(view.matches) && !view.matches.has(page),
      marked: page === view.middle,
    });
  }
  for (const { page } of view.step < Vault.last ? Vault.commits[view.step].changes : []) {
    if (nodes.has(page)) nodes.get(page).marked = true;
  }
  const edges = [];
  const byNumber = Vault.pages.map((page) => nodes.get(page));
  for (const link of Vault.links) {
    const from = byNumber[link.from.number];
    const to = byNumber[link.to.number];
    if (from && to && Vault.holds(link.life, view.step)) edges.push({ from, to, link });
  }
  return { nodes, edges, clusters: view.layout.clusters, sifted: Boolean(view.matches) };
}

const passes = (view, page, state) =>
  !view.hiddenTypes.has(page.type) &&
  !view.hiddenStates.has(state) &&
  (!view.tag || page.tags.includes(view.tag));

// One page and those that it touches.
export function around(scene, page) {
  const centre = scene.nodes.get(page);
  const edges = scene.edges.filter((edge) => edge.from === centre || edge.to === centre);
  const ends = [centre, ...edges.flatMap((edge) => [edge.from, edge.to])];
  return { nodes: new Map(ends.map((node) => [node.page, node])), edges, clusters: [], centre };
}

// The pages within `depth` of today's links. A removed page has only its old ones.
export function neighbourhood(page, depth) {
  const found = new Set([page]);
  for (let hop = 0; hop < depth; hop++) {
    for (const link of [...found].flatMap((member) => member.links)) {
      const isSource = !page.untrusted && (link.from.untrusted || link.to.untrusted);
      if ((link.present || !page.present) && !isSource) found.add(link.from).add(link.to);
    }
  }
  return [...found];
}
