// Lays out one cluster around the origin.

import { grouped } from "./dom.js";

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

// Of several `tries`, the one whose links cross least is kept.
export function arrange(cluster, rounds, tries) {
  const made = Array.from({ length: tries }, (_, attempt) => relax(cluster, rounds, attempt));
  const scores = made.map((points) => (tries > 1 ? crossings(points, cluster.links) : 0));
  const { xs, ys } = levelled(made[scores.indexOf(Math.min(...scores))]);
  const radius = xs.reduce((most, x, at) => Math.max(most, Math.hypot(x, ys[at])), 0);
  return { xs, ys, radius: radius + 0.7 };
}

function crossings({ xs, ys }, links) {
  const side = (a, b, c) => (xs[b] - xs[a]) * (ys[c] - ys[a]) - (ys[b] - ys[a]) * (xs[c] - xs[a]);
  const parts = ([a, b], [c, d]) => side(a, b, c) * side(a, b, d) < 0;
  const some = links.slice(0, 300);
  return some.flatMap((one) => some.filter((two) => parts(one, two) && parts(two, one))).length;
}

// Turned so that its longest axis lies across the screen.
function levelled({ xs, ys }) {
  const dot = (one, other) => one.reduce((sum, value, at) => sum + value * other[at], 0);
  const angle = Math.atan2(2 * dot(xs, ys), dot(xs, xs) - dot(ys, ys)) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return {
    xs: xs.map((x, at) => x * cos + ys[at] * sin),
    ys: ys.map((y, at) => y * cos - xs[at] * sin),
  };
}

// Pages repel, links pull, and gravity keeps loose pages near.
function relax({ members, links }, rounds, attempt) {
  const size = members.length;
  const [xs, ys, fx, fy, degrees] = Array.from({ length: 5 }, () => new Float64Array(size));
  const topics = [...grouped(members.keys(), (at) => members[at].topic)].filter(([name]) => name);
  for (const pair of links) for (const at of pair) degrees[at]++;
  [...members.keys()]
    .sort((a, b) => degrees[b] - degrees[a])
    .forEach((at, rank) => {
      xs[at] = 0.56 * Math.sqrt(rank + 0.5) * Math.cos(rank * (GOLDEN_ANGLE + attempt));
      ys[at] = 0.56 * Math.sqrt(rank + 0.5) * Math.sin(rank * (GOLDEN_ANGLE + attempt));
    });
  for (let round = 0; round < rounds; round++) {
    attract(xs, fx, links, degrees, topics);
    attract(ys, fy, links, degrees, topics);
    repel(xs, ys, fx, fy);
    const heat = 0.02 + 0.3 * Math.sqrt(size) * (1 - round / rounds) ** 3;
    for (let at = 0; at < size; at++) {
      const step = Math.min(1, heat / (Math.hypot(fx[at], fy[at]) || 1));
      xs[at] += fx[at] * step;
      ys[at] += fy[at] * step;
    }
  }
  return { xs, ys };
}

// Along one axis: to the middle, along links, and to the other pages on the same topic.
function attract(values, forces, links, degrees, topics) {
  for (let at = 0; at < values.length; at++) forces[at] = -0.3 * values[at];
  for (const [a, b] of links) {
    const strength = 0.9 / Math.sqrt(Math.max(degrees[a], 2) * Math.max(degrees[b], 2));
    forces[a] += (values[b] - values[a]) * strength;
    forces[b] -= (values[b] - values[a]) * strength;
  }
  for (const [, group] of topics.length > 1 ? topics : []) {
    const centre = group.reduce((sum, at) => sum + values[at], 0) / group.length;
    for (const at of group) forces[at] += 0.12 * (centre - values[at]);
  }
}

function repel(xs, ys, fx, fy) {
  for (let a = 0; a < xs.length; a++) {
    for (let b = 0; b < a; b++) {
      const dx = xs[a] - xs[b];
      const dy = ys[a] - ys[b];
      const inverse = 1 / (dx * dx + dy * dy + 0.01);
      const push = 0.13 * inverse * (1 + inverse);
      fx[a] += dx * push;
      fy[a] += dy * push;
      fx[b] -= dx * push;
      fy[b] -= dy * push;
    }
  }
}
