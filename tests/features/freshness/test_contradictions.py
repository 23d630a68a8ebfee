import json
import shutil

import pytest

from kbgit.base.verdicts import contradiction
from tests.support import hooks
from tests.support.anchored import CODE, FILE, PAGE, anchor_page, commit_on, hook_state, report
from tests.support.vaults import commit_code, commit_files, git, page, write_files

MANIFEST = '{"version": "1", "bin": {"tool": "cli.py"}, "scripts": {"ship": "node up.js --all"}}\n'
CLI = 'parser.add_argument("--dry-run")\nkey = os.environ["SHOP_KEY"]\nrun(["git", "--amend"])\n'
FILES = {
    "package.json": MANIFEST,
    "Makefile": ".PHONY: deploy\ndeploy:\n\t./up.sh prod\n",
    "cli.py": CLI,
    "scripts/up.sh": "echo up\n",
    "ci.yml": "env:\n  NPM_TOKEN: x\n",
    FILE: CODE,
}
RENAMED_SCRIPT = {"package.json": MANIFEST.replace("ship", "release")}


@pytest.fixture(autouse=True)
def files(project, ws):
    commit_on(project, "2020-01-01", FILES)


def test_each_kind_of_name_is_reported_with_its_commit_and_replacement(project, ws):
    body = (
        "Run `npm run ship`, then `make deploy` or `tool --dry-run`, with `SHOP_KEY` set.\n\n"
        "```sh\n./scripts/up.sh\n```\n\nIt calls `Store.rotate()` and `unrelated()`."
    )
    anchor_page(ws, body=body)
    assert report(ws).names == ()
    git(project, "mv", "scripts/up.sh", "scripts/start.sh")
    changes = {
        **RENAMED_SCRIPT,
        "Makefile": ".PHONY: deploy\npublish:\n\t./up.sh prod\n",
        "cli.py": CLI.replace("dry-run", "check").replace("SHOP_", "STORE_"),
        FILE: CODE.replace("rotate", "turn").partition("def unrelated")[0] + "# was rotate\n",
        "CHANGES.md": "Renamed ship, rotate and SHOP_KEY.\n",
    }
    commit_code(project, changes)
    commit = git(project, "rev-parse", "HEAD")
    commit_code(project, {"cli.py": changes["cli.py"] + "more = 1\n"})
    names = report(ws).names
    assert {gone.name: gone.replacement for gone in names} == {
        "ship": "release",
        "deploy": "publish",
        "--dry-run": "--check",
        "SHOP_KEY": "STORE_KEY",
        "scripts/up.sh": "scripts/start.sh",
        "Store.rotate": "Store.turn",
        "unrelated": "",
    }
    assert {gone.commit.id for gone in names} == {commit}


def test_an_existing_script_can_be_the_replacement(project, ws):
    commit_on(project, "2020-01-02", {"package.json": '{"scripts": {"a": "old", "a:b": "new"}}'})
    anchor_page(ws, body="Run `bun a:b`.")
    commit_code(project, {"package.json": '{"scripts": {"a": "new"}}'})
    assert [gone.replacement for gone in report(ws).names] == ["a"]


def test_what_is_no_contradiction(project, ws):
    body = (
        "`unrelated()` has moved. `up.sh` has too. `git commit --amend`, `rsync --dry-run` and"
        " `NPM_TOKEN` are others'. `ci.yml` is now ignored. `never_there()` never was.\n\n"
        "Use `npm run release` instead of `npm run ship`. `SHOP_KEY` was removed.\n\n"
        "## Rejected\n`make deploy`"
    )
    anchor_page(ws, body=body)
    git(project, "mv", "scripts", "tools")
    git(project, "rm", "-q", "ci.yml", "Makefile")
    kept, _, moved = CODE.partition("def unrelated")
    changes = {FILE: kept, "b.py": f"def unrelated{moved}", "cli.py": "", ".gitignore": "ci.yml\n"}
    commit_code(project, {**changes, **RENAMED_SCRIPT})
    assert report(ws).names == ()


SETTINGS = {
    "run.sh": "vault run --project shop --stage ci -- ./up\nrsync --port 22\nLEVEL=debug ./up\n",
    "limits.py": 'RETRIES: int = 3\nWAIT = 30\nbucket = "old-photos"\nlint("scripts/up.sh")\n',
    "deploy.yml": "region: north\nimage: latest\nversion: 1.2.0\ncache: redis\n",
    "modes.go": 'package a\n\nconst Eager Mode = "auto-save"\n',
    "test_limits.py": 'user = "someone"\n',
}


