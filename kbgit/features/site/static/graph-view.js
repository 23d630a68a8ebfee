"use strict";
// The graph, with its filters, its card and its slider.
function graphView() {
  if (!Vault.pages.length) return { element: noPages() };
  const whole = Layout.of(Vault.pages);
  const view = {
    layout: whole,
    step: Vault.last,
    colouring: "type",
    hiddenTypes: new Set(Vault.pages.some((page) => page.untrusted) ? ["source"] : []),
    hiddenStandings: new Set(),
    tag: "",
    matches: null,
    middle: null,
  };
  let selected;
  let depth = 0;

  const open = () => selected && location.assign(Route.to("pages", selected.path));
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
    history.replaceState(null, "", Route.to("graph", page?.path));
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

  function show({ key, options }) {
    if (options.has("at")) view.step = clamp(parseInt(options.get("at")) || 0, 0, Vault.last);
    const page = Vault.byPath.get(key);
    if (page) {
      view.hiddenTypes.delete(page.type);
      if (!Vault.holds(page.life, view.step)) view.step = page.present ? Vault.last : page.life[0];
    }
    selected = page;
    setDepth(options.has("around") ? 1 : depth);
    if (page && !depth) stage.reveal(page);
    if (page) stage.element.focus();
  }

  function arrow(dx, dy) {
    return (event) => {
      if (event.shiftKey) return stage.pan(90 * dx, 90 * dy);
      selected = stage.towards(dx, dy);
      history.replaceState(null, "", Route.to("graph", selected?.path));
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
    n: () => setDepth((depth + 1) % 4),
    c: () => change({ colouring: view.colouring === "type" ? "standing" : "type" }),
  };

  const zoom = el("div.zoom", {}, [
    Widgets.iconButton("plus", "Zoom in", keys["+"]),
    Widgets.iconButton("minus", "Zoom out", keys["-"]),
    Widgets.iconButton("fit", "Fit the graph", stage.fit),
  ]);
  const field = el("div.field", {}, stage.element, notice, zoom, card.element);
  return {
    element: el("div.split.graph", {}, filters.element, el("div.board", {}, field, slider.element)),
    show,
    hide: slider.stop,
    keys,
    mark: (matches) => change({ matches }),
  };
}

function noPages() {
  return Widgets.empty("No pages yet", [
    "Pages appear as your agents work. To add one now, run ",
    el("code", {}, "kb remember"),
    " or ",
    el("code", {}, "kb ingest"),
    ", then ",
    el("code", {}, "kb view"),
    " again.",
  ]);
}
