"""Whether this machine's record of use is whole enough to call a page unused."""

from kbgit.base import local_files
from kbgit.base.files import modified, read_bytes
from kbgit.features.upkeep.fixes.idle import DAY
from kbgit.inject import usage
from kbgit.vault.workspace import Workspace


def is_recorded_since(ws: Workspace, since: float) -> bool:
    """Return True if a page that was in use since then would have left a trace on this machine."""
    log = ws.places.in_state(local_files.USAGE_LOG)
    older = read_bytes(log + ".1")
    # Once the log has been replaced, its start may be lost.
    if older is None and _was_made_here(ws):
        return True
    first = (older or read_bytes(log) or b"").partition(b"\t")[0].strip()
    latest = max((last for _, _, last in usage.totals(ws.places).values()), default=0)
    # A clone in which nobody has worked since knows no more than a new one.
    return first.isdigit() and float(first) <= since <= latest


def _was_made_here(ws: Workspace) -> bool:
    """Whether `kb init` ran here within a day of the vault's first commit."""
    joined = modified(ws.places.in_state(local_files.ENABLED)) / 1e9
    roots = ws.store.git("log", "--max-parents=0", "--format=%ct", "HEAD").stdout.split()
    return 0 < joined <= min(map(int, roots), default=0) + DAY
