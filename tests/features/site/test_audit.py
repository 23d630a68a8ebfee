"""An audit in real Chromium: on a phone and a laptop, by keyboard, over half a year of history."""

import re
from dataclasses import dataclass

import pytest
from playwright.sync_api import expect

from kbgit.features.site.run import view
from tests.support import storefront
from tests.support.isolation import isolate
from tests.support.vaults import git, make_project, make_workspace

# Every piece of text in sight whose contrast with what is behind it is under 4.5:1.
FAINT_TEXT = """() => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  function luminance(layers) {
    for (const colour of layers) {
      pen.fillStyle = colour;
      pen.fillRect(0, 0, 1, 1);
    }
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((byte) =>
      byte <= 10 ? byte / 3294.6 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  }
  const hasText = (node) => node.nodeType === Node.TEXT_NODE && node.data.trim();
  return [...document.querySelectorAll("body *")]
    .filter((element) => element.checkVisibility() && [...element.childNodes].some(hasText))
    .filter((element) => getComputedStyle(element).fontSize !== "0px")
    .flatMap((element) => {
      const behind = [];
      for (let at = element; at; at = at.parentElement) {
        behind.unshift(getComputedStyle(at).backgroundColor);
      }
      const ratio = luminance(behind) / luminance([...behind, getComputedStyle(element).color]);
      return Math.max(ratio, 1 / ratio) < 4.5 ? [`${element.textContent}: ${ratio}`] : [];
    });
}"""
# Notes the edges, in the window, of each text that is written on a canvas.
RECORD_LABELS = """
  window.labels = [];
  const { fillText, clearRect } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.clearRect = function (...box) {
    window.labels = window.labels.filter((label) => label.canvas !== this.canvas);
    clearRect.apply(this, box);
  };
  CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
    const { actualBoundingBoxLeft: left, actualBoundingBoxRight: right } = this.measureText(text);
    window.labels.push({ canvas: this.canvas, text, left: x - left, right: x + right, y });
    fillText.call(this, text, x, y);
  };"""
LABELS_IN_SIGHT = """async () => {
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const stage = document.querySelector(".stage").getBoundingClientRect();
  return labels.filter((label) => label.canvas.checkVisibility()).flatMap((label) => {
    const canvas = label.canvas.getBoundingClientRect();
    const [left, right] = [canvas.left + label.left, canvas.left + label.right];
    const [top, bottom] = [canvas.top + label.y - 6, canvas.top + label.y + 6];
    if (right < stage.left || left > stage.right || bottom < stage.top || top > stage.bottom) {
      return [];
    }
    const isWhole =
      left >= stage.left && right <= stage.right && top >= stage.top && bottom <= stage.bottom;
    return [{ text: label.text, isWhole }];
  });
}"""
VIEWS = ["", "pages/wiki/tokens.md", "pages/wiki/fork.md", "pages", "graph/wiki/pool.md"]
VIEWS += ["history", "plots", "search?q=token"]


@dataclass(frozen=True)
class Shop:
    address: str
    proposal: str
    import_commit: str


@pytest.fixture(scope="module")
def shop(browser, tmp_path_factory, programs):
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, tmp_path_factory.mktemp("home"), programs)
        project = make_project(tmp_path_factory.mktemp("code") / "storefront")
        patch.chdir(project)
        ws = make_workspace(project)
        storefront.write_history(ws)
        proposal = storefront.propose_nine(ws)
        imported = git(ws.vault, "log", "--format=%H", "--grep=Import the runbooks")
        return Shop(view(ws).index.as_uri(), proposal, imported)


@pytest.fixture(params=[390, 1280])
def tab(request, browser):
    context = browser.new_context(viewport={"width": request.param, "height": 800}, offline=True)
    faults = []
    opened = context.new_page()
    opened.on("console", lambda said: faults.append(said.text))
    opened.on("pageerror", lambda error: faults.append(error.stack))
    yield opened
    context.close()
    assert faults == []


def wait_for_view(tab):
    expect(tab.get_by_role("main")).to_have_attribute("aria-busy", "false")


def enter(control):
    # A view that is still loading would take the focus away again.
    wait_for_view(control.page)
    control.focus()
    control.page.keyboard.press("Enter")


def link(within, name):
    return within.get_by_role("link", name=name).first


def heading(tab):
    return tab.locator("h1:visible")


def top_of(locator):
    return locator.bounding_box()["y"]