def test_a_value_that_gave_way_to_another_is_reported(project, ws):
    commit_on(project, "2020-01-02", SETTINGS)
    body = (
        "Run `vault run --project shop --stage ci` or `LEVEL=debug ./up`. It has `RETRIES = 3` and"
        " `WAIT = 30`, writes to `old-photos`, and runs in `north` with `auto-save`."
    )
    anchor_page(ws, body=body)
    assert report(ws).names == ()
    swaps = {"shop": "store", "debug": "info", "= 3\n": "= 30\n", "old-": "new-", "north": "west"}
    commit_code(project, _swapped(swaps) | {"other.py": 'shop = "shop"\n', "modes.go": ""})
    assert {gone.name: gone.replacement for gone in report(ws).names} == {
        "--project shop": "--project store",
        "LEVEL=debug": "LEVEL=info",
        "RETRIES = 3": "RETRIES = 30",
        "old-photos": "new-photos",
        "north": "west",
        "auto-save": "",
    }
    line = "the value `--project shop` in run.sh was changed to `--project store` by commit"
    assert line in contradiction(hook_state(ws))


LINGERING = {
    "store.py": 'BRANCH = "team/reports"\nkey = env["SHOP_KEY"]\n\ndef load_all():\n    pass\n',
    "help.py": 'say("It is kept on team/reports")\nsay("call load_all with SHOP_KEY set")\n',
    "tests/test_store.py": 'assert branch() == "team/reports"\n',
}
QUOTES_LINGERING = "With `SHOP_KEY`, `load_all()` reads `team/reports`."


def test_a_name_that_lingers_only_in_messages_has_gone(project, ws):
    commit_on(project, "2020-01-02", {**LINGERING, "cli.py": ""})
    anchor_page(ws, body=QUOTES_LINGERING)
    assert report(ws).names == ()
    renamed = LINGERING["store.py"].replace("reports", "v2").replace("load_", "read_")
    commit_code(project, {"store.py": renamed.replace("SHOP", "STORE")})
    assert {gone.name: gone.replacement for gone in report(ws).names} == {
        "SHOP_KEY": "STORE_KEY",
        "load_all": "read_all",
        "team/reports": "team/v2",
    }


def test_a_name_that_a_string_still_uses_has_not_gone(project, ws):
    commit_on(project, "2020-01-02", {**LINGERING, "cli.py": ""})
    anchor_page(ws, body=QUOTES_LINGERING)
    uses = 'run("git fetch origin team/reports")\nsay(f"there are {load_all()} of them")\n'
    commit_code(project, {"store.py": uses, "up.sh": 'echo "the key is $SHOP_KEY"\n'})
    assert report(ws).names == ()


def test_a_value_that_was_corrected_in_a_rewritten_line(project, ws):
    commit_on(project, "2020-01-02", {"dirs.py": 'place = a if b else ".tool/plugins"\n'})
    anchor_page(ws, body="Plugins go in `.tool/plugins/`.")
    commit_code(project, {"dirs.py": 'places = {"b": ".tools/plugins", "c": ".other/add-ons"}\n'})
    assert [gone.replacement for gone in report(ws).names] == [".tools/plugins"]


def test_a_flag_that_only_a_test_still_names_has_gone(project, ws):
    anchor_page(ws, body="Try `tool --dry-run` first.")
    check = 'assert "--dry-run" not in usage()\n'
    commit_code(project, {"cli.py": CLI.partition("\n")[2], "tests/test_cli.py": check})
    assert [gone.name for gone in report(ws).names] == ["--dry-run"]


def test_the_test_that_a_command_runs_is_a_name(project, ws):
    commit_on(project, "2020-01-02", {"tests/test_a.py": "def test_refund():\n    pass\n"})
    anchor_page(ws, body="Check it with `pytest -k test_refund`.")
    commit_code(project, {"tests/test_a.py": "x = 1\n"})
    assert [gone.name for gone in report(ws).names] == ["test_refund"]


def test_a_name_that_the_page_calls_wrong_or_replaced_may_go(project, ws):
    commit_on(project, "2020-01-02", {"modes.py": 'MODE = "read-all"\n'})
    body = "A mode such as `read-all` fails.\n\n`read-all` is not a valid mode."
    anchor_page(ws, body=f"{body} Run `npm run release` in place of `npm run ship`.")
    commit_code(project, {"modes.py": 'MODE = "read-only"\n', **RENAMED_SCRIPT})
    assert report(ws).names == ()


