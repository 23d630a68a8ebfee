"""Lists packs, and reads and compares any of their versions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from kbgit.base.errors import NotFound
from kbgit.base.tokens import count_tokens
from kbgit.base.verdicts import label
from kbgit.base.wrapper import PACK, UNTRUSTED, one_line, wrap
from kbgit.features.freshness.states import page_states
from kbgit.features.packs import locating as shelf
from kbgit.features.packs.entries import Entry, entry_of
from kbgit.features.packs.rendering import render_block, render_full
from kbgit.features.packs.scope import KINDS, Scope, task_types
from kbgit.features.packs.versions import Version, latest_versions, next_version, read_version
from kbgit.privacy.screen import screened_mixture
from kbgit.privacy.snapshots import screened_comparison
from kbgit.store.history import walk
from kbgit.vault.publish import begin
from kbgit.vault.workspace import Workspace
from kbgit.wiki.change import PageChange, summarize
from kbgit.wiki.compare import PageDiff
from kbgit.wiki.snapshot import Snapshot, memory_snapshot


@dataclass(frozen=True)
class PackInfo:
    name: str
    kind: str
    version: str  # "" if it has not been built
    summary: str
    items: int
    source: str


@dataclass(frozen=True)
class Pack:
    name: str
    kind: str
    version: str
    tier: str
    text: str
    tokens: int
    pages: tuple[str, ...]

    def to_context_string(self) -> str:
        return wrap(self.text, self.tier)


@dataclass(frozen=True)
class PackDiff:
    name: str
    old: str
    new: str
    summary: str
    pages: tuple[PageDiff, ...]


def list_packs(ws: Workspace) -> list[PackInfo]:
    personal = latest_versions(ws.personal.head()) if ws.personal else {}
    built = {**personal, **latest_versions(ws.head()), **latest_versions(shelf.digest_files())}
    unbuilt = [PackInfo(kind, kind, "", "", 0, "") for kind in KINDS if kind not in built]
    return [*map(_info, built.values()), *unbuilt]


def list_versions(ws: Workspace, name: str) -> list[PackInfo]:
    """Newest first."""
    return [_info(version) for version, _ in _history(shelf.home_of(ws, name), name)]


def show_pack(ws: Workspace, name: str, *, full: bool = False, task: str = "") -> Pack:
    """NAME as its pages read now, or NAME@VERSION as they read then."""
    name, _, number = name.partition("@")
    home, types = shelf.home_of(ws, name), task_types(task)
    scope, shown_as, entries = pack_entries(home, name, number)
    entries = _labelled(home, scope, [e for e in entries if not types or e.type in types])
    purpose = one_line(scope.purpose, 120) + (f", for the task: {task}" if task else "")
    heading = f"# {name} {shown_as}\n{purpose}."
    if full:
        where = " in each project" if scope.kind == shelf.DIGEST else ""
        text, shown = render_full(heading, entries, f"`kb search`{where} finds them.")
    else:
        asked = one_line(f"{name}@{number}" if number else name, 60) + (task and f" --task {task}")
        text, shown = render_block(heading, entries, f"`kb pack show {asked} --full` has more.")
    text = screened_mixture(text)  # A page that came with a pull has passed no gate.
    tier = UNTRUSTED if any("/sessions/" in entry.path for entry in shown) else PACK
    paths = tuple(entry.path for entry in shown)
    return Pack(name, scope.kind, shown_as, tier, text, count_tokens(wrap(text, tier)), paths)


def diff_pack(ws: Workspace, name: str, old: str = "", new: str = "") -> PackDiff:
    """By default what the latest version changed; with only `old`, everything since."""
    home = shelf.home_of(ws, name)
    if not old:
        numbers = [version.number for version, _ in _history(home, name)]
        new, old = (*numbers, "", "")[:2]
    before = pack_entries(home, name, old)[2] if old else []
    _, new, after = pack_entries(home, name, new)
    types = {entry.path: entry.type for entry in (*before, *after)}
    pages = [
        replace(p, type=types[p.path])
        for p in screened_comparison(_as_files(before), _as_files(after), types)
    ]
    summary = summarize(PageChange(page.path, page.kind, page.type) for page in pages)
    return PackDiff(name, old, new, summary, tuple(pages))


def pack_entries(home: Workspace, name: str, number: str = "") -> tuple[Scope, str, list[Entry]]:
    """The pack's scope, what to call this version, and its entries."""
    if number:
        for version, commit in _history(home, name):
            if version.number == number.removeprefix("v"):
                return version.scope, version.number, _entries_then(home, version, commit)
        raise NotFound(f"{name} has no version {number}", f"`kb pack list {name}` shows them")
    if name == shelf.DIGEST:
        files, scope, entries = shelf.digest_files(), Scope(name), shelf.this_week().entries
    else:
        files = pages_now(home)
        scope = shelf.scope_of(files, name)
        entries = shelf.entries_now(home, files, name, scope)
    last = latest_versions(files).get(name)
    if last is None:
        return scope, "(not built yet)", entries
    is_built = next_version(name, scope, entries, last) is last
    return scope, last.number + ("" if is_built else " with later changes"), entries


