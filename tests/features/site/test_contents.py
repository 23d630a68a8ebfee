"""The site's data agrees with the vault, now and at each commit."""

import base64
import time

import pytest

from kbgit.features.freshness.verify import verify
from kbgit.features.history.blame import blame
from kbgit.features.site import changes, staleness
from tests.support.anchored import CHANGED, CODE, FILE, REF, anchor_page, commit_on
from tests.support.sites import Built, change, commit_unchecked, furnish
from tests.support.vaults import commit_files, git, page, write_files


def links(built):
    return {(built.paths[a], built.paths[b]): steps for a, b, _, *steps in built.index["links"]}


def test_pages_carry_their_state_and_code(ws):
    furnish(ws)
    built = Built(ws)
    assert built.card("wiki/tokens.md")["state"] == "stale"
    assert built.card("wiki/cookies.md")["retired"] and built.card("wiki/pool.md")["disputed"]
    (code,) = built.article("wiki/tokens.md")["code"]
    assert (code["ref"], code["commits"][0][2]) == (REF, "Rotate twice")
    assert code["excerpt"] == {"line": 2, "lines": CHANGED.split("\n")[1:3], "more": 0}


def test_a_page_keeps_its_past_through_a_rename_and_a_removal(ws, kb):
    commit_files(ws, {"wiki/a.md": page("A"), "wiki/b.md": page("B", "See [[a]].")})
    assert kb("mv", "a", "c").code == 0
    commit_files(ws, {"wiki/a.md": page("Another A", "Unrelated words, entirely.")})
    commit_files(ws, {"wiki/b.md": None})
    built = Built(ws)
    lives = {card["title"]: (card["path"], card["life"]) for card in built.index["pages"]}
    assert lives == {
        "A": ("wiki/c.md", [1]),
        "B": ("wiki/b.md", [1, 4]),
        "Another A": ("wiki/a.md", [3]),
    }
    assert links(built) == {("wiki/b.md", "wiki/c.md"): [1, 4]}
    assert built.site.pages == 2


def test_origins_agree_with_blame_across_a_merge(ws):
    commit_unchecked(ws, {"wiki/a.md": page("A", "One.\n\nTwo.\n\nThree.\n\nFour.")})
    git(ws.vault, "switch", "-qc", "side")
    theirs = page("A", "One, theirs.\n\nTwo.\n\nThree.\n\nFour.")
    commit_unchecked(ws, {"wiki/a.md": theirs, "wiki/b.md": page("B")})
    git(ws.vault, "switch", "-q", "kb/memory")
    commit_unchecked(ws, {"wiki/a.md": page("A", "One.\n\nTwo.\n\nThree.\n\nFour, ours.")})
    git(ws.vault, "merge", "-q", "--no-edit", "side")
    built = Built(ws)
    commits = built.index["commits"]
    shown = [commits[origin["step"]]["id"] for origin in built.article("wiki/a.md")["origins"]]
    assert shown == [statement.commit for statement in blame(ws, "a").statements]
    assert len(set(shown)) == 3
    assert commits[-1]["summary"] == "~1 concept"


def test_a_page_that_a_merge_drops_is_not_present(ws):
    git(ws.vault, "switch", "-qc", "side")
    commit_unchecked(ws, {"wiki/dropped.md": page("Dropped")})
    git(ws.vault, "switch", "-q", "kb/memory")
    git(ws.vault, "merge", "-q", "--no-edit", "--no-ff", "-s", "ours", "side")
    built = Built(ws)
    assert built.site.pages == 0 and built.card("wiki/dropped.md")["life"] == [1, 2]


def test_hand_edits_are_shown_and_stay_uncommitted(ws):
    head = ws.store.head()
    write_files(ws.vault, {"wiki/new.md": page("New")})
    built = Built(ws)
    assert built.index["commits"][-1]["subject"] == "Hand edits, not committed yet"
    assert (built.site.pages, built.site.commits, ws.store.head()) == (1, 1, head)


