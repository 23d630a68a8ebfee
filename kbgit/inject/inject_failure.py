"""What an agent is given when a command fails: a page, or a remedy that worked before."""

from kbgit.base.command_errors import signature
from kbgit.base.wrapper import one_line
from kbgit.inject import usage
from kbgit.inject.command_runs import Run
from kbgit.inject.inject_pages import add_brief_pages
from kbgit.inject.inject_text import Injection
from kbgit.inject.memory import Memory
from kbgit.inject.recall_vault import OpenVault, read_pages
from kbgit.inject.remedies import PROJECT_ROOT
from kbgit.inject.session import Session
from kbgit.rank import store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.inject.remedies import Remedy
    from kbgit.rank.card import Recalled

_MOST_PAGES = 2
_MOST_REMEDIES = 2
_HEADING = "From memory, on this error:"
_REMEDY_HEADING = "From memory: after the same error on this machine, this worked before."


def for_failure(memory: Memory, session: Session, run: Run) -> Injection:
    """Return the pages that list the error, or else remedies and the page that speaks of it."""
    out = Injection()
    pages = listed = _pages_that_list_its_error(memory, run)[:_MOST_PAGES]
    if not listed and run.main_error:
        from kbgit.inject.recall_errors import by_text

        pages = by_text(memory.places, memory.personal, run)
    # The brief may have given the page long ago, but this is the moment at which it is needed.
    news = [page for page in pages if session.is_first("error", page["vault"], page["path"])]
    session.mark_seen([*news])
    why = "lists this error" if listed else "matches the command and its error"
    add_brief_pages(out, memory, _HEADING, news, why)
    if not listed:
        _add_remedies(out, memory, session, run)
    return out


def _pages_that_list_its_error(memory: Memory, run: Run) -> "list[Recalled]":
    """Return the current pages with the run's error in `errors`, the longest such text first.

    A page that has been superseded gives way to the one that replaces it.
    """

    def choose(opened: "list[OpenVault]") -> "list[Recalled]":
        found: dict[tuple[str, str], Recalled] = {}
        for vault in opened:
            errors = filter(run.states, store.trigger_values(vault.db, "errors"))
            for error in sorted(errors, key=len, reverse=True):
                for card in store.keyed_cards(vault.db, store.TRIGGER_KINDS["errors"], error):
                    for current in vault.current_versions(card):
                        found.setdefault((vault.label, current["path"]), vault.opening(current))
        return list(found.values())

    return read_pages(memory.places, memory.personal, choose)


def _add_remedies(out: Injection, memory: Memory, session: Session, run: Run) -> None:
    # One that became a page is that page's to give, and goes when a person retires the page.
    remedies = [remedy for remedy in run.remedies(memory.places) if not remedy["page"]]
    if not remedies or not session.is_first("remedy", signature(remedies[0]["errors"][0])):
        return
    root = memory.checkout.root if memory.checkout else memory.cwd
    lines = list(dict.fromkeys(map(_line, remedies)))[:_MOST_REMEDIES]
    out.add("\n".join([_REMEDY_HEADING, *lines]).replace(PROJECT_ROOT, root))
    usage.record(memory.places, usage.REMEDY, [""], session.id, "failure")


def _line(remedy: "Remedy") -> str:
    """Return the commands alone. An error's own text is never passed on as advice."""
    commands = [f"`{one_line(command, 300)}`" for command in (*remedy["steps"], remedy["worked"])]
    if remedy["worked"] == remedy["failed"]:
        return f"- {', then '.join(commands)} again"
    return f"- {', then '.join(commands)}, in place of `{one_line(remedy['failed'], 120)}`"
