"""The site in real Chromium. Any console error, or request for anything else, fails a test."""

import base64
import math
import re
from itertools import combinations
from pathlib import Path

import pytest
from playwright.sync_api import expect

from kbgit.features.site import changes
from kbgit.features.site.run import view
from tests.support.anchored import CHANGED, CODE, FILE, REF, anchor_page, commit_on
from tests.support.sites import commit_unchecked, furnish
from tests.support.vaults import commit_files, page

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
# The middle of the pixels that have exactly this colour, in the window; or null.
FIND_COLOUR = """async (rgb) => {
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  const picture = document.querySelector(".picture");
  const copy = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
  copy.drawImage(picture, 0, 0);
  const { data } = copy.getImageData(0, 0, picture.width, picture.height);
  let [x, y, found] = [0, 0, 0];
  for (let at = 0; at < data.length / 4; at++) {
    if (![...rgb, 255].every((value, channel) => data[4 * at + channel] === value)) continue;
    [x, y, found] = [x + (at % picture.width), y + Math.floor(at / picture.width), found + 1];
  }
  const box = picture.getBoundingClientRect();
  return found ? [Math.round(box.left + x / found), Math.round(box.top + y / found)] : null;
}"""
# Keys with no pause between them, which is how a busy browser hands over those that have waited.
PRESS_AT_ONCE = """(keys) => {
  for (const key of keys) {
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  }
}"""
PATTERN, DECISION = [0x2F, 0xB8, 0x86], [0x5B, 0x8D, 0xEF]


@pytest.fixture
def visit(browser, ws):
    context = browser.new_context(viewport={"width": 1280, "height": 800}, offline=True)
    faults, requests, folders = [], [], []

    def open_site(route="graph", **options):
        site = view(ws, **options)
        folders.append(site.folder.as_uri())
        tab = context.new_page()
        tab.on("console", lambda said: faults.append(said.text))
        tab.on("pageerror", lambda error: faults.append(error.stack))
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto(f"{site.index.as_uri()}#/{route}")
        tab.faults = faults
        return tab

    yield open_site
    context.close()
    assert faults == []
    assert requests and [url for url in requests if not url.startswith(tuple(folders))] == []


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def test_the_slider_filters_and_pointer_act_on_the_picture(ws, visit):
    furnish(ws)
    tab = visit()
    place = tab.evaluate(FIND_COLOUR, PATTERN)
    assert place and tab.evaluate(FIND_COLOUR, DECISION)
    tab.get_by_role("slider").fill("2")
    expect(tab.locator(".now")).to_contain_text("1 page · commit 3 of 6")
    assert tab.evaluate(FIND_COLOUR, DECISION) is None
    assert tab.evaluate(FIND_COLOUR, PATTERN) == pytest.approx(place, abs=1)
    press(tab, "[")
    expect(tab.get_by_text("There were no pages at this commit.")).to_be_visible()
    tab.get_by_role("button", name="Replay the history").click()
    expect(tab.locator(".now")).to_contain_text("5 pages · commit 6 of 6")

    tab.get_by_role("checkbox", name="decision").uncheck()
    assert tab.evaluate(FIND_COLOUR, DECISION) is None
    tab.get_by_role("button", name="Freshness").click()
    assert tab.evaluate(FIND_COLOUR, PATTERN) is None
    assert tab.evaluate(FIND_COLOUR, [0xF0, 0xA0, 0x20])
    press(tab, "c")
    tab.mouse.move(300, 100)
    tab.mouse.down()
    tab.mouse.move(340, 120)
    tab.mouse.up()
    moved = tab.evaluate(FIND_COLOUR, PATTERN)
    assert moved == pytest.approx([place[0] + 40, place[1] + 20], abs=1)
    tab.mouse.dblclick(*moved)
    expect(tab.locator("h1")).to_have_text("Retry policy")