def test_staleness_shows_an_episode_that_is_over(ws, project, monkeypatch):
    commit_on(project, "2024-01-01", {FILE: CODE})
    real, day = time.time, 86_400

    def at(days_ago, action):
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda: real() - days_ago * day)
            action()

    git(ws.vault, "commit", "-q", "--amend", "--no-edit", "--no-verify", "--date=2024-01-02")
    at(30, lambda: anchor_page(ws, REF))
    commit_on(project, time.strftime("%Y-%m-%d", time.gmtime(real() - 20 * day)), {FILE: CHANGED})
    at(10, lambda: verify(ws, ["tokens"]))
    samples = {(real() - moment) / day: stale for moment, stale, _ in Built(ws).index["staleness"]}
    assert {stale for age, stale in samples.items() if 11 < age < 19} == {1}
    assert {stale for age, stale in samples.items() if age < 9 or age > 21} == {0}


@pytest.mark.parametrize(
    ("samples", "checked", "past"),
    [
        (24, [[1, 1], [2, 2], [3, 3], [4, 4]], [[1, "fresh"], [2, "stale"], [4, "fresh"]]),
        (1, [[1, 1], [3, 3]], [[1, "fresh"], [3, "stale"], [4, "unchecked"]]),
    ],
)
def test_a_page_has_the_state_that_it_had_at_each_commit(
    ws, project, monkeypatch, samples, checked, past
):
    def on(day, code, action):
        commit_on(project, f"2024-02-{day:02}", code)
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda: time.mktime((2024, 2, day + 2, 0, 0, 0, 0, 0, 0)))
            action()

    monkeypatch.setattr(staleness, "_MOST_SAMPLES", samples)
    git(ws.vault, "commit", "-q", "--amend", "--no-edit", "--no-verify", "--date=2024-01-02")
    on(1, {FILE: CODE}, lambda: anchor_page(ws, REF))
    on(6, {FILE: CHANGED}, lambda: commit_files(ws, {"wiki/a.md": page("A")}))
    on(11, {"other.py": "A = 1"}, lambda: commit_files(ws, {"wiki/b.md": page("B")}))
    on(16, {"other.py": "A = 2"}, lambda: verify(ws, ["tokens"]))
    on(21, {FILE: ""}, lambda: commit_files(ws, {"wiki/c.md": page("C")}))
    built = Built(ws)
    card = built.card("wiki/tokens.md")
    assert (built.index["checked"], card["past"], card["state"]) == (checked, past, "gone")
    assert "past" not in built.card("wiki/a.md")


def test_packs_are_listed_without_what_is_private(ws, kb, tmp_path):
    kb("init", "--global", "--agent", "none", "--yes")
    commit_files(ws.personal, {"wiki/tabs.md": page("Quokka tabs", type="tenet")})
    commit_files(ws, {"wiki/a.md": page("A", "Retry twice.", tags=["net"])})
    kb("pack", "build", "person")
    kb("pack", "build", "net", "--tag", "net")
    kb("pack", "export", "net", "--out", str(tmp_path / "zanzibar"))
    kb("pack", "install", str(tmp_path / "zanzibar"), "--as", "theirs", "--yes")
    commit_files(ws, {"wiki/b.md": page("B", tags=["net"])})
    kb("pack", "build", "net")
    built = Built(ws)
    net, theirs = built.index["packs"]
    assert {built.paths[item["page"]] for item in net["items"]} == {"wiki/a.md", "wiki/b.md"}
    assert [row[1:] for row in net["versions"]] == [
        ["1.0.1", "+1 concept"],
        ["1.0.0", "+1 concept"],
    ]
    assert [(item["title"], item["summary"]) for item in theirs["items"]] == [("A", "Retry twice.")]
    assert "zanzibar" not in built.text and "quokka" not in built.text
    assert Built(ws, personal=True).index["packs"][-1]["key"] == "personal/person"


