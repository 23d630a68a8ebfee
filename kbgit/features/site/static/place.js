// Remembers where the reader was in each entry of the browser's history, for Back and reload.
// The browser cannot: the views scroll inside the page, and are built after it has loaded.

const SCROLLING = ".side, .detail, .card";
const FOCUSABLE = "a, button, summary, select, input";
const places = new Map();
let entryId;
let shownView; // Unset while a view is loading, when there is no place to save.

function find(view, selector) {
  const inside = [...view.element.querySelectorAll(selector)];
  return view.element.matches(selector) ? [view.element, ...inside] : inside;
}

// Return the place that was saved for the history entry that is now current, if any.
export function arrive() {
  entryId = history.state?.entryId;
  if (!entryId) {
    entryId = `kb-place-${Date.now()}-${Math.random()}`;
    history.replaceState({ entryId }, "");
    return undefined;
  }
  try {
    return places.get(entryId) ?? JSON.parse(sessionStorage.getItem(entryId));
  } catch {
    return undefined; // Storage is blocked.
  }
}

export function save() {
  const view = shownView;
  if (!view) return;
  const place = {
    view: view.save?.(),
    lengths: find(view, ".list").map((list) => list.shown),
    folds: find(view, "details").map((fold) => fold.open),
    origins: find(view, ".trace").map((button) => button.ariaExpanded),
    scrolls: find(view, SCROLLING).map((pane) => pane.scrollTop),
    focus: find(view, FOCUSABLE).indexOf(document.activeElement),
  };
  places.set(entryId, place);
  try {
    sessionStorage.setItem(entryId, JSON.stringify(place));
  } catch {
    // Storage is blocked or full. Back still works, and a reload starts from the top.
  }
}

export function leave() {
  save();
  shownView = undefined;
}

// Note that the view has finished showing, and restore its place if it has one.
export function settle(view, place) {
  shownView = view;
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