def test_everything_is_in_reach_of_the_keyboard(ws, visit):
    furnish(ws)
    tab = visit()
    press(tab, "ArrowRight")
    expect(tab.locator(".card")).to_be_visible()
    press(tab, "Escape", "/")
    tab.keyboard.type("delay pack")
    expect(tab.get_by_role("listbox").get_by_role("option")).to_have_text(["Retry policy"])
    press(tab, "Enter")
    expect(tab.locator(".card h2")).to_have_text("Retry policy")
    press(tab, "n")
    assert tab.evaluate(FIND_COLOUR, DECISION) is None
    press(tab, "n")
    assert tab.evaluate(FIND_COLOUR, DECISION)
    press(tab, "Enter")
    expect(tab.locator(".detail")).to_be_focused()
    press(tab, "Tab", "Enter")
    expect(tab.locator(".origin:visible")).to_contain_text("Said by: user")

    press(tab, "4")
    expect(tab.locator("ins:visible")).to_have_text("and delay")
    press(tab, "j")
    expect(tab.locator(".change:visible .panel")).to_have_count(3)
    press(tab, "5")
    expect(tab.locator("ins:visible")).to_have_text("thirty")
    press(tab, "6")
    expect(tab.locator(".readout")).to_contain_text(["5 pages", "1 stale of 1", "$0.25"])
    press(tab, "Tab", "Home")
    expect(tab.locator(".readout").first).to_contain_text("0 pages")
    press(tab, "?")
    expect(tab.get_by_role("dialog")).to_be_visible()
    press(tab, "Escape", "t")
    tab.reload()
    expect(tab.locator("body")).to_have_css("background-color", "rgb(14, 17, 24)")


def test_each_key_acts_on_what_the_one_before_it_opened(ws, visit):
    for number in range(4):
        commit_files(ws, {"wiki/a.md": page("A", f"It is {number}.")})
    tab = visit()
    tab.evaluate(PRESS_AT_ONCE, "4jj")
    expect(tab.locator(".hunk :is(del, ins)")).to_contain_text(["0", "1"])
    expect(tab.locator(".side:visible a").nth(2)).to_have_attribute("aria-current", "page")


def test_the_reader_gives_state_code_links_and_quotes(ws, visit):
    furnish(ws)
    tab = visit("pages/wiki/tokens.md", sources=True)
    expect(tab.locator(".warning").first).to_contain_text("has changed")
    expect(tab.locator("pre.source")).to_contain_text("'twice'")
    tab.locator("section", has_text="Backlinks").get_by_role("link", name="Use JWT").click()
    tab.locator(".rail").get_by_role("link", name="Use cookies").click()
    expect(tab.locator(".warning").first).to_contain_text("superseded. See Use JWT")
    tab.locator(".side").get_by_role("link", name="Pool size disputed").click()
    expect(tab.locator(".warning").first).to_contain_text("disputed")
    tab.locator(".side").get_by_role("link", name="Retry policy").click()
    tab.get_by_role("button", name=re.compile("^user")).click()
    expect(tab.locator(".origin:visible")).to_contain_text("Quokka says")
    tab.locator("cite").get_by_role("link").click()
    expect(tab.locator(".warning").first).to_contain_text("Unreviewed")


def test_page_text_stays_text(ws, visit):
    bad = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1>"
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7" onload="window.ran=1"/>'
    body = (
        f"{bad}\n\nInline {bad} [one](javascript:window.ran=1) [two]( JaVaScRiPt&colon;x) "
        "<javascript:window.ran=1> [three](data:text/html,x) [four](//example.com/x) "
        "![far](https://example.com/x.png) ![[x.svg]] ![[disguised.png]] ![[real.png]]"
    )
    files = {
        "wiki/a'\"#%?<b>.md": page(bad, body, "__proto__", tags=[bad], status=bad, summary=bad),
        "attachments/x.svg": svg,
        "attachments/disguised.png": svg,
        "attachments/real.png": PNG,
    }
    commit_unchecked(ws, files, bad)
    tab = visit()
    press(tab, "ArrowRight", "Enter")
    expect(tab.locator("h1")).to_have_text(bad)
    expect(tab.locator(".prose a:visible")).to_have_text(["Image: far"])
    for image, width in zip(tab.locator("img").all(), (7, 7, 1), strict=True):
        expect(image).to_have_js_property("naturalWidth", width)
    for text in ("one", "two", "three", "four"):
        tab.locator(".prose").get_by_text(text, exact=True).click()
    press(tab, "4")
    expect(tab.locator("h1:visible")).to_have_text(bad)
    press(tab, "6")
    expect(tab.locator(".shares").first).to_contain_text("__proto__")
    assert tab.faults == []

    # Even markup that did get in could not run.
    tab.evaluate("document.body.append(kbModules['dom.js'].el('script', {}, 'window.ran = 1'))")
    assert tab.evaluate("window.ran") is None
    assert "Content Security Policy" in tab.faults.pop()


def test_an_empty_vault_explains_itself(visit):
    tab = visit()
    said = (*["No pages yet"] * 3, "Create the vault", "Nothing is waiting", "No commit")
    for key, text in zip("1234567", (*said, "No pack"), strict=True):
        press(tab, key, "[", "j")
        expect(tab.locator("main > :visible")).to_contain_text(text)
    tab.goto(tab.url.partition("#")[0] + "#/history/%zz")
    expect(tab.locator("main > :visible")).to_contain_text("There is no such commit")