def test_an_svg_is_screened_and_is_never_a_file(ws):
    svg = '<?xml version="1.0"?>\n<!-- a > b -->\n<svg id="/home/ann/a.png"><script/></svg>'
    files = {"attachments/a.svg": svg, "attachments/b.svg": "<html><svg/></html>"}
    commit_unchecked(ws, {**files, "wiki/a.md": page("A", "![[a.svg]]![[b.svg]]")})
    built = Built(ws)
    shown, refused = built.article("wiki/a.md")["body"][2][2:]
    kind, _, data = shown[1]["image"].partition(",")
    assert (kind, refused[0]) == ("data:image/svg+xml;base64", "absent")
    assert base64.b64decode(data).decode() == svg.replace("/home/ann", "~")
    assert not (built.site.folder / "files").exists()


def test_the_newest_diffs_are_the_ones_kept(ws, monkeypatch):
    monkeypatch.setattr(changes, "MOST_EDITS", 1)
    commit_files(ws, {"wiki/a.md": page("A", "It is green today.")})
    commit_files(ws, {"wiki/a.md": page("A", "It is red today.")})
    commit_files(ws, {"wiki/a.md": page("A", "It is blue today.")})
    _, (added,), (older,), (newest,) = Built(ws).part("diffs-0")
    assert newest["hunks"] == [[["=", "It is "], ["-", "red"], ["+", "blue"], ["=", " today."]]]
    assert (added["hunks"], older) == ([[["+", "It is green today."]]], {})


def test_a_removed_page_is_not_called_merged_for_sharing_a_title(ws):
    commit_files(ws, {"wiki/a.md": page("Retries", "One."), "wiki/b.md": page("Retries", "Two.")})
    commit_files(ws, {"wiki/a.md": None})
    assert "mergedInto" not in Built(ws).card("wiki/a.md")


def test_a_proposed_page_shows_the_properties_that_would_act_on_agents(ws):
    files = {"wiki/a.md": page("A", commands=["git push"], guard=True)}
    change(ws, "refresh", "Add a guard", files, approval="why")
    (proposal,) = Built(ws).index["proposals"]
    assert "guard: true" in str(proposal["items"][0]["pages"][0]["hunks"])


def test_every_stage_reports_its_progress_to_the_end(ws):
    furnish(ws)
    reached = {}
    Built(ws, on_step=lambda stage, done, total: reached.update({stage: (done, total)}))
    assert reached["Reading pages"] == reached["Writing pages"] == (5, 5)
    assert all(done == total for done, total in reached.values())


def test_a_vault_with_no_project_does_not_call_its_pages_fresh(ws, kb, tmp_path):
    commit_on(ws.code_root, "2024-01-01", {FILE: CODE})
    anchor_page(ws, REF)
    git(tmp_path, "clone", "-q", "--depth=1", ws.vault.as_uri(), "alone")
    done = kb("view", "-p", "alone", "--out", "site", "--no-open", cwd=tmp_path)
    assert done.code == 0
    assert '"state":"unchecked"' in (tmp_path / "site/data/index.js").read_text()


def test_damaged_pages_do_not_stop_the_site(ws):
    files = {
        "wiki/yaml.md": "---\ntitle: [open\n---\nText.\n",
        "wiki/binary.md": bytes(range(256)),
        "wiki/empty.md": "",
        "wiki/huge.md": "x " * 1_100_000,
        "wiki/deep.md": ">" * 5000 + " deep\n\n" + "- " * 500 + "item\n",
        "wiki/utf16.md": page("Wide", "Ünï.").decode().replace("\n", "\r\n").encode("utf-16"),
        "wiki/shapes.md": "---\ntitle: {a: b}\ntags: {a: [b]}\nrefs: [[x], ../up, /x/y]\n---\n",
    }
    commit_unchecked(ws, files)
    built = Built(ws)
    assert sorted(built.paths) == sorted(files)
    assert built.card("wiki/yaml.md")["unreadable"] and built.card("wiki/huge.md")["unreadable"]
    assert built.card("wiki/utf16.md")["title"] == "Wide"