def test_it_opens_on_rules_decisions_and_what_needs_attention(shop, tab):
    tab.goto(shop.address)
    rules, decisions, attention, lately = (
        tab.get_by_role("region", name=name)
        for name in ("Rules", "Decisions", "Needs attention", "Changed lately")
    )
    expect(rules.get_by_role("link")).to_have_count(5)
    expect(link(rules, "Push to fork, never to origin guard")).to_be_in_viewport()
    expect(link(rules, "Money is integer cents")).to_contain_text("Applies to src/billing/**")
    expect(decisions.get_by_role("link").first).to_contain_text("Product pages render")
    expect(decisions).not_to_contain_text("Sessions live in cookies")
    expect(attention.get_by_role("link")).to_contain_text(
        ["partly out of date", "disputed", "src/tokens.py#Store.refresh changed"]
    )
    expect(lately.get_by_role("link").first).to_contain_text("web-team")
    if tab.viewport_size["width"] == 390:
        enter(tab.get_by_role("button", name="Needs attention"))
    expect(link(attention, "Refresh tokens are single-use stale")).to_be_in_viewport()

    for name in tab.get_by_role("navigation", name="Views").get_by_role("link").all():
        expect(name).to_be_in_viewport(ratio=1)
    enter(link(tab, "Graph"))
    expect(tab.locator(".stage")).to_be_focused()
    tab.keyboard.press("2")
    expect(tab.locator(".side:visible .caption").first).to_have_text("rules · 5")


def test_a_page_says_when_agents_are_given_it(shop, tab):
    tab.goto(f"{shop.address}#/pages/wiki/fork.md")
    expect(tab.locator(".triggers dt")).to_have_text(["Applies to", "Commands", "Errors", "Guard"])
    expect(tab.locator(".triggers code")).to_have_text(
        ["deploy/**", "git push origin", "protected branch hook declined"]
    )


def test_each_proposed_item_has_its_number_its_diff_and_its_command(shop, tab):
    tab.goto(shop.address)
    enter(link(tab, "Refresh nine pages"))
    expect(tab.locator(".item .number")).to_have_text(list("13456789"))
    for number in (1, 3, 9):
        item = tab.get_by_role("region", name=f"Item {number}")
        expect(item.locator("ins").first).to_contain_text("Check")
        expect(item.locator(".hunk")).to_contain_text(f"of runbook {10 - number}.")
        expect(item).to_contain_text(f"kb review accept {shop.proposal} --item {number}")
        expect(item).not_to_contain_text("out of date")
    overtaken = tab.get_by_role("region", name="Item 4")
    expect(overtaken).to_contain_text("out of date")
    expect(overtaken).not_to_contain_text("kb review accept")


def test_a_pages_history_leads_to_its_own_diff_in_a_large_import(shop, tab):
    tab.goto(f"{shop.address}#/pages/wiki/ops-44.md")
    enter(tab.locator(".rail section", has_text="History").get_by_role("link"))
    expect(tab.locator(".hunk")).to_have_count(1)
    expect(tab.locator(".hunk")).to_contain_text("Step 1 of note 44")
    expect(tab.locator(".hunk")).to_be_in_viewport()
    expect(tab.locator("details:not([open])")).to_have_count(44)
    enter(tab.locator("summary").last)
    expect(tab.locator(".hunk").last).to_contain_text("Step 1 of note 43")


@pytest.mark.parametrize("way", ["back", "reload"])
def test_back_and_reload_return_to_the_same_place(shop, tab, way):
    def go_away_and_return():
        wait_for_view(tab)
        if way == "reload":
            tab.reload()
        else:
            tab.keyboard.press("6")
            expect(tab.locator(".tiles")).to_be_visible()
            tab.go_back()
        wait_for_view(tab)

    tab.goto(f"{shop.address}#/history")
    tab.get_by_label("Author").select_option("platform-team")
    go_away_and_return()
    expect(tab.get_by_label("Author")).to_have_value("platform-team")
    expect(tab.locator(".side:visible")).not_to_contain_text("web-team ·")

    enter(link(tab, "Restart the billing service"))
    enter(tab.locator("summary").nth(30))
    expect(tab.locator(".hunk:visible")).to_have_count(1)
    before = top_of(tab.locator(".hunk:visible"))
    assert tab.locator(".detail:visible").evaluate("pane => pane.scrollTop") > 500
    go_away_and_return()
    expect(tab.locator("summary").nth(30)).to_be_focused()
    assert top_of(tab.locator(".hunk:visible")) == before

    tab.goto(f"{shop.address}#/graph/wiki/postgres.md")
    expect(tab.locator(".card")).to_be_focused()
    for key in "nn[[[c+":
        tab.keyboard.press(key)
    if tab.viewport_size["width"] == 390:
        enter(tab.get_by_role("button", name="Filters"))
    tab.get_by_role("checkbox", name="tenet").press("Space")
    commit = tab.locator(".now").text_content()
    go_away_and_return()
    expect(tab.locator(".now")).to_have_text(commit)
    expect(tab.locator(".card [aria-pressed=true]")).to_have_text("2")
    expect(tab.locator(".filters [aria-pressed=true]")).to_have_text("Freshness")
    expect(tab.locator(".filter", has_text="tenet").locator("input")).not_to_be_checked()
    expect(tab).to_have_url(re.compile(r"at=\w+&around=2&colour=freshness&hide=tenet"))


