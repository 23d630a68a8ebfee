import pytest

from kbgit.features.freshness.new_names import can_use_new_names, use_new_names
from kbgit.wiki.quoted_names import respelled
from tests.support.anchored import PAGE, anchor_page, report, state
from tests.support.vaults import commit_code, git

MANIFEST = '{"scripts": {"ship": "node up.js", "tidy": "rm -r out"}}\n'


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ("To ship, `npm run ship`.", "ship", "go", "To ship, `npm run go`."),
        ("`npm run ship && npm run ship:docs`", "ship", "go", "`npm run go && npm run ship:docs`"),
        ("`ship` runs `node ship.js`", "ship", "go", "`go` runs `node ship.js`"),
        ("`git commit -m ship`", "ship", "go", "`git commit -m ship`"),
        ("```sh\nmake ship\n```", "ship", "go", "```sh\nmake go\n```"),
        ("```py\nship\n```", "ship", "go", "```py\nship\n```"),
        ("`up --dry --dry-run`", "--dry", "--plan", "`up --plan --dry-run`"),
        ("`Store.get()`, `StoreKey`", "Store", "Keys", "`Keys.get()`, `StoreKey`"),
        ("`./bin/up.sh`, `old/bin/up.sh`", "bin/up.sh", "up.sh", "`./up.sh`, `old/bin/up.sh`"),
        ("`DB_URL=x make`", "DB_URL", "PG_URL", "`PG_URL=x make`"),
        ("`retries = 3`", "retries = 3", "retries = 5", "`retries = 5`"),
    ],
)
def test_only_the_quoted_name_is_respelled(text, old, new, expected):
    assert respelled(text, old, new) == expected


def test_the_whole_page_follows_but_its_history(project, ws):
    commit_code(project, {"package.json": MANIFEST})
    body = "Run `npm run {}`.\n\n## History\n\nIt began as `npm run ship`.\n"
    meta = {"summary": "Use `npm run ship`", "commands": ["npm run ship"]}
    anchor_page(ws, "package.json#scripts.ship", body=body.format("ship"), **meta)
    commit_code(project, {"package.json": MANIFEST.replace("ship", "release")})
    use_new_names(ws, report(ws))
    page = ws.head().page(PAGE)
    assert page.body.strip() == body.format("release").strip()
    assert (page.summary, page.commands) == ("Use `npm run release`", ("npm run release",))
    assert (page.refs, state(ws)) == (("package.json#scripts.release",), "fresh")


def test_a_moved_file_and_a_renamed_function(project, ws):
    code = "def rotate_keys(keys):\n    return keys[1:] + keys[:1]\n"
    commit_code(project, {"tools/up.sh": "echo up\n", "keys.py": code})
    anchor_page(ws, body="`tools/up.sh` calls `rotate_keys()`.")
    git(project, "mv", "tools", "bin")
    commit_code(project, {"keys.py": code.replace("rotate_keys", "turn_keys")})
    assert can_use_new_names(ws, report(ws))
    use_new_names(ws, report(ws))
    assert ws.head().page(PAGE).body.strip() == "`bin/up.sh` calls `turn_keys()`."


def test_it_is_not_offered_if_one_name_has_no_heir(project, ws):
    commit_code(project, {"package.json": MANIFEST})
    anchor_page(ws, body="Run `npm run tidy`, then `npm run ship`.")
    commit_code(project, {"package.json": '{"scripts": {"release": "node up.js"}}\n'})
    assert len(report(ws).names) == 2 and not can_use_new_names(ws, report(ws))
