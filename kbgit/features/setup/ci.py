"""Writes the GitHub workflows: one on the code, and one on the memory branch."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from kbgit.base.code_files import locate
from kbgit.base.errors import KbError, UsageError
from kbgit.base.files import read_bytes, write_atomic
from kbgit.base.git import git_text
from kbgit.base.paths import bundled
from kbgit.features.sync.remote import find_remote, has_address, project_remotes
from kbgit.features.sync.team_remote import TeamRemote
from kbgit.store.remote import TRACKING
from kbgit.vault.outcome import Outcome
from kbgit.vault.publish import write
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import Change
from kbgit.wiki.snapshot import Snapshot

STALE_WORKFLOW = ".github/workflows/kb-stale.yml"
LINT_WORKFLOW = ".github/workflows/kb-lint.yml"

URL_VARIABLE = "KB_INSTALL_URL"
_MARK = b"# Written by `kb init --ci`."
_FROM_VARIABLE = "${{ vars." + URL_VARIABLE + " }}"
_INSTALL_URL = re.compile(rf'^ +{URL_VARIABLE}: ["\']?(.+?)["\']?\s*$', re.MULTILINE)
# The lines of the stale job that the manual tells users to edit or add.
_USERS_LINES = re.compile(rb"^ +(?:KB_FAIL_ON_STALE|KB_MEMORY_REMOTE): [^\r\n]*", re.MULTILINE)
_SCRIPT_INDENT = " " * 10
_EXAMPLE = "give what `pip install` takes, such as git+https://HOST/OWNER/kb"


@dataclass(frozen=True)
class Workflows:
    code_workflow: str  # left for the user to commit
    outcome: Outcome
    needs_variable: bool  # they have no URL of their own to install kb from


def write_workflows(ws: Workspace, install_url: str, dry_run: bool = False) -> Workflows:
    """Write both workflows. With no URL, they keep theirs or take a variable of the repository."""
    branch = ws.settings.text("branch")
    if ws.checkout is None:
        raise UsageError("workflows need a code repository", "run `kb init --ci` in a project")
    target = locate(ws.checkout.root, STALE_WORKFLOW)
    if not target:
        raise KbError(f"{STALE_WORKFLOW} is behind a symbolic link", "make .github a real folder")
    earlier = read_bytes(target) or b""
    _check_ours(STALE_WORKFLOW, earlier)
    if install_url:
        url = check_install_url(install_url)
    else:
        url = _url_in(earlier) or _url_in(ws.head().read(LINT_WORKFLOW) or b"") or _FROM_VARIABLE

    def plan(snapshot: Snapshot) -> Change:
        _check_ours(LINT_WORKFLOW, snapshot.read(LINT_WORKFLOW))
        edits = {LINT_WORKFLOW: _render("kb-lint.yml", url, branch)}
        return Change("init", "Lint changes to the memory branch", snapshot.commit, edits)

    outcome = write(ws, plan, dry_run)
    if not dry_run:
        workflow = _render("kb-stale.yml", url, branch, is_elsewhere=_is_elsewhere(ws))
        write_atomic(target, _with_users_lines(workflow, earlier), mode=0o644)
    return Workflows(STALE_WORKFLOW, outcome, needs_variable=url == _FROM_VARIABLE)


def has_workflows(ws: Workspace) -> bool:
    """Return True if the code or the memory branch has kb's workflow."""
    on_code = ws.code_root is not None and (ws.code_root / STALE_WORKFLOW).exists()
    return on_code or LINT_WORKFLOW in ws.head()


def workflow_problems(ws: Workspace) -> Iterator[tuple[str, str]]:
    """Yield what keeps either workflow from running, each with the step that corrects it."""
    write_again = "run `kb init --ci URL`"
    if ws.code_root and not (ws.code_root / STALE_WORKFLOW).exists():
        yield f"{STALE_WORKFLOW} is missing from the code", write_again
    elif ws.code_root and not git_text(
        ws.code_root, "ls-tree", "HEAD", STALE_WORKFLOW, check=False
    ):
        yield f"{STALE_WORKFLOW} is not committed", "commit it, and push the code"
    lint = ws.head().read(LINT_WORKFLOW)
    pushed = ws.store.snapshot(ws.store.ref(TRACKING + ws.settings.text("branch")))
    if lint is None:
        yield f"{LINT_WORKFLOW} is missing from the memory branch", write_again
    elif lint.startswith(_MARK) and b"--since" not in lint:
        yield f"{LINT_WORKFLOW} skips pushes, and fails on old errors", write_again
    elif LINT_WORKFLOW not in pushed:
        yield f"{LINT_WORKFLOW} is not on the remote's memory branch", "run `kb push`"


def check_install_url(url: str) -> str:
    """Return the URL in the form that pip takes. Refuse one that is unsafe to commit."""
    url = url.strip()
    if not url or url.startswith("-") or "${{" in url or not url.isprintable():
        raise UsageError(f"{url!r} is not a URL to install kb from", _EXAMPLE)
    url = re.sub(r"^(\w+@[\w.-]+):(?!//)", r"git+ssh://\1/", url)
    try:
        parts = urlsplit(url)
    except ValueError:
        raise UsageError(f"{url!r} is not a URL to install kb from", _EXAMPLE) from None
    if parts.password or (parts.username and "http" in parts.scheme):
        raise UsageError("the URL holds a credential, which would be committed", _EXAMPLE)
    is_archive = parts.path.endswith((".whl", ".tar.gz", ".zip"))
    if parts.scheme in ("http", "https", "ssh") and not is_archive:
        return f"git+{url}"
    return url


def _check_ours(path: str, data: bytes | None) -> None:
    if data and not data.startswith(_MARK):
        raise KbError(f"{path} exists, and kb did not write it", "rename it, then try again")


def _url_in(workflow: bytes) -> str:
    found = _INSTALL_URL.search(workflow.decode(errors="replace"))
    return found[1] if found else ""


def _with_users_lines(workflow: bytes, earlier: bytes) -> bytes:
    """Return the stale workflow with the settings that a user gave its earlier version."""
    lines = _USERS_LINES.findall(earlier)
    if not lines:
        return workflow
    return _USERS_LINES.sub(lambda _default: b"\n".join(lines), workflow)


def _is_elsewhere(ws: Workspace) -> bool:
    """Return True if the memory's remote is not the code's, which is where a job would look."""
    origin, _ = project_remotes(ws).get("origin", ("", ""))
    return find_remote(ws) is not None and not has_address(ws, TeamRemote(origin))


def _render(name: str, url: str, branch: str, *, is_elsewhere: bool = False) -> bytes:
    # The script is copied in, so that the workflow needs no action from another repository.
    script_name = name.removeprefix("kb-").replace(".yml", ".sh")
    script = Path(bundled("hooks", "github", script_name)).read_text("utf-8").splitlines()[2:]
    values = {
        "__INSTALL_URL__": json.dumps(url),
        "__BRANCH__": json.dumps(branch),
        "__IS_ELSEWHERE__": json.dumps(str(is_elsewhere).lower()),
        "__SCRIPT__": "\n".join(line and _SCRIPT_INDENT + line for line in script).lstrip(),
    }
    template = Path(bundled("hooks", "github", name)).read_text("utf-8")
    return re.sub("|".join(values), lambda match: values[match[0]], template).encode()
