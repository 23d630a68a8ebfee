// Places pages once, for all of history, so that nothing moves while the slider does.
// Each cluster is laid out by forces, and the clusters are packed as discs. There is no randomness.
// The unit of length is about the distance between neighbours.

import * as Clusters from "./clusters.js";
import { clamp } from "./dom.js";
import * as Forces from "./forces.js";
import * as Vault from "./vault.js";

// Screens and titles are both wide.
const WIDENING = 1.6;
const FEW_PAGES = 60;
// About how many pairs of pages may be compared, whatever the size of the vault.
const EFFORT = 100_000_000;
// Packing costs up to the cube of the number of clusters.
const MOST_PACKED = 150;

// Returns a Map from each page to {x, y, cluster}, and the clusters. Up to `mostInOne` pages
// stay in a single cluster.
export function of(pages, mostInOne = FEW_PAGES) {
  const among = new Set(pages);
  const links = Vault.links.filter((link) => among.has(link.from) && among.has(link.to));
  const groups = pages.length <= mostInOne ? [pages] : Clusters.find(pages, links);
  const clusters = groups.map((members) => ({ members, ties: new Map() }));
  const places = new Map();
  for (const cluster of clusters) {
    cluster.links = [];
    for (const [at, page] of cluster.members.entries()) places.set(page, { at, cluster });
  }
  for (const link of links) {
    const [a, b] = [places.get(link.from), places.get(link.to)];
    if (a.cluster === b.cluster) {
      a.cluster.links.push([a.at, b.at]);
    } else {
      count(a.cluster.ties, b.cluster);
      count(b.cluster.ties, a.cluster);
    }
  }
  const tries = pages.length <= FEW_PAGES ? 12 : 1;
  for (const cluster of clusters) {
    const rounds = clamp(EFFORT / (pages.length * cluster.members.length), 40, 400);
    Object.assign(cluster, Forces.arrange(cluster, Math.round(rounds), tries));
  }
  (clusters.length > MOST_PACKED ? ring : pack)(clusters);
  const widening = clusters.length === 1 ? Math.sqrt(WIDENING) : 1;
  for (const place of places.values()) {
    place.x = place.cluster.x + place.cluster.xs[place.at] * widening;
    place.y = place.cluster.y + place.cluster.ys[place.at];
  }
  // The layout is wide, so a phone held upright gets it turned.
  if (innerHeight > innerWidth) {
    for (const point of [...places.values(), ...clusters]) [point.x, point.y] = [point.y, point.x];
  }
  return { places, clusters };
}

const count = (counts, key) => counts.set(key, (counts.get(key) ?? 0) + 1);

// Largest first, each in the free spot nearest to the middle and to the clusters it links to.
function pack(clusters) {
  const placed = [];
  for (const cluster of [...clusters].sort((a, b) => b.radius - a.radius)) {
    const goal = { x: 0, y: 0, weight: 1 };
    for (const other of placed) {
      const weight = cluster.ties.get(other) ?? 0;
      goal.x += other.x * weight;
      goal.y += other.y * weight;
      goal.weight += weight;
    }
    let best = { x: 0, y: 0, cost: Infinity };
    for (const other of placed) {
      const distance = (other.radius + cluster.radius) * 1.12;
      for (let angle = 0.2; angle < 6.4; angle += Math.PI / 18) {
        const [x, y] = [other.x + distance * Math.cos(angle), other.y + distance * Math.sin(angle)];
        const away = Math.hypot(x - goal.x / goal.weight, y - goal.y / goal.weight);
        const cost = Math.hypot(x / WIDENING, y) + 0.2 * away;
        const clears = (c) => Math.hypot(x - c.x, y - c.y) >= (c.radius + cluster.radius) * 1.11;
        if (cost < best.cost && placed.every(clears)) best = { x, y, cost };
      }
    }
    placed.push(Object.assign(cluster, { x: best.x, y: best.y }));
  }
}

// Largest first, in rings around the middle.
function ring(clusters) {
  let [distance, edge, angle, width] = [0, 0, Infinity, 0];
  for (const cluster of [...clusters].sort((a, b) => b.radius - a.radius)) {
    const room = cluster.radius * 1.12;
    const arc = (size) => (distance ? Math.asin(Math.min(size / distance, 1)) : Math.PI);
    if (angle + 2 * arc(room) > 2 * Math.PI - arc(width)) {
      [distance, angle, width] = [edge && edge + room, 0, room];
      edge = distance + room;
    } else angle += arc(room);
    cluster.x = distance * Math.cos(angle) * Math.sqrt(WIDENING);
    cluster.y = distance * Math.sin(angle);
    angle += arc(room);
  }
}
