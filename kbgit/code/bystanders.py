"""Tells the commits that changed a symbol from those that changed only the rest of its file."""

from collections.abc import Iterable
from functools import partial

from kbgit.code.history import Touch
from kbgit.code.repository import Repository
from kbgit.code.versions import Versions
from kbgit.wiki.refs import ABSENT, Ref


def without_bystanders(
    repository: Repository, versions: Versions, ref: Ref, place: Ref, touches: Iterable[Touch]
) -> list[Touch]:
    """Return the touches that changed the code which was at `ref`, and is now at `place`."""
    if not ref.symbol:
        return list(touches)

    def code_in(path: str, blob: str) -> str:
        for symbol in dict.fromkeys((ref.symbol, place.symbol)) if blob else ():
            if found := versions.in_blob(Ref(path, symbol), blob, partial(repository.read, blob)):
                return found.code
        return ABSENT

    def changes_it(touch: Touch) -> bool:
        # A merge that only brings the change in did not make it.
        before = (code_in(touch.path, blob) for blob in (touch.old, *touch.merged))
        return code_in(touch.path, touch.new) not in before

    return list(filter(changes_it, touches))
