"""The tools that agents call. Each opens the vault afresh, so an idle server holds nothing.

The heavy operations are imported on first use, because a client waits for the server to start.
"""

from typing import Annotated, Any

from pydantic import Field

from kbgit.base.errors import NeedsApproval
from kbgit.base.wrapper import one_line, wrap
from kbgit.features.query import search, show
from kbgit.features.query.map import map_vault
from kbgit.vault.outcome import Outcome
from kbgit.vault.workspace import Workspace, open_workspace

PageName = Annotated[str, Field(description="A page's path, file name, title or alias")]
Names = list[str] | None

READERS = ("search", "show", "map", "why", "history", "pack")
WRITERS = ("remember", "submit", "flag")


class Tools:
    """Each method's docstring is what the agent is told about the tool."""

    def __init__(self, vault_path: str | None) -> None:
        self._vault_path = vault_path

    @property
    def _ws(self) -> Workspace:
        return open_workspace(self._vault_path)

    def search(
        self,
        query: Annotated[str, Field(description="Words, identifiers or a whole question")],
        limit: Annotated[int, Field(ge=1, le=50)] = 5,
        type: Annotated[str, Field(description="Only this page type, such as decision")] = "",
        tag: str = "",
    ) -> str:
        """Search the project's memory of decisions, rules, fixes and how things work.

        Use it before you choose an approach or debug something that may have come up before.
        A result marked stale describes code that has changed since: check it before you rely on it.
        """
        types, tags = [type] if type else [], [tag] if tag else []
        return search.search(
            self._ws, query, limit=limit, types=types, tags=tags
        ).to_context_string()

    def show(
        self,
        page: Annotated[str, Field(description="PAGE, PAGE#SECTION or PAGE@REVISION")],
        depth: Annotated[int, Field(ge=0, le=3, description="Also follow links this far")] = 0,
    ) -> str:
        """Read one page of memory, with its state, links and backlinks."""
        return show.show(self._ws, page, depth=depth).to_context_string()

    def map(
        self, query: str = "", budget: Annotated[int, Field(description="Tokens")] = 1500
    ) -> str:
        """List memory's topics, pages and sections, all of them or those around a query."""
        return map_vault(self._ws, query, budget=budget).to_context_string()

    def why(
        self, path: Annotated[str, Field(description="PATH or PATH#SYMBOL in the project")]
    ) -> str:
        """List what memory knows about a file, folder or symbol. Use it before you change one."""
        from kbgit.features.query.why import why

        return why(self._ws, path).to_context_string()

    def history(self, page: str = "", limit: Annotated[int, Field(ge=1, le=100)] = 10) -> str:
        """List the latest changes to one page, or to all of memory."""
        from kbgit.features.history.log import log

        lines = (
            one_line(f"{c.id[:7]} {c.date[:10]} {c.op} {c.summary} {' '.join(c.pages)}", 300)
            for c in log(self._ws, page or None, limit=limit).commits
        )
        return wrap("\n".join(lines))

    def pack(
        self,
        name: Annotated[str, Field(description="project, onboard, or another pack")] = "project",
        task: Annotated[str, Field(description="refactor, debug or onboard")] = "",
        full: Annotated[bool, Field(description="Up to 5,000 tokens instead of 500")] = False,
    ) -> str:
        """Get a ready-made selection of memory for a kind of task."""
        from kbgit.features.packs.reading import show_pack

        if name.partition("@")[0] == "digest":
            raise NeedsApproval("the digest holds other projects' memory")
        return show_pack(self._ws, name, full=full, task=task).to_context_string()

    def remember(
        self,
        text: Annotated[str, Field(description="The fact and its reason, as markdown")],
        title: str = "",
        type: Annotated[
            str, Field(description="decision, pattern, anti-pattern, learning...")
        ] = "",
        tags: Names = None,
        refs: Annotated[Names, Field(description="The code it describes: PATH[#SYMBOL]")] = None,
        applies_to: Annotated[Names, Field(description="Where it holds: .gitignore globs")] = None,
        commands: Annotated[Names, Field(description="First words of commands it is on")] = None,
        errors: Annotated[Names, Field(description="Exact text of errors it solves")] = None,
    ) -> str:
        """Save a lasting fact for later sessions. Search first, to avoid a duplicate.

        Leave out what the code or its history already shows, and what matters only today.
        """
        from kbgit.features.edit.remember import remember

        done = remember(
            self._ws,
            text,
            title=title,
            type=type,
            tags=tags or (),
            refs=refs or (),
            applies_to=applies_to or (),
            commands=commands or (),
            errors=errors or (),
            by_agent=True,
        )
        return "\n".join((_told(done.outcome), *done.warnings))

    def submit(
        self,
        reason: Annotated[str, Field(description="Why, in one line")],
        pages: Annotated[
            list[dict[str, Any]],
            Field(
                description="Each has `title` (new) or `page` (existing), and `text` (the whole "
                "body) or `facts` ([{text, evidence: [ids in the source note]}]); optionally "
                "type, summary, tags, aliases, refs, applies_to, commands, errors and supersedes"
            ),
        ],
        source: Annotated[str, Field(description="The note that the facts cite")] = "",
    ) -> str:
        """Add, correct or supersede pages in one change. Rewrites wait for a person's review."""
        from kbgit.features.edit.submit import submit

        done = submit(self._ws, {"reason": reason, "pages": pages, "source": source})
        dropped = f"\nFacts dropped for lack of evidence: {done.dropped}" if done.dropped else ""
        return _told(done.outcome) + dropped

    def flag(
        self, page: PageName, reason: Annotated[str, Field(description="What is wrong")]
    ) -> str:
        """Report that a page is wrong. It is labelled as disputed until a person has looked."""
        from kbgit.features.edit.submit import flag

        return _told(flag(self._ws, page, reason))


def _told(outcome: Outcome) -> str:
    pages = ", ".join(outcome.pages)
    if outcome.proposal:
        return f"Proposed as {outcome.proposal} ({pages}). A person accepts it with `kb review`."
    if outcome.commit:
        return (
            f"Saved {pages} in {outcome.commit[:7]}. Undo with `kb rollback {outcome.commit[:7]}`."
        )
    return "Nothing changed."
