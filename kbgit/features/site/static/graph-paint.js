// Paints a scene on a canvas. The more there is in sight, the fewer of its links are drawn.

import { clamp, grouped, largestFirst } from "./dom.js";
import * as GraphLabels from "./graph-labels.js";
import * as Theme from "./theme.js";
import * as Vault from "./vault.js";

const MOST_NEAR_EDGES = 4000;
const MOST_FAR_EDGES = 700;
const MOST_ARROWS = 150;
// In pixels between neighbours. Below it, clusters are named rather than pages.
const TITLE_SCALE = 24;

export const radiusOf = (node, scale) =>
  node.size * clamp(0.6 + scale * 0.11, 1.1, 6 + clamp(scale / 50, 0, 2.5));

// `frame` is {width, height, margin, scale, project}. Returns whether every page fitted on it.
export function paint(context, frame, scene) {
  const names = ["paper", "text", "soft", "edge", "accent", "font"];
  const ink = Object.fromEntries(names.map((name) => [name, Theme.colour(name)]));
  const dots = new Map();
  for (const node of scene.nodes.values()) {
    const [x, y] = frame.project(node);
    if (x < -20 || y < -20 || x > frame.width + 20 || y > frame.height + 20) continue;
    dots.set(node, {
      node,
      x,
      y,
      radius: radiusOf(node, Math.max(frame.scale, scene.centre ? 18 : 0)),
    });
  }
  context.clearRect(0, 0, frame.width, frame.height);
  edges(context, frame, ink, scene, dots);
  for (const dot of dots.values()) paintNode(context, ink, dot, scene);
  const named = [...dots.values()].filter((dot) => scene.centre || !dot.node.faint);
  if (frame.scale < TITLE_SCALE && scene.clusters.length > 1 && named.length > 40) {
    GraphLabels.clusters(context, frame, ink, named);
  } else GraphLabels.pages(context, frame, ink, named, scene.centre);
  return dots.size === scene.nodes.size;
}

function edges(context, frame, ink, scene, dots) {
  const shown = new Uint8Array(Vault.pages.length);
  for (const { page } of dots.keys()) shown[page.number] = 1;
  const inSight = scene.edges.filter((e) => shown[e.from.page.number] || shown[e.to.page.number]);
  const byReach = grouped(inSight, (e) => Boolean(scene.centre) || e.from.cluster === e.to.cluster);
  const [near, far] = [byReach.get(true) ?? [], byReach.get(false) ?? []];
  const strength = scene.sifted ? 0.3 : 1;
  context.strokeStyle = context.fillStyle = scene.centre ? ink.accent : ink.edge;
  context.lineWidth = 1;
  context.globalAlpha = clamp(40 / far.length, 0.16, 0.6) * strength;
  if (far.length <= MOST_FAR_EDGES) for (const edge of far) line(context, frame, edge);
  else if (frame.scale < TITLE_SCALE) bundles(context, frame, far);
  context.lineWidth = 1;
  context.globalAlpha = clamp(frame.scale / 60, scene.centre ? 0.7 : 0.45, 0.85) * strength;
  const stride = Math.ceil(near.length / MOST_NEAR_EDGES);
  for (const edge of near) {
    // By page rather than by turn, so that the same links stay as the slider moves.
    if ((edge.from.page.number + edge.to.page.number) % stride) continue;
    const isDashed = edge.link.kind === "supersedes";
    if (isDashed) context.setLineDash([4, 4]);
    line(context, frame, edge);
    if (isDashed) context.setLineDash([]);
    if (near.length <= MOST_ARROWS && frame.scale > TITLE_SCALE) arrow(context, frame, edge);
  }
}

function line(context, frame, { from, to }) {
  context.beginPath();
  context.moveTo(...frame.project(from));
  context.lineTo(...frame.project(to));
  context.stroke();
}

function arrow(context, frame, { from, to }) {
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const [x, y] = frame.project(to);
  const back = radiusOf(to, frame.scale) + (to.ring ? 6 : 3);
  const point = (along, across) => [
    x - along * Math.cos(angle) - across * Math.sin(angle),
    y - along * Math.sin(angle) + across * Math.cos(angle),
  ];
  context.beginPath();
  context.moveTo(...point(back, 0));
  context.lineTo(...point(back + 7, 3));
  context.lineTo(...point(back + 7, -3));
  context.fill();
}

// One line for all the links between two clusters, to each cluster's closest partners.
function bundles(context, frame, far) {
  context.globalAlpha *= 2;
  for (const [from, group] of grouped(far, (edge) => edge.from.cluster)) {
    for (const [to, links] of largestFirst(grouped(group, (e) => e.to.cluster)).slice(0, 2)) {
      context.lineWidth = clamp(Math.sqrt(links.length) / 2, 1, 3);
      line(context, frame, { from, to });
    }
  }
}

function paintNode(context, ink, { node, x, y, radius }, scene) {
  function circle(size) {
    context.beginPath();
    context.arc(x, y, size, 0, 2 * Math.PI);
  }
  const isCentre = node === scene.centre;
  if (scene.sifted && !node.faint) radius = Math.max(radius, 3);
  if (node.marked || isCentre) {
    Object.assign(context, { globalAlpha: 0.25, fillStyle: node.colour });
    circle(radius + clamp(radius * 1.2, 2, 8));
    context.fill();
  }
  context.globalAlpha = node.faint && !scene.centre ? 0.16 : 1;
  context.fillStyle = node.hollow ? ink.paper : node.colour;
  circle(radius);
  context.fill();
  context.lineWidth = clamp(radius / 3.5, 0.7, 1.8);
  context.strokeStyle = node.colour;
  if (node.hollow) context.stroke();
  if (node.ring && radius > 2) {
    context.strokeStyle = node.ring;
    circle(radius + clamp(radius / 2, 1.4, 3.2));
    context.stroke();
  }
}
