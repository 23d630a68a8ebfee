// Moves through the commits, over a plot of how many pages there were.

import { clamp, el, fill, svg } from "./dom.js";
import * as Format from "./format.js";
import * as Route from "./route.js";
import * as Vault from "./vault.js";
import * as Widgets from "./widgets.js";

export function graphSlider(onstep) {
  const PLAY_MS = 20_000;
  const range = el("input", {
    type: "range",
    min: 0,
    max: Vault.last,
    value: Vault.last,
    "aria-label": "Commit",
    oninput() {
      stop();
      onstep(range.valueAsNumber);
    },
  });
  const button = Widgets.iconButton("play", "Replay the history", toggle);
  const caption = el("div.now");
  const past = svg("svg.growth.past", ...plot());
  let timer = null;

  function plot() {
    const most = Vault.growth.reduce((a, b) => Math.max(a, b), 1);
    const points = Vault.growth.map((pages, step) => `${step},${most - pages}`).join(" ");
    const box = { viewBox: `0 0 ${Vault.last || 1} ${most}`, preserveAspectRatio: "none" };
    return [box, svg("polygon", { points: `0,${most} ${points} ${Vault.last},${most}` })];
  }

  function stop() {
    clearInterval(timer);
    timer = null;
    fill(button, Widgets.icon("play")).ariaPressed = false;
  }

  function toggle() {
    if (timer) return stop();
    if (range.valueAsNumber === Vault.last) onstep(0);
    const pause = clamp(PLAY_MS / Vault.commits.length, 60, 450);
    const stride = Math.ceil((Vault.commits.length * pause) / PLAY_MS - 0.001);
    fill(button, Widgets.icon("pause")).ariaPressed = true;
    timer = setInterval(() => {
      onstep(Math.min(range.valueAsNumber + stride, Vault.last));
      if (range.valueAsNumber === Vault.last) stop();
    }, pause);
  }

  function show(step) {
    const commit = Vault.commits[step];
    const pages = Format.count(Vault.growth[step], "page");
    range.value = step;
    range.ariaValueText = `${Format.day(commit.time)}, ${pages}: ${commit.subject}`;
    past.style.clipPath = `inset(0 ${100 - (100 * step) / (Vault.last || 1)}% 0 0)`;
    fill(caption, [
      el("strong", {}, Format.day(commit.time)),
      el("a.grow", { href: Route.toCommit(commit) }, commit.subject),
      el(
        "span.soft",
        {},
        `${pages} · commit ${Format.number(step + 1)} of ${Format.number(Vault.last + 1)}`,
      ),
    ]);
  }

  const track = el("div.track", {}, svg("svg.growth", ...plot()), past, range);
  const element = el("div.slider", {}, button, el("div.grow", {}, caption, track));
  return { element, show, toggle, stop };
}
