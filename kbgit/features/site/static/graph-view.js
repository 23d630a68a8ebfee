// The graph, with its filters, its card and its slider.

import { clamp, el } from "./dom.js";
import { defaultFilters, filtersFrom, graphAddress } from "./graph-address.js";
import { graphCard } from "./graph-card.js";
import { graphFilters } from "./graph-filters.js";
import * as GraphScene from "./graph-scene.js";
import { graphSlider } from "./graph-slider.js";
import { graphStage } from "./graph-stage.js";
import * as Layout from "./layout.js";
import * as Place from "./place.js";
import * as Route from "./route.js";
import * as Vault from "./vault.js";
import * as Widgets from "./widgets.js";

const MOST_DEPTH = 3;

export function graphView() {
  if (!Vault.pages.length) return { element: Widgets.noPages() };
  const whole = Layout.of(Vault.pages);
  const view = { ...defaultFilters(), layout: whole, matches: null, middle: null };
  let selected;
  let depth = 0;

  const open = () => selected && location.assign(Route.toPage(selected));
  const stage = graphStage({ onpick: (page) => (page || !depth) && select(page), onopen: open });
  const filters = graphFilters(view, change);
  const slider = graphSlider(goTo);
  const card = graphCard({ onclose: closeCard, ondepth: setDepth });
  const notice = el("p.notice", { role: "status" });

  function update() {
    const scene = GraphScene.of(view);
    stage.show(scene, view.layout);
    filters.update();
    slider.show(view.step);
    card.show(selected, depth, view.step);
    notice.hidden = scene.nodes.size > 0;
    notice.textContent = Vault.growth[view.step]
      ? "No page passes these filters."
      : "There were no pages at this commit.";
  }

  function goTo(step) {
    change({ step: clamp(step, 0, Vault.last) });
  }

  function select(page) {
    selected = page;
    Place.saveSoon();
    if (depth) setDepth(page ? depth : 0);
    else showSelection();
  }

  function closeCard() {
    select(undefined);
    stage.element.focus();
  }

  function stepBy(commits) {
    slider.stop();
    goTo(view.step + commits);
  }

  function change(settings) {
    Object.assign(view, settings);
    update();
    Place.saveSoon();
  }

  function setDepth(hops) {
    depth = selected ? hops : 0;
    view.layout = depth ? Layout.of(GraphScene.neighbourhood(selected, depth), 400) : whole;
    change({ middle: depth ? selected : null });
    showSelection();
  }

  function showSelection() {
    // Lighting up the centre would dim the rest of its neighbourhood.
    stage.select(depth ? undefined : selected);
    card.show(selected, depth, view.step);
  }

  function show(route, saved) {
    const { key, options } = saved ? Route.parse(saved.address) : route;
    // A plain link to a page, such as a search result, keeps the filters that are set.
    if (saved || options.toString()) {
      Object.assign(view, filtersFrom(options));
      depth = clamp(Number.parseInt(options.get("around"), 10) || 0, 0, MOST_DEPTH);
    }
    const asked = Vault.findPage(key);
    const page = saved || options.has("at") ? asked : Vault.afterMerges(asked);
    if (page && !saved) {
      view.hiddenTypes.delete(page.type);
      if (!Vault.holds(page.life, view.step)) view.step = page.present ? Vault.last : page.life[0];
    }
    selected = page;
    setDepth(depth);
    if (saved?.camera) stage.look(saved.camera);
    else if (saved) stage.fit();
    else if (page && !depth) stage.reveal(page);
    Widgets.moveFocus(page ? card.element : stage.element);
  }

  const save = () => ({
    address: graphAddress(view, selected, depth),
    camera: stage.movedCamera(),
  });

  function arrow(dx, dy) {
    return (event) => {
      if (event.shiftKey) return stage.pan(90 * dx, 90 * dy);
      selected = stage.towards(dx, dy);
      Place.saveSoon();
      stage.select(selected);
      card.show(selected, depth, view.step);
      if (selected) stage.reveal(selected);
    };
  }

  const keys = {
    ArrowLeft: arrow(-1, 0),
    ArrowRight: arrow(1, 0),
    ArrowUp: arrow(0, -1),
    ArrowDown: arrow(0, 1),
    Enter: open,
    Escape: () => (depth ? setDepth(0) : select()),
    " ": slider.toggle,
    "+": () => stage.zoom(1.4),
    "=": () => stage.zoom(1.4),
    "-": () => stage.zoom(1 / 1.4),
    0: stage.fit,
    "[": () => stepBy(-1),
    "]": () => stepBy(1),
    n: () => setDepth((depth + 1) % (MOST_DEPTH + 1)),
    c: () => change({ colouring: view.colouring === "type" ? "state" : "type" }),
  };

  // A narrow window shows the filters only on request.
  const filterButton = el("button.filter-button", { "aria-expanded": "false" }, [
    Widgets.icon("filter"),
    "Filters",
  ]);
  filterButton.addEventListener("click", () => {
    filterButton.ariaExpanded = element.classList.toggle("filtering");
  });
  const zoom = el("div.zoom", {}, [
    filterButton,
    Widgets.iconButton("plus", "Zoom in", keys["+"]),
    Widgets.iconButton("minus", "Zoom out", keys["-"]),
    Widgets.iconButton("fit", "Fit the graph", stage.fit),
  ]);
  const field = el("div.field", {}, stage.element, notice, zoom, card.element);
  const board = el("div.board", {}, field, slider.element);
  const element = el("div.split.graph", {}, filters.element, board);
  return {
    element,
    show,
    hide: slider.stop,
    save,
    keys,
    mark: (matches) => change({ matches }),
  };
}