def test_a_symbol_that_is_given_with_its_module_or_package(project, ws):
    usage, login = "type Usage struct {}\n", "def login():\n    return 1\n"
    files = {"billing/types.go": f"package billing\n{usage}", "auth/__init__.py": login}
    commit_on(project, "2020-01-02", files)
    body = "`tokens.unrelated()` and `auth.login` fill `billing.Usage`, by `tokens.py`."
    anchor_page(ws, body=body)
    moved = {
        FILE: CODE.replace("unrelated", "other"),
        "billing/types.go": "package billing\n",
        "agent/types.go": f"package agent\n{usage}",
        "auth/__init__.py": "from .views import login\n",
        "auth/views.py": login,
    }
    commit_code(project, moved)
    assert {gone.name: gone.replacement for gone in report(ws).names} == {
        "tokens.unrelated": "tokens.other",
        "billing.Usage": "",
    }


@pytest.mark.parametrize("script", ["a_migrate.py", "z_migrate.py"])
def test_of_two_heirs_the_one_in_wider_use_is_the_replacement(project, ws, script):
    old, new = 'BRANCH = "team/reports"\n', 'BRANCH = "team/v2"\n'
    commit_on(project, "2020-01-02", {"paths.py": old, script: old})
    anchor_page(ws, body="Reports are on `team/reports`.")
    changes = {"paths.py": new, "sync.py": new, script: old.replace("reports", "archive")}
    commit_code(project, changes)
    assert [gone.replacement for gone in report(ws).names] == ["team/v2"]


def test_one_change_is_told_once(project, ws):
    commit_on(project, "2020-01-02", SETTINGS)
    anchor_page(ws, body="The `ship` script is for `shop`. Run `vault run --project shop`.")
    commit_code(project, _swapped({"shop": "store"}) | RENAMED_SCRIPT)
    assert [gone.name for gone in report(ws).names] == ["ship", "--project shop"]
    assert contradiction(hook_state(ws)) == report(ws).describe()


def test_what_is_no_lost_value(project, ws):
    commit_on(project, "2020-01-02", SETTINGS)
    body = (
        "Never deploy `latest`. It failed with `--stage ci`. `ssh --port 22` is another program."
        " The bug came in `1.2.0`, with `redis`, for `someone`. Run `scripts/up.sh`."
    )
    anchor_page(ws, body=body)
    swaps = {"latest": "stable", "ci": "qa", "22": "23", "1.2.0": "1.3.0", "someone": "anyone"}
    commit_code(project, _swapped(swaps | {"cache: redis\n": "", "up.sh": "down.sh"}))
    assert report(ws).names == ()


def _swapped(swaps):
    files = dict(SETTINGS)
    for old, new in swaps.items():
        files = {path: text.replace(old, new) for path, text in files.items()}
    return files


def test_a_page_may_say_of_a_list_of_names_that_they_have_gone(project, ws):
    body = "The `Store` class, `unrelated()` and their tests no longer exist. Run `make deploy`."
    anchor_page(ws, body=body)
    commit_code(project, {FILE: "", "Makefile": ""})
    assert [gone.name for gone in report(ws).names] == ["deploy"]


def test_a_name_that_went_before_the_page_was_written_does_not_count(project, ws):
    commit_on(project, "2020-02-01", RENAMED_SCRIPT)
    anchor_page(ws, body="Run `npm run ship`.")
    assert report(ws).state == "unanchored"


def test_a_name_counts_if_the_session_had_not_yet_pulled_its_removal(project, ws):
    note = "sessions/2020-03-01/deploy.md"
    worked_on = git(project, "rev-parse", "HEAD")
    commit_on(project, "2020-02-01", RENAMED_SCRIPT)
    commit_files(ws, {note: page("Deploy", created="2020-03-01T00:00:00Z", code_commit=worked_on)})
    anchor_page(ws, body="Run `npm run ship`.", sources=[note])
    assert report(ws).state == "contradicted"


def test_a_squash_of_the_sessions_own_work_does_not_contradict_its_page(project, ws):
    git(project, "switch", "-qc", "work")
    commit_on(project, "2020-01-02", RENAMED_SCRIPT)
    git(project, "rm", "-q", "scripts/up.sh")
    worked_on = commit_on(project, "2020-01-03", {})
    note = page("Note", "Text.", code_commit=worked_on, created="2020-01-04T00:00:00Z")
    commit_files(ws, {"sessions/note.md": note})
    body = "We did away with `scripts/up.sh` and `npm run ship`, and kept `make deploy`."
    anchor_page(ws, body=body, sources=["sessions/note.md"])
    assert report(ws).names == ()
    git(project, "switch", "-q", "main")
    git(project, "merge", "-q", "--squash", "work")
    commit_code(project, {"Makefile": "all:\n\ttrue\n"})
    assert [gone.name for gone in report(ws).names] == ["deploy"]