def test_a_vault_of_many_parts_and_clusters(ws, visit):
    files = {
        f"wiki/p{n}.md": page(f"Page {n}", f"[[p{n // 7}]] word{n} 日本語の文", tags=[f"t{n % 5}"])
        for n in range(260)
    }
    commit_files(ws, files)
    tab = visit()
    assert tab.evaluate(FIND_COLOUR, [0x84, 0x92, 0xB4])
    press(tab, "2", "/")
    tab.keyboard.insert_text("word259 本語")
    expect(tab.get_by_role("listbox")).to_contain_text("1 page")
    press(tab, "Enter")
    expect(tab.locator(".prose")).to_contain_text("Page 37 word259")
    press(tab, "4")
    expect(tab.locator(".change")).to_contain_text("Show more (160 left)")
    for _ in range(2):
        tab.locator(".change .more").press("Enter")
    press(tab, "Enter")
    expect(tab.locator("details[open] .hunk")).to_contain_text("日本語の文")
    expect(tab.locator("details")).to_have_count(260)


def test_the_past_is_not_coloured_by_today(ws, visit, kb, monkeypatch):
    commit_on(ws.code_root, "2024-01-01", {FILE: CODE})
    anchor_page(ws, REF)
    commit_files(ws, {"wiki/pool.md": page("Pool", "Ten.")})
    commit_files(ws, {"wiki/pool.md": page("Pool")})
    commit_files(ws, {"wiki/pool.md": page("Pool", disputed=True)})
    kb("pack", "build", "project")
    (ws.code_root / FILE).write_text(CHANGED)
    monkeypatch.setattr(changes, "MOST_EDITS", 1)
    tab = visit("graph/wiki/tokens.md")

    def counts():
        return dict(row.rsplit("\n", 1) for row in legend.locator(".filter").all_inner_texts())

    legend = tab.locator(".filters section", has_text=re.compile("Freshness (today|at)"))
    expect(legend).to_contain_text("Freshness today")
    assert counts() == {"fresh": "0", "stale": "1", "disputed": "1", "names no code": "0"}
    press(tab, "[", "[")
    expect(legend).to_contain_text("Freshness at this commit")
    assert counts() == {"fresh": "1", "stale": "0", "disputed": "0", "names no code": "1"}
    expect(tab.locator(".card")).to_contain_text("At this commit: fresh")

    press(tab, "4")
    expect(tab.locator(".change .panel")).to_contain_text("disputed: true")
    press(tab, "j")
    expect(tab.locator(".change")).to_contain_text("only the newest 1 edit")
    press(tab, "7")
    expect(tab.locator("h1:visible")).to_have_text("project 1.0.0")
    tab.locator("article:visible").get_by_role("link", name="stale").click()
    expect(tab.locator(".warning:visible").first).to_contain_text("has changed")


def test_neighbouring_changed_words_are_one_phrase(ws, visit):
    for cause in ("at noon, as", "by night since"):
        commit_files(
            ws, {"wiki/a.md": page("A", f"The backup of the ledger runs {cause} it must.")}
        )
    tab = visit("history")
    expect(tab.locator(".hunk :is(del, ins)")).to_have_text(["at noon, as", "by night since"])


def test_very_many_clusters_do_not_overlap(ws, visit):
    links = {f"wiki/p{n}.md": page(f"P{n}", f"[[p{n // 4 * 4}]]") for n in range(640)}
    commit_files(ws, links)
    layout = "kbModules['layout.js'].of(kbModules['vault.js'].pages)"
    clusters = visit().evaluate(f"{layout}.clusters.map((c) => [c.x, c.y, c.radius])")
    assert len(clusters) == 160
    assert all(math.dist(a[:2], b[:2]) >= a[2] + b[2] for a, b in combinations(clusters, 2))


def test_a_state_that_the_scripts_do_not_know_still_shows_as_a_doubt(ws, visit):
    furnish(ws)
    tab = visit("overview")
    index = Path(ws.places.in_cache("site", "data", "index.js"))
    index.write_bytes(index.read_bytes().replace(b'"state":"stale"', b'"state":"doubtful"'))
    tab.reload()
    tab.get_by_role("region", name="Needs attention").get_by_role("link", name="doubtful").click()
    expect(tab.locator(".warning").first).to_contain_text("This page is doubtful")
    press(tab, "3")
    expect(tab.get_by_role("checkbox", name="doubtful")).to_be_checked()
