"""`kb view` at growing vault sizes: the time and memory to write it, its size, its frame rate.

The seeded pages arrive ten to a commit, and each commit also edits two older ones. Their five
links each are random, which is the worst case for drawing. Frames are counted in Chromium
(KB_TEST_CHROMIUM, or `chromium` on PATH) without a GPU, at 1440 x 900, during a drag.
"""

import argparse
import json
import os
import shutil
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.harness import BASELINE, Command, Sandbox, kb, print_table, sandbox
from benchmarks.seeded import page_name, page_text
from kbgit.store.repository import BRANCH

_PAGES_A_COMMIT = 10
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_PAINTED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
# One pointer move for each frame, round a circle wide enough to force repaints.
_DRAG = """async ([x, y]) => {
  const stage = document.querySelector(".stage");
  const picture = document.querySelector(".picture");
  const [gaps, places] = [[], new Set()];
  let before = await new Promise(requestAnimationFrame);
  for (let frame = 0; frame < 360; frame++) {
    const angle = (frame / 180) * 2 * Math.PI;
    const at = { clientX: x + 250 * (1 - Math.cos(angle)), clientY: y + 250 * Math.sin(angle) };
    stage.dispatchEvent(new PointerEvent("pointermove", { pointerId: 1, ...at }));
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - before);
    places.add(picture.style.transform);
    before = now;
  }
  return places.size > 100 ? gaps : null;
}"""


@contextmanager
def chromium(program: str) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_FLAGS)
        try:
            yield browser
        finally:
            browser.close()


def grow_vault(box: Sandbox, vault: Path, pages: int) -> None:
    def data(text: str) -> str:
        return f"data {len(text.encode())}\n{text}\n"

    stream, starts = [], range(0, pages, _PAGES_A_COMMIT)
    for start in starts:
        stream.append(f"commit {BRANCH}\ncommitter B <b@example.com> {int(time.time())} +0000\n")
        stream.append(data(f"Add pages from {start}"))
        stream.append("" if start else f"from {BRANCH}^0\n")
        new = dict.fromkeys(range(start, min(start + _PAGES_A_COMMIT, pages)), "")
        edited = dict.fromkeys((start // 2, start // 3), f"\nChecked again at page {start}.\n")
        for number, more in (edited | new).items():
            stream.append(f"M 100644 inline wiki/{page_name(number)}.md\n")
            stream.append(data(page_text(number, pages) + more))
    box.run(Command(["git", "fast-import", "--quiet"], "".join(stream).encode(), vault))
    box.git(vault, "reset", "--hard", "--quiet")


def frame_rate(page: Page) -> str:
    page.mouse.move(600, 400)
    page.mouse.down()
    gaps = page.evaluate(_DRAG, [600, 400])
    page.mouse.up()
    if not gaps:
        raise SystemExit("the graph did not move")
    return f"{1000 / statistics.mean(gaps):.0f} (slowest frame {max(gaps):.0f} ms)"


def in_browser(browser: Browser, index: Path) -> list[object]:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(0)
    started = time.perf_counter()
    page.goto(f"{index.as_uri()}#/graph")
    page.evaluate(_PAINTED)
    opening = time.perf_counter() - started
    whole = frame_rate(page)
    started = time.perf_counter()
    for key in "[]" * 5:
        page.keyboard.press(key)
        page.evaluate(_PAINTED)
    step = (time.perf_counter() - started) / 10
    for key in "0+++++":
        page.keyboard.press(key)
    page.wait_for_timeout(1000)
    near = frame_rate(page)
    page.close()
    return [opening, whole, near, step * 1000]


def measure(box: Sandbox, pages: int, runs: int, program: str | None) -> list[object]:
    project = box.project(0, name=f"project-{pages}")
    grow_vault(box, project / ".kb", pages)
    command = Command(kb("view", "--no-open", "--json"), cwd=project)
    site = json.loads(box.run(command))
    if site["pages"] != pages:
        raise SystemExit(f"expected {pages} pages, and the site has {site['pages']}")
    peak = box.peak_megabytes(command)
    timing = box.time({"view": command}, runs)["view"]
    row = [pages, site["commits"], timing.seconds, timing.cpu_ratio, peak, site["size"] / 1e6]
    if not program:
        return row
    with chromium(program) as browser:
        return row + in_browser(browser, Path(site["index"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=int, nargs="*", default=[1_000, 10_000])
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    program = os.environ.get("KB_TEST_CHROMIUM") or shutil.which("chromium")
    with sandbox() as box:
        rows = [measure(box, pages, args.runs, program) for pages in args.pages]
    header = [
        "Pages",
        "Commits",
        "Seconds to write",
        f"x {BASELINE} in CPU",
        "Peak MB",
        "MB written",
    ]
    if program:
        header += ["Seconds to open", "Frames/s, whole", "Frames/s, zoomed in", "Slider step, ms"]
    else:
        print("No Chromium was found, so the site was not opened.")
    print_table(header, rows)


if __name__ == "__main__":
    main()