def test_a_removal_is_remembered_only_while_its_commit_is_in_the_history(project, ws):
    anchor_page(ws, body="Run `npm run ship`.")
    commit_code(project, RENAMED_SCRIPT)
    first = report(ws).names
    commit_code(project, {"cli.py": ""})
    assert report(ws).names == first
    git(project, "reset", "-q", "--hard", "HEAD~2")
    commit_code(project, {"package.json": MANIFEST.replace("ship", "send")})
    assert [gone.replacement for gone in report(ws).names] == ["send"]


def test_a_hook_sees_a_script_go_and_come_back(project, ws, kb):
    kb("remember", "Deploy with `npm run ship`.", "--title", "Tokens")
    write_files(project, {"package.json": MANIFEST.replace('"1"', '"2"')})
    assert hook_state(ws) == "unanchored"
    write_files(project, RENAMED_SCRIPT)
    assert contradiction(hook_state(ws)) == "the script `ship` is no longer in package.json"
    assert "`release` by uncommitted changes" in report(ws).describe()
    assert "`release`" in contradiction(hook_state(ws))
    write_files(project, {"package.json": MANIFEST})
    assert hook_state(ws) == report(ws).state == "unanchored"


def test_every_door_gives_the_line_and_not_the_page(project, ws, kb):
    text = "Always deploy the shop with `npm run ship`, as package.json has it, on Tuesdays."
    kb("remember", text, "--title", "Tokens", "--pin", "--error", "no upload")
    commit_code(project, RENAMED_SCRIPT)
    commit = git(project, "rev-parse", "HEAD")
    line = f"the script `ship` in package.json was renamed to `release` by commit {commit[:7]}"
    for command in (
        ("stale",),
        ("stale", "--since", "HEAD~1", "--format", "github"),
        ("lint",),
        ("context",),
        ("search", "deploy the shop"),
        ("ask", "How do we deploy the shop?"),
        ("why", "package.json"),
        ("pack", "show", "project"),
    ):
        out = kb(*command).out
        assert line in out and "Tuesdays" not in out, (command, out)
    for out in (
        hooks.start(session_id="a"),
        hooks.read("package.json", session_id="b"),
        hooks.ran("./go", "Error: no upload", 1, session_id="c"),
    ):
        assert line in out and "Tuesdays" not in out, out
    assert line in kb("show", PAGE).out
    shutil.rmtree(ws.places.cache)
    listed = kb("stale", "--json")
    (found,) = json.loads(listed.out)["pages"]
    assert (listed.code, found["state"]) == (1, "contradicted")
    assert found["names"][0]["commit"]["id"] == commit

    kb("remember", "Ask first.", "--title", "Tokens")
    assert hook_state(ws) == "contradicted"
    kb("verify", PAGE)
    assert hook_state(ws) == report(ws).state == "unanchored"


@pytest.mark.parametrize(
    ("command", "path", "stays", "goes"),
    [
        (
            "npm run prettier",
            "package.json",
            '{\n"dependencies": {"prettier": "^3"},\n"scripts": {\n%s"a": "b"}}\n',
            '"prettier": "prettier -w .",\n',
        ),
        ("mise run lint", "mise.toml", '[tools]\ngolangci-lint = "2"\n%s', "[tasks.lint]\n"),
        ("task db", "Taskfile.yml", "vars:\n  db: x\ntasks:\n  a: b\n%s", "  db: ./up\n"),
        ("just up", "justfile", "# up and away\nsetup:\n  a\n%s", "up host:\n  b\n"),
        ("make lint", "Makefile", ".PHONY: lint\n%s", "fmt lint:\n\tb\n"),
    ],
)
def test_a_removed_script_whose_spelling_stays_in_its_file(project, ws, command, path, stays, goes):
    commit_on(project, "2020-01-02", {path: stays % goes})
    anchor_page(ws, body=f"Run `{command}`.", updated="2020-01-03T00:00:00Z")
    assert report(ws).names == ()
    commit_on(project, "2020-01-04", {path: stays % ""})
    assert hook_state(ws) == report(ws).state == hook_state(ws) == "contradicted"
