// Writes as many titles as fit without touching each other, doubted and well-linked pages first.

import { clamp, grouped, largestFirst } from "./dom.js";

const CELL = 6;
const LINE = 15;
const WIDTH = innerWidth < 500 ? 120 : 150;
const INSET = 6;
const MOST_LINES = 3;
const MOST_TRIED = 500;
const MOST_UNCOVERED = 150;
const MOST_NAMES = 40;
const LONGEST_NAME = 36;
const wrapped = new Map();

// Which parts of the canvas are taken.
function space(frame) {
  const columns = Math.ceil(frame.width / CELL) + 1;
  const cells = new Uint8Array(columns * (Math.ceil(frame.height / CELL) + 1));
  function* under({ x, y, width, height }) {
    const [left, right] = [x, x + width].map((v) => Math.floor(clamp(v, 0, frame.width) / CELL));
    const [top, end] = [y, y + height].map((v) => Math.floor(clamp(v, 0, frame.height) / CELL));
    for (let row = top; row <= end; row++) {
      yield cells.subarray(row * columns + left, row * columns + right + 1);
    }
  }
  return {
    isFree: (box) => [...under(box)].every((row) => !row.includes(1)),
    take(box) {
      for (const row of under(box)) row.fill(1);
    },
  };
}

function wrap(context, page) {
  if (!wrapped.has(page)) {
    const width = (letters) => context.measureText(letters.join("")).width;
    const rest = [...page.title.slice(0, 120)];
    const lines = [];
    while (rest.length && lines.length < MOST_LINES) {
      let end = rest.length;
      while (end > 1 && width(rest.slice(0, end)) > WIDTH) {
        const slash = end > 2 ? rest.lastIndexOf("/", end - 2) + 1 : 0;
        const gap = Math.max(rest.lastIndexOf(" ", end - 1), slash);
        end = gap > 0 ? gap : end - 1;
      }
      lines.push(rest.splice(0, end).join("").trim());
    }
    if (rest.length) lines[MOST_LINES - 1] += "…";
    wrapped.set(page, { lines, width: Math.max(...lines.map((line) => width([line]))) });
  }
  return wrapped.get(page);
}

function write(context, lines, box, colour) {
  context.fillStyle = colour;
  context.textAlign = box.align;
  const x = box.x + box.width * { left: 0, center: 0.5, right: 1 }[box.align];
  lines.forEach((line, at) => {
    context.strokeText(line, x, box.y + LINE * (at + 0.5));
    context.fillText(line, x, box.y + LINE * (at + 0.5));
  });
}

// A ground for text that lies over dots, or over dimmed text.
function plate(context, { x, y, width, height }, ink) {
  Object.assign(context, { fillStyle: ink.paper, globalAlpha: 0.88 });
  context.beginPath();
  context.roundRect(x - 4, y - 3, width + 8, height + 5, 6);
  context.fill();
  context.globalAlpha = 1;
}

function spots({ x, y, radius }, width, height) {
  const gap = radius + CELL + 1;
  return [
    { x: x - width / 2, y: y + gap, align: "center" },
    { x: x + gap, y: y - height / 2, align: "left" },
    { x: x - gap - width, y: y - height / 2, align: "right" },
    { x: x - width / 2, y: y - gap - height, align: "center" },
  ].map((spot) => ({ ...spot, width, height }));
}

// The frame reaches beyond the window by its margin.
function isInWindow({ x, y }, { margin, width, height }) {
  return x >= margin && x <= width - margin && y >= margin && y <= height - margin;
}

// Slide a box into the window, so that no edge cuts it.
function intoWindow(box, { margin, width, height }) {
  const x = clamp(box.x, margin + INSET, width - margin - INSET - box.width);
  const y = clamp(box.y, margin + INSET, height - margin - INSET - box.height);
  return { ...box, x, y };
}

// Whether an edge of the window would cut the box.
function isCut({ x, y, width, height }, frame) {
  const { margin } = frame;
  const right = frame.width - margin;
  const bottom = frame.height - margin;
  const touches = x + width > margin && x < right && y + height > margin && y < bottom;
  const isInside =
    isInWindow({ x, y }, frame) && isInWindow({ x: x + width, y: y + height }, frame);
  return touches && !isInside;
}

function begin(context, frame, ink, font) {
  Object.assign(context, { globalAlpha: 1, textBaseline: "middle", lineJoin: "round" });
  Object.assign(context, { strokeStyle: ink.paper, lineWidth: 4, font: `${font} ${ink.font}` });
  return space(frame);
}

// `dots` are {node, x, y, radius} on the canvas.
export function pages(context, frame, ink, dots, centre) {
  const taken = begin(context, frame, ink, "500 12px");
  const rank = ({ node }) =>
    1e6 * (node === centre) + 1e5 * node.marked + 1e4 * Boolean(node.ring) + node.page.links.length;
  const ranked = [...dots].sort((a, b) => rank(b) - rank(a)).slice(0, MOST_TRIED);
  // In a crowd no title would fit between the dots, so fewer are written, over them.
  const isCrowded = !centre && frame.scale < 46 && dots.length > MOST_UNCOVERED;
  const room = isCrowded ? 26 : 0;
  for (const { x, y, radius } of isCrowded ? [] : ranked) {
    taken.take({ x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius });
  }
  for (const dot of ranked) {
    const { lines, width } = wrap(context, dot.node.page);
    let options = spots(dot, width, lines.length * LINE);
    if (isInWindow(dot, frame)) options = options.map((spot) => intoWindow(spot, frame));
    const free = options.find((spot) => taken.isFree(spot) && !isCut(spot, frame));
    const box = free ?? (dot.node === centre && options[0]);
    if (!box) continue;
    const [x, y] = [box.x - room, box.y - room];
    taken.take({ x, y, width: box.width + 2 * room, height: box.height + 2 * room });
    if (isCrowded || centre) plate(context, box, ink);
    write(context, lines, box, dot.node.hollow ? ink.soft : ink.text);
  }
}

// From afar, each cluster gets one name: its usual topic, or else its best-linked page's title.
export function clusters(context, frame, ink, dots) {
  const taken = begin(context, frame, ink, "600 13px");
  const written = new Set();
  for (const [cluster] of largestFirst(grouped(dots, (dot) => dot.node.cluster))) {
    if (written.size === MOST_NAMES) break;
    cluster.name ??= nameOf(cluster.members);
    const width = context.measureText(cluster.name).width + 8;
    // A name in the middle of a small cluster would hide it.
    const drop = cluster.radius * frame.scale < 45 ? cluster.radius : 0;
    const [x, y] = frame.project({ x: cluster.x, y: cluster.y + drop });
    let box = { x: x - width / 2, y: y - LINE / 2, width, height: LINE, align: "center" };
    if (isInWindow({ x, y }, frame)) box = intoWindow(box, frame);
    if (written.has(cluster.name) || isCut(box, frame) || !taken.isFree(box)) continue;
    written.add(cluster.name);
    taken.take(box);
    plate(context, box, ink);
    write(context, [cluster.name], box, ink.text);
  }
}

function nameOf(members) {
  const [[topic, sharing]] = largestFirst(grouped(members, (page) => page.topic));
  const hub = members.reduce((a, b) => (b.links.length > a.links.length ? b : a));
  // Folders differ at their ends.
  const short = topic.split("/").slice(-2).join("/");
  const name = [...(topic && sharing.length * 3 > members.length ? short : hub.title)];
  return name.length > LONGEST_NAME
    ? `${name.slice(0, LONGEST_NAME - 1).join("")}…`
    : name.join("");
}