def test_enter_on_a_row_moves_the_focus_and_back_returns_it(shop, tab):
    tab.goto(f"{shop.address}#/pages")
    row = link(tab.locator(".side"), "Scale the shipping service")
    enter(row)
    expect(heading(tab)).to_have_text("Scale the shipping service")
    expect(tab.locator(".detail")).to_be_focused()
    tab.go_back()
    expect(row).to_be_focused()
    expect(row).to_be_in_viewport()

    for key, name in (("4", "Skip a step"), ("5", "Refresh nine pages")):
        tab.keyboard.press(key)
        enter(link(tab.locator(".side:visible"), name))
        expect(tab.locator(".detail:visible")).to_be_focused()
    if tab.viewport_size["width"] == 1280:
        enter(link(tab.locator(".side:visible"), "Refresh nine pages"))  # It is open already.
        expect(tab.locator(".detail:visible")).to_be_focused()


def test_old_addresses_and_full_ids_lead_there(shop, tab):
    tab.goto(f"{shop.address}#/pages/wiki/queue.md")
    expect(heading(tab)).to_have_text("Jobs run from a Postgres queue")
    expect(tab.locator(".warning")).to_have_text("wiki/queue.md was renamed to this page.")
    tab.goto(f"{shop.address}#/pages/wiki/back-off.md")
    expect(heading(tab)).to_have_text("Retry with backoff and jitter")
    enter(link(tab.locator(".warning"), "Back off between retries"))
    expect(tab.locator(".warning")).to_contain_text("This is its last version")
    for length in (40, 7):
        tab.goto(f"{shop.address}#/history/nothing")
        expect(tab.get_by_text("There is no such commit")).to_be_visible()
        tab.goto(f"{shop.address}#/history/{shop.import_commit[:length]}")
        expect(tab.locator(".change .lead")).to_contain_text("+45 processes")


def test_a_search_reaches_every_match(shop, tab):
    tab.goto(shop.address)
    tab.keyboard.press("/")
    tab.keyboard.type("runbook")
    options = tab.get_by_role("listbox").get_by_role("option")
    expect(options).to_have_count(storefront.RUNBOOKS + 1)
    expect(options.last).to_be_in_viewport(ratio=1)
    tab.keyboard.press("ArrowUp")
    tab.keyboard.press("Enter")
    expect(heading(tab)).to_have_text("41 pages with “runbook”")
    expect(tab.locator(".change:visible").get_by_role("link")).to_have_count(storefront.RUNBOOKS)


def test_no_title_in_the_graph_is_cut_off(shop, tab):
    tab.add_init_script(RECORD_LABELS)
    for route in ("graph", "graph/wiki/idempotency.md", "graph/wiki/postgres.md?around=2"):
        tab.goto("about:blank")
        tab.goto(f"{shop.address}#/{route}")
        labels = tab.evaluate(LABELS_IN_SIGHT)
        assert len(labels) >= 3
        assert [label["text"] for label in labels if not label["isWhole"]] == []


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_every_view_is_readable_and_fits(shop, tab, theme):
    tab.emulate_media(color_scheme=theme)
    for route in (*VIEWS, f"proposals/{shop.proposal}"):
        tab.goto(f"{shop.address}#/{route}")
        wait_for_view(tab)
        expect(tab.locator("main > :visible:focus, main > :visible :focus")).to_have_count(1)
        assert tab.evaluate(FAINT_TEXT) == [], route
        panes = tab.locator("html, .detail:visible, .side:visible")
        assert panes.evaluate_all("all => all.every((p) => p.scrollWidth <= p.clientWidth)"), route
