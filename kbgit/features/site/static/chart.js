// A plot of values over time, as steps or bars. The pointer or the arrow keys read off a value.
// `points` are {time, value, text}, oldest first.

import { clamp, el, fill, grouped, svg } from "./dom.js";
import * as Format from "./format.js";

export function chart({ label, points, colour, format, bars = false, whole = true }) {
  const BOX = { height: 190, left: 48, right: 14, top: 10, bottom: 26 };
  const readout = el("p.readout", { "aria-live": "polite" });
  const canvas = el("div.plot", { tabindex: 0, role: "group", "aria-label": label });
  const [start, end] = [points[0].time, points.at(-1).time];
  const days = (end - start) / 86_400_000;
  const tick = niceStep(points.reduce((most, point) => Math.max(most, point.value), 0) / 4);
  const y = (value) => BOX.top + (BOX.height - BOX.top - BOX.bottom) * (1 - value / (4 * tick));
  let [x, marker, chosen] = [null, null, points.length - 1];

  function niceStep(least) {
    const power = 10 ** Math.floor(Math.log10(least || 1));
    const step = [1, 2, 3, 4, 5, 6, 8, 10].find((factor) => factor * power >= least) * power;
    return whole ? Math.max(step, 1) : step;
  }

  function dateFormat() {
    if (days > 300) return Format.month;
    return days >= 1 || bars ? Format.shortDay : Format.clock;
  }

  function draw(width) {
    const inner = width - BOX.left - BOX.right;
    const bar = bars ? clamp((0.7 * inner) / (days + 1), 1.5, 28) : 0;
    const onlyPlace = bars ? 0.5 : 1;
    const share = (time) => (end > start ? (time - start) / (end - start) : onlyPlace);
    x = (time) => BOX.left + bar / 2 + (inner - bar) * share(time);
    const grid = [0, 1, 2, 3, 4].map((row) => [
      svg("line.grid", {
        x1: BOX.left,
        x2: width - BOX.right,
        y1: y(row * tick),
        y2: y(row * tick),
      }),
      svg(
        "text",
        { x: BOX.left - 8, y: y(row * tick) + 4, "text-anchor": "end" },
        format(row * tick),
      ),
    ]);
    const times = [0, 1, 2, 3].map((part) => start + ((end - start) * part) / 3);
    const dates = [...grouped(times, dateFormat())].map(([text, [time]]) => {
      let anchor = "middle";
      if (share(time) === 0) anchor = "start";
      if (share(time) > 0.99) anchor = "end";
      return svg("text", { x: x(time), y: BOX.height - 6, "text-anchor": anchor }, text);
    });
    marker = svg("circle.marker", { r: 4, stroke: colour });
    const marks = bars ? points.map((point) => column(point, bar)) : steps();
    fill(
      canvas,
      svg("svg", { width, height: BOX.height, "aria-hidden": "true" }, grid, dates, marks, marker),
    );
    choose(chosen);
  }

  const column = ({ time, value }, width) =>
    svg("rect", {
      x: x(time) - width / 2,
      y: y(value),
      width,
      height: y(0) - y(value),
      rx: 1.5,
      fill: colour,
    });

  function steps() {
    const turns = points.map(
      (point) => `H${x(point.time).toFixed(1)}V${y(point.value).toFixed(1)}`,
    );
    const d = `M${BOX.left},${y(points[0].value)}${turns.join("")}`;
    return [
      svg("path.area", { d: `${d}V${y(0)}H${BOX.left}Z`, fill: colour }),
      svg("path.curve", { d, stroke: colour }),
    ];
  }

  function choose(at) {
    chosen = clamp(at, 0, points.length - 1);
    const { time, value, text } = points[chosen];
    marker.setAttribute("cx", x(time));
    marker.setAttribute("cy", y(value));
    fill(readout, el("strong", {}, text), ` · ${Format.day(time)}`);
  }

  canvas.addEventListener("pointermove", (event) => {
    const pointer = event.clientX - canvas.getBoundingClientRect().left;
    const gap = (at) => Math.abs(x(points[at].time) - pointer);
    choose([...points.keys()].reduce((best, at) => (gap(at) <= gap(best) ? at : best)));
  });
  canvas.addEventListener("pointerleave", () => choose(points.length - 1));
  canvas.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!move) return;
    event.preventDefault();
    choose(chosen + move);
  });
  new ResizeObserver(([{ contentRect }]) => contentRect.width && draw(contentRect.width)).observe(
    canvas,
  );
  return [readout, canvas];
}
