// Remembers where the reader was in each entry of the browser's history, for Back and reload.
// The browser cannot: the views scroll inside the page, and are built after it has loaded.

const SCROLLING = ".side, .detail, .card";
const FOCUSABLE = "a, button, summary, select, input";
// Browsers limit how often an entry may be rewritten, and scrolling or a replay would exceed it.
const SAVE_DELAY_MS = 300;
const FINISHED_ACTIONS = ["click", "change", "keyup", "toggle", "scrollend"];
const ONGOING_ACTIONS = ["scroll", "wheel"];

// A place is kept in its history entry, which outlasts a reload. (From disk, Chromium sometimes
// loses sessionStorage.) An entry cannot be written once it is left, so the last word is kept here.
const placesWhenLeft = new Map();
let entryId;
let shownView; // Unset while a view is loading, when there is no place to save.
let saveTimer;

function find(view, selector) {
  const inside = [...view.element.querySelectorAll(selector)];
  return view.element.matches(selector) ? [view.element, ...inside] : inside;
}

function placeIn(view) {
  return {
    view: view.save?.(),
    lengths: find(view, ".list").map((list) => list.shown),
    folds: find(view, "details").map((fold) => fold.open),
    origins: find(view, ".trace").map((button) => button.ariaExpanded),
    scrolls: find(view, SCROLLING).map((pane) => pane.scrollTop),
    focus: find(view, FOCUSABLE).indexOf(document.activeElement),
  };
}

// Write the place to the current entry. A view that saves an `address` has that shown too.
function save() {
  if (!shownView || history.state?.entryId !== entryId) return;
  const place = placeIn(shownView);
  if (JSON.stringify(place) === JSON.stringify(history.state.place)) return;
  history.replaceState({ entryId, place }, "", place.view?.address);
}

export function saveSoon() {
  clearTimeout(saveTimer);
  saveTimer = setTimeout(save, SAVE_DELAY_MS);
}

export function watch() {
  for (const name of FINISHED_ACTIONS) {
    // Some of these do not bubble, and the others must reach their own handlers first.
    addEventListener(name, save, { capture: name === "toggle" || name === "scrollend" });
  }
  for (const name of ONGOING_ACTIONS) {
    addEventListener(name, saveSoon, { capture: true, passive: true });
  }
}

// Keep the place in the entry that was left, and return that of the current entry, if it has one.
export function changeEntry() {
  if (shownView) placesWhenLeft.set(entryId, placeIn(shownView));
  shownView = undefined;
  entryId = history.state?.entryId ?? `${Date.now()}-${Math.random()}`;
  if (!history.state) history.replaceState({ entryId }, "");
  return placesWhenLeft.get(entryId) ?? history.state?.place;
}

// Note that the view has finished showing, and restore its place if it has one.
export function settle(view, place) {
  shownView = view;
  saveSoon();
  if (!place) return;
  // Whatever changes the height comes before scrolling.
  for (const [at, list] of find(view, ".list").entries()) list.growTo(place.lengths[at]);
  for (const [at, fold] of find(view, "details").entries()) fold.setOpen(place.folds[at]);
  for (const [at, button] of find(view, ".trace").entries()) {
    if (place.origins[at] === "true") button.click();
  }
  find(view, FOCUSABLE)[place.focus]?.focus({ preventScroll: true });
  for (const [at, pane] of find(view, SCROLLING).entries()) pane.scrollTop = place.scrolls[at];
}