def pages_now(ws: Workspace) -> Snapshot:
    """Return what is committed, with the hand edits that would be: a correction counts at once."""
    return begin(ws, dry_run=True)


def _info(version: Version) -> PackInfo:
    scope = version.scope
    return PackInfo(
        version.name, scope.kind, version.number, version.summary, len(version.items), scope.source
    )


def _history(home: Workspace, name: str) -> Iterator[tuple[Version, str]]:
    if name == shelf.DIGEST:
        files = shelf.digest_files()
        found = filter(None, (read_version(path, files.read(path)) for path in files.paths))
        yield from ((version, "") for version in sorted(found, key=lambda v: v.order, reverse=True))
        return
    selection = ("--full-history", "--no-merges", "--topo-order", "HEAD", "--", f"packs/{name}/")
    for revision in walk(home.store, *selection):
        for file in revision.files:
            is_new = file.blob and file.path.endswith(".json")
            if is_new and (version := read_version(file.path, home.store.read_blob(file.blob))):
                yield version, revision.id


def _entries_then(home: Workspace, version: Version, commit: str) -> list[Entry]:
    if not commit:
        return shelf.this_week(version).entries
    then = home.store.snapshot(commit)
    return [
        replace(entry_of(then.page(path)), section=section)
        for path, (section, _, _) in version.items.items()
        if path in then
    ]


def _labelled(home: Workspace, scope: Scope, entries: list[Entry]) -> list[Entry]:
    """Each entry with what has become of its page, and of the code that it describes."""
    if scope.kind != shelf.DIGEST:
        labels = doubts_about(home, {entry.path: entry.digest for entry in entries})
    else:
        labels = {}
        for project, vault in shelf.this_week().vaults.items():
            own = [
                e.path.partition("/")[2] for e in entries if e.path.startswith(f"{project}/wiki/")
            ]
            found = doubts_about(vault, dict.fromkeys(own, ""))
            labels |= {f"{project}/{path}": text for path, text in found.items()}
    return [replace(entry, label=labels.get(entry.path, "")) for entry in entries]


def doubts_about(ws: Workspace, digests: dict[str, str]) -> dict[str, str]:
    """For each page, what makes it doubtful. A digest, if given, is of the text being shown."""
    head = pages_now(ws)
    pages = [head.page(path) for path in digests if path in head]
    states = page_states(ws, pages)
    labels = dict.fromkeys(digests, "removed since")
    for page in pages:
        is_same = digests[page.path] in ("", entry_of(page).digest)
        fate = page.status if not page.is_current else "" if is_same else "changed since"
        doubts = (fate, "disputed" * page.flag("disputed"), label(states[page.path]))
        labels[page.path] = "; ".join(filter(None, doubts))
    return labels


def _as_files(entries: list[Entry]) -> Snapshot:
    return memory_snapshot({e.path: f"{e.title}\n{e.text}\n".encode() for e in entries})
