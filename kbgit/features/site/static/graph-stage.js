// The canvas and its camera. The scene is painted with a margin beyond the window, and a gesture
// only moves that picture, so panning costs the same for any number of pages.

import { clamp, el } from "./dom.js";
import * as GraphPaint from "./graph-paint.js";
import * as GraphScene from "./graph-scene.js";

export function graphStage({ onpick, onopen }) {
  const MARGIN = 320;
  const SETTLE_MS = 140;
  const CLICK_SLACK = 4;
  const FEW_NODES = 300;
  const picture = el("canvas.picture");
  const spotlight = el("canvas.spotlight");
  const element = el("div.stage", { tabindex: 0, role: "application" }, picture, spotlight);
  element.ariaLabel = "Link graph. Arrow keys move between pages, and Enter opens one.";
  const pointers = new Map();
  let camera = { x: 0, y: 0, scale: 1 };
  let painted = null; // the camera that the picture was made for
  let size = { width: 0, height: 0 };
  let scene, layout, lit, selected, hovered, settling;
  let [isQueued, isOutdated, isFitted, travelled] = [false, true, true, 0];

  function frameWith(margin) {
    const [width, height] = [size.width + 2 * margin, size.height + 2 * margin];
    const { x, y, scale } = camera;
    const project = (at) => [(at.x - x) * scale + width / 2, (at.y - y) * scale + height / 2];
    return { width, height, margin, scale, project };
  }

  function draw(canvas, margin, what) {
    const frame = frameWith(margin);
    const density = Math.min(devicePixelRatio, 2);
    const [width, height] = [frame.width, frame.height].map((v) => Math.round(v * density));
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    Object.assign(canvas.style, { width: `${frame.width}px`, height: `${frame.height}px` });
    canvas.style.margin = `${-margin}px`;
    const context = canvas.getContext("2d");
    context.setTransform(density, 0, 0, density, 0, 0);
    return GraphPaint.paint(context, frame, what);
  }

  function render() {
    isQueued = false;
    if (!scene || !size.width) return;
    const shift = (axis) => (painted[axis] - camera[axis]) * camera.scale;
    const isCheapZoom = painted?.scale !== camera.scale && scene.nodes.size <= FEW_NODES;
    const isSpent =
      painted?.scale === camera.scale &&
      !painted.isWhole &&
      Math.max(Math.abs(shift("x")), Math.abs(shift("y"))) > MARGIN;
    if (isOutdated || isCheapZoom || isSpent) {
      painted = { ...camera, isWhole: draw(picture, MARGIN, scene) };
      isOutdated = false;
    }
    const zoom = camera.scale / painted.scale;
    picture.style.transform = `translate(${shift("x")}px, ${shift("y")}px) scale(${zoom})`;
    const page = [hovered, selected].find((candidate) => scene.nodes.has(candidate));
    if (lit?.centre.page !== page) lit = page && GraphScene.around(scene, page);
    element.classList.toggle("lit", Boolean(lit));
    if (lit) draw(spotlight, 0, lit);
  }

  function queue(outdated = false) {
    isOutdated ||= outdated;
    if (!isQueued) requestAnimationFrame(render);
    isQueued = true;
  }

  function look(changes) {
    camera = { ...camera, ...changes };
    isFitted = false;
    queue();
    clearTimeout(settling);
    settling = setTimeout(() => pointers.size || queue(true), SETTLE_MS);
  }

  const pan = (dx, dy) =>
    look({ x: camera.x + dx / camera.scale, y: camera.y + dy / camera.scale });

  // The point at `dx`, `dy` from the middle stays where it is.
  function zoom(factor, dx = 0, dy = 0) {
    const scale = clamp(camera.scale * factor, 0.5, 400);
    const slide = 1 / camera.scale - 1 / scale;
    look({ x: camera.x + dx * slide, y: camera.y + dy * slide, scale });
  }

  function fit() {
    const [xs, ys] = ["x", "y"].map((axis) =>
      Float64Array.from(layout.places.values(), (place) => place[axis]).sort(),
    );
    // A small graph needs room at its sides for titles.
    const [sides, ends] =
      layout.clusters.length > 1
        ? [60, 60]
        : [Math.min(190, size.width / 4), Math.min(130, size.height / 5)];
    const across = (size.width - sides) / (xs.at(-1) - xs[0] || 1);
    const down = (size.height - ends) / (ys.at(-1) - ys[0] || 1);
    const scale = clamp(Math.min(across, down), 0.5, 190);
    camera = { x: (xs[0] + xs.at(-1)) / 2 || 0, y: (ys[0] + ys.at(-1)) / 2 || 0, scale };
    isFitted = true;
    queue(true);
  }

  function offset(event) {
    const box = element.getBoundingClientRect();
    return [event.clientX - box.left - size.width / 2, event.clientY - box.top - size.height / 2];
  }

  function pageAt(event) {
    const [dx, dy] = offset(event);
    const [x, y] = [camera.x + dx / camera.scale, camera.y + dy / camera.scale];
    let [found, nearest] = [undefined, 6];
    for (const node of scene.nodes.values()) {
      const reach = Math.hypot(node.x - x, node.y - y) * camera.scale;
      const gap = reach - GraphPaint.radiusOf(node, camera.scale);
      if (gap < nearest) [found, nearest] = [node.page, gap];
    }
    return found;
  }

  function hover(page) {
    if (page !== hovered) queue();
    hovered = page;
    element.classList.toggle("pointing", Boolean(page));
  }

  function drag(event) {
    const [before, now] = [pointers.get(event.pointerId), offset(event)];
    pointers.set(event.pointerId, now);
    travelled += Math.hypot(now[0] - before[0], now[1] - before[1]);
    const other = [...pointers.values()].find((point) => point !== now);
    const span = (point) => Math.hypot(point[0] - other[0], point[1] - other[1]) || 1;
    if (other) zoom(span(now) / span(before), ...other);
    else pan(before[0] - now[0], before[1] - now[1]);
    if (travelled > CLICK_SLACK) hover(undefined);
  }

  function release(event) {
    if (pointers.delete(event.pointerId) && travelled > CLICK_SLACK) queue(true);
  }

  const listeners = {
    pointerdown(event) {
      if (event.button) return;
      element.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, offset(event));
      travelled = 0;
    },
    pointermove: (event) => (pointers.has(event.pointerId) ? drag(event) : hover(pageAt(event))),
    pointerup: release,
    pointercancel: release,
    pointerleave: () => hover(undefined),
    click(event) {
      // The first click opens the card, which may move the graph from under the second.
      if (event.detail > 1) onopen();
      else if (travelled <= CLICK_SLACK) onpick(pageAt(event));
    },
    wheel(event) {
      event.preventDefault();
      let speed = 0.002;
      if (event.ctrlKey) speed = 0.01; // A pinch on a touchpad.
      if (event.deltaMode) speed = 0.05; // The delta is in lines, not pixels.
      zoom(Math.exp(-clamp(event.deltaY * speed, -0.5, 0.5)), ...offset(event));
    },
  };
  for (const [name, listener] of Object.entries(listeners)) {
    element.addEventListener(name, listener, { passive: false });
  }
  addEventListener("themechange", () => queue(true));
  new ResizeObserver(measure).observe(element);

  function measure() {
    const { width, height } = element.getBoundingClientRect();
    if (!width) return;
    size = { width, height };
    if (isFitted && layout) fit();
    else queue(true);
  }

  function show(newScene, newLayout) {
    const isNew = newLayout !== layout;
    [scene, layout, lit] = [newScene, newLayout, undefined];
    if (!isNew) return queue(true);
    hovered = undefined;
    fit();
  }

  function select(page) {
    selected = page;
    queue();
  }

  // Bring the page into sight, near enough to read.
  function reveal(page) {
    const place = layout.places.get(page);
    measure();
    if (!place || (isFitted && layout.clusters.length === 1)) return;
    const [x, y] = frameWith(0).project(place);
    const isInside = x > 60 && y > 60 && x < size.width - 60 && y < size.height - 60;
    if (isInside && camera.scale >= 40) return;
    look({ x: place.x, y: place.y, scale: Math.max(camera.scale, 60) });
    queue(true);
  }

  // The nearest page in a direction from the selected one, or else the one nearest the middle.
  function towards(dx, dy) {
    const start = scene.nodes.get(selected);
    let [found, least] = [selected, Infinity];
    for (const node of scene.nodes.values()) {
      const [x, y] = [node.x - (start ?? camera).x, node.y - (start ?? camera).y];
      const [along, across] = [x * dx + y * dy, Math.abs(x * dy - y * dx)];
      if (start && along <= 0) continue;
      const cost = start ? along + 2 * across : Math.hypot(x, y);
      if (cost < least && !node.faint) [found, least] = [node.page, cost];
    }
    return found;
  }

  // Where the reader has moved the camera, or null if it still fits the graph.
  const movedCamera = () => (isFitted ? null : camera);

  return { element, show, select, reveal, towards, pan, zoom, fit, look, movedCamera };
}
