"use strict";
// Small pieces that several views share.
const Widgets = (() => {
  const ICONS = {
    search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.4 10.4 14 14",
    theme: "M13.5 9.6A5.8 5.8 0 0 1 6.4 2.5a5.8 5.8 0 1 0 7.1 7.1z",
    keys: "M1.5 4h13v8h-13zM4 6.6h.1M6.7 6.6h.1M9.3 6.6h.1M12 6.6h.1M5 9.5h6",
    play: "M5 3v10l8-5z",
    pause: "M5.5 3v10M10.5 3v10",
    plus: "M8 3v10M3 8h10",
    minus: "M3 8h10",
    fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
    close: "M4 4l8 8M12 4l-8 8",
  };
  const LIST_PART = 150;

  const icon = (name) =>
    svg(
      "svg.icon",
      { viewBox: "0 0 16 16", "aria-hidden": "true" },
      svg("path", { d: ICONS[name] }),
    );

  const iconButton = (name, label, onclick) =>
    el("button.icon-button", { "aria-label": label, title: label, onclick }, icon(name));

  const dot = (colour) => el("span.dot", { style: { background: colour } });
  const badge = (tone, text) => el(`span.badge.${tone}`, {}, text);
  const typeBadge = (type) => el("span.badge", {}, dot(Palette.type(type)), type);
  const stateBadge = (state) => badge(state, Palette.standing(state).label);

  // Every reason for doubt. These go wherever the page is named.
  function doubts(page) {
    if (!page.present) return [badge("retired", "removed")];
    return [
      page.retired && badge("retired", page.status),
      page.disputed && badge("disputed", "disputed"),
      ["stale", "gone", "unmerged"].includes(page.state) && stateBadge(page.state),
      page.untrusted && badge("stale", "untrusted"),
      page.personal && badge("unmerged", "personal"),
    ];
  }

  const badges = (page) =>
    el("div.badges", {}, typeBadge(page.type), doubts(page), [
      page.present && ["fresh", "unchecked"].includes(page.state) && stateBadge(page.state),
      !page.retired && page.status && page.status !== "active" && badge("plain", page.status),
      page.claimedBy && badge("plain", `claimed by ${page.claimedBy}`),
      page.pinned && badge("plain", "pinned"),
    ]);

  const pageRow = (page, note, view = "pages") =>
    el("a.row", { href: Route.to(view, page.path), "data-key": page.path }, [
      dot(Palette.type(page.type)),
      el("span.grow", {}, page.title, " ", note && el("small", {}, note), " ", doubts(page)),
    ]);

  const empty = (title, ...text) =>
    el("div.empty", {}, el("div.empty-mark", {}, logo()), el("h2", {}, title), el("p", {}, text));

  const logo = () =>
    svg("svg.logo", { viewBox: "0 0 24 24", "aria-hidden": "true" }, [
      svg("path", { d: "M6 17 11 6l8 8z" }),
      svg("circle", { cx: 11, cy: 6, r: 3.4, fill: Palette.type("decision") }),
      svg("circle", { cx: 6, cy: 17, r: 3, fill: Palette.type("pattern") }),
      svg("circle", { cx: 19, cy: 14, r: 2.6, fill: Palette.type("learning") }),
    ]);

  const section = (title, ...content) => el("section", {}, el("h3.caption", {}, title), content);

  // `options` are [value, label] pairs.
  function segmented(label, options, value, onchange) {
    const buttons = options.map(([option, text]) =>
      el("button", { onclick: () => onchange(option) }, text),
    );
    const element = el("div.segmented", { role: "group", "aria-label": label }, buttons);
    element.show = (shown) =>
      buttons.forEach((button, at) =>
        button.setAttribute("aria-pressed", options[at][0] === shown),
      );
    element.show(value);
    return element;
  }

  // A list that grows on request, so that ten thousand rows cost no more than a screenful.
  function longList(items, row, size = LIST_PART) {
    const more = el("button.more", { onclick: () => grow()?.focus() });
    const element = el("div.list", {}, more);
    let shown = 0;
    function grow() {
      const rows = items
        .slice(shown, (shown += size))
        .flatMap(row)
        .filter(Boolean);
      more.before(...rows);
      more.hidden = shown >= items.length;
      more.textContent = `Show more (${Format.number(Math.max(items.length - shown, 0))} left)`;
      return rows.find((made) => made.matches("a"));
    }
    grow();
    return element;
  }

  // A list beside the item that is open in it.
  function split(label, ...side) {
    const list = el("nav.side", { "aria-label": label }, side);
    const detail = el("div.detail", { tabindex: -1 });
    let turn = 0;
    async function open(key, content) {
      const mine = ++turn;
      for (const row of list.querySelectorAll("a")) {
        row.ariaCurrent = row.dataset.key === key ? "page" : null;
      }
      list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
      const made = await Promise.resolve(content).catch((error) =>
        empty("This part of the site is missing", `${error.message}. Write it again with kb view.`),
      );
      if (mine !== turn) return;
      fill(detail, made).scrollTop = 0;
      if (!document.activeElement.closest(".side, .search")) detail.focus();
    }
    return { element: el("div.split", {}, list, detail), list, detail, open };
  }

  return {
    ...{ icon, iconButton, logo, dot, badge, badges, doubts, typeBadge, stateBadge },
    ...{ pageRow, empty, section, segmented, longList, split },
  };
})();
