// Small pieces that several views share.

import { el, svg } from "./dom.js";
import * as Palette from "./palette.js";
import * as Route from "./route.js";
import * as States from "./states.js";

const ICONS = {
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.4 10.4 14 14",
  theme: "M13.5 9.6A5.8 5.8 0 0 1 6.4 2.5a5.8 5.8 0 1 0 7.1 7.1z",
  keys: "M1.5 4h13v8h-13zM4 6.6h.1M6.7 6.6h.1M9.3 6.6h.1M12 6.6h.1M5 9.5h6",
  play: "M5 3v10l8-5z",
  pause: "M5.5 3v10M10.5 3v10",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  filter: "M2 4h12M4.5 8h7M6.5 12h3",
  close: "M4 4l8 8M12 4l-8 8",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

export const iconButton = (name, label, onclick) =>
  el("button.icon-button", { "aria-label": label, title: label, onclick }, icon(name));

export const dot = (colour) => el("span.dot", { style: { background: colour } });
export const badge = (tone, text) => el(`span.badge.${tone}`, {}, text);
const typeBadge = (type) => el("span.badge", {}, dot(Palette.type(type)), type);

export function stateBadge(name) {
  const { tone, label } = States.describe(name);
  return badge(tone, label);
}

export function proposalBadge({ items }) {
  const outOfDate = items.filter((item) => item.outOfDate).length;
  if (!outOfDate) return badge("stale", "proposal");
  return badge("gone", outOfDate < items.length ? "partly out of date" : "out of date");
}

// The descriptions of those states of a page that are reasons for doubt.
export function doubtfulStates(page) {
  const names = page.disputed ? ["disputed", page.state] : [page.state];
  return names.map(States.describe).filter((state) => state.warning);
}

// A badge for every reason for doubt. These go wherever the page is named.
export function doubts(page) {
  if (!page.present) return [badge("plain", page.mergedInto === undefined ? "removed" : "merged")];
  return [
    page.retired && badge("plain", page.status),
    ...doubtfulStates(page).map(({ tone, label }) => badge(tone, label)),
    page.untrusted && badge("stale", "untrusted"),
    page.personal && badge("unmerged", "personal"),
  ];
}

export const badges = (page) =>
  el("div.badges", {}, typeBadge(page.type), doubts(page), [
    page.present && ["fresh", "unchecked"].includes(page.state) && stateBadge(page.state),
    !page.retired && page.status && page.status !== "active" && badge("plain", page.status),
    page.claimedBy && badge("plain", `claimed by ${page.claimedBy}`),
    page.pinned && badge("plain", "pinned"),
    page.guard && badge("unmerged", "guard"),
  ]);

export const pageRow = (page, note, view = "pages") =>
  el("a.row", { href: Route.to(view, page.path), "data-key": page.path }, [
    dot(Palette.type(page.type)),
    el("span.grow", {}, page.title, " ", note && el("small", {}, note), " ", doubts(page)),
  ]);

// A row with small lines under its title. It is a link if it has an `href`.
export function twoLineRow({ href, key, mark, title, under }) {
  const lines = under.filter(Boolean).map((line) => el("small.under", {}, line));
  const text = el("span.grow", {}, el("span.title", {}, title), lines);
  return el(href ? "a.row" : "div.row", { href, "data-key": key }, mark, text);
}

export const empty = (title, ...text) =>
  el("div.empty", {}, el("div.empty-mark", {}, logo()), el("h2", {}, title), el("p", {}, text));

export const missing = (noun, key) => empty(`There is no such ${noun}`, `This site has no ${key}.`);

export const noPages = () =>
  empty("No pages yet", [
    "Pages appear as your agents work. To add one now, run ",
    el("code", {}, "kb remember"),
    " or ",
    el("code", {}, "kb ingest"),
    ", then ",
    el("code", {}, "kb view"),
    " again.",
  ]);

export const logo = () =>
  svg("svg.logo", { viewBox: "0 0 24 24", "aria-hidden": "true" }, [
    svg("path", { d: "M6 17 11 6l8 8z" }),
    svg("circle", { cx: 11, cy: 6, r: 3.4, fill: Palette.type("decision") }),
    svg("circle", { cx: 6, cy: 17, r: 3, fill: Palette.type("pattern") }),
    svg("circle", { cx: 19, cy: 14, r: 2.6, fill: Palette.type("learning") }),
  ]);

export const section = (title, ...content) =>
  el("section", {}, el("h3.caption", {}, title), content);

// `options` are [value, label] pairs.
export function segmented(label, options, value, onchange) {
  const buttons = options.map(([option, text]) =>
    el("button", { onclick: () => onchange(option) }, text),
  );
  const element = el("div.segmented", { role: "group", "aria-label": label }, buttons);
  element.show = (shown) => {
    for (const [at, button] of buttons.entries()) button.ariaPressed = options[at][0] === shown;
  };
  element.show(value);
  return element;
}

// Move the focus to what was just opened, unless the reader has begun a search meanwhile.
export function moveFocus(element) {
  if (!document.activeElement.closest(".search")) element.focus({ preventScroll: true });
}
