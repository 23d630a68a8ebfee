// Containers whose contents are built only when they are wanted: long lists, folds, split views.

import { el, fill } from "./dom.js";
import * as Format from "./format.js";
import * as Widgets from "./widgets.js";

// A list that grows on request, so that ten thousand rows cost no more than a screenful.
export function longList(items, row, firstRows = 150) {
  const more = el("button.more", { onclick: showMore });
  const element = el("div.list", {}, more);
  element.shown = 0;

  // Show at least `length` items, and return the elements that this added.
  element.growTo = (length = 0) => {
    const added = items.slice(element.shown, length);
    const rows = added.flatMap(row).filter(Boolean);
    element.shown += added.length;
    more.before(...rows);
    more.hidden = element.shown === items.length;
    more.textContent = `Show more (${Format.number(items.length - element.shown)} left)`;
    return rows;
  };

  function showMore() {
    const rows = element.growTo(element.shown + Math.max(firstRows, 50));
    const controls = rows.map((made) => made.closest("a") ?? made.querySelector("summary, a"));
    controls.find(Boolean)?.focus();
  }

  element.growTo(firstRows);
  return element;
}

// A panel that unfolds. `content()` is called when it first does.
export function fold(summary, content, isOpen) {
  const element = el("details.panel", {}, el("summary", {}, summary));
  let isBuilt = false;
  element.setOpen = (open) => {
    element.open = Boolean(open);
    if (!open || isBuilt) return;
    isBuilt = true;
    element.append(el("div.unfolded", {}, content()));
  };
  element.addEventListener("toggle", () => element.setOpen(element.open));
  element.setOpen(isOpen);
  return element;
}

// A list beside the item that is open in it. A narrow window shows only one of the two.
export function splitView(label, ...side) {
  const list = el("nav.side", { "aria-label": label, tabindex: -1 }, side);
  const detail = el("div.detail", { tabindex: -1, role: "region", "aria-label": "Open item" });
  const element = el("div.split", {}, list, detail);
  let openings = 0;

  function markRow(key) {
    for (const row of list.querySelectorAll("a")) {
      row.ariaCurrent = key && row.dataset.key === key ? "page" : null;
    }
  }

  // `content` may be a promise. `isChosen` is false for the item that is shown by default.
  async function open(key, content, isChosen) {
    const opening = ++openings;
    // At once, since the next j or k steps from this row.
    markRow(key);
    const made = await Promise.resolve(content).catch((error) =>
      Widgets.empty("This part of the site is missing", `${error.message}. Run kb view again.`),
    );
    if (opening !== openings) return;
    element.classList.toggle("opened", isChosen);
    list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    fill(detail, made).scrollTop = 0;
    Widgets.moveFocus(detail.offsetParent ? detail : list);
    // Images must have their height before anything scrolls past them.
    await Promise.allSettled([...detail.querySelectorAll("img")].map((image) => image.decode()));
  }

  return { element, detail, open, markRow };
}
