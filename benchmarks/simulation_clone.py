"""One member of the simulated team, and the record of what kb has promised them all."""

import random
import re
import shutil
from dataclasses import dataclass, field

from kbgit.base.git import git_text
from kbgit.features.edit.commit import commit
from kbgit.features.edit.moving import move, remove
from kbgit.features.edit.remember import remember
from kbgit.features.history import review
from kbgit.features.history.rollback import rollback
from kbgit.features.setup.status import status
from kbgit.features.sync.pull import pull
from kbgit.features.sync.push import push
from kbgit.vault.workspace import Workspace, open_workspace
from kbgit.wiki.page import page_name

FACT = re.compile(r"\bfact\d+x\b")
_DEAD_LINK = " See [[no-such-page]]."


@dataclass
class Record:
    """Each fact is a unique word, in a page or as a file's name. Times are step numbers."""

    now: int = 0
    acknowledged: set[str] = field(default_factory=set)
    removed: dict[str, int] = field(default_factory=dict)  # on purpose, and when
    shared: dict[str, int] = field(default_factory=dict)  # when each page's fact was first pushed
    wrong_rollbacks: list[str] = field(default_factory=list)

    def remove(self, facts: set[str]) -> None:
        for fact in facts:
            self.removed.setdefault(fact, self.now)


@dataclass
class Clone:
    """Each public method is one kind of step."""

    ws: Workspace
    rng: random.Random
    record: Record
    skew: int  # how many steps this machine's clock is ahead
    pushes_late: bool = False
    made: list[tuple[str, set[str]]] = field(default_factory=list)  # commit, the facts it added
    latest: tuple[str, set[str]] | None = None  # what a bare rollback must cancel
    files: set[str] = field(default_factory=set)  # the facts that it wrote as files

    def write(self) -> None:
        path = self._some_page()
        link = f" See [[{page_name(path)}]]." if path and self.rng.random() < 0.4 else ""
        title = f"Topic {self.rng.randrange(20 + self.record.now // 20)}"
        done = remember(self.ws, f"It holds that {self._fact}.{link}", title=title, type="concept")
        self._acknowledge(done.commit, {self._fact})

    def append(self) -> None:
        if path := self._unheld_page():
            self._append(path, f"- Also {self._fact}.\n")
            self._acknowledge(commit(self.ws).outcome.commit, {self._fact})

    def reword(self) -> None:
        path = self._unheld_page()
        text = self._read(path) if path else ""
        if old := FACT.search(text):
            (self.ws.vault / path).write_text(text.replace(old[0], self._fact), encoding="utf-8")
            self._acknowledge(commit(self.ws).outcome.commit, {self._fact})
            self.record.remove({old[0]})

    def rename(self) -> None:
        name = f"name-{self.rng.randrange(150)}"
        if (path := self._some_page()) and not (self.ws.vault / f"wiki/{name}.md").exists():
            self._acknowledge(move(self.ws, path, name).outcome.commit, set())

    def remove(self) -> None:
        if path := self._unheld_page():
            doomed = set(FACT.findall(self._read(path)))
            self._acknowledge(remove(self.ws, [path]).commit, set())
            self.record.remove(doomed)

    def roll_back(self) -> None:
        if self.made:
            target, added = self.made.pop(-self.rng.randint(1, min(len(self.made), 6)))
            if done := rollback(self.ws, target).commit:
                self.record.remove(added)
                self.latest = done, set()

    def roll_back_bare(self) -> None:
        if self.latest:
            target, added = self.latest
            outcome = rollback(self.ws)
            if target[:7] not in outcome.subject.split()[:3]:
                self.record.wrong_rollbacks.append(f"{outcome.subject}, instead of {target[:7]}")
            elif outcome.commit:
                self.record.remove(added)
            if outcome.commit:
                self.latest = outcome.commit, set()

    def add_file(self) -> None:
        """Commit a file that the others hold for review."""
        (self.ws.vault / f"{self._fact}.csv").write_text(f"{self._fact}\n", encoding="utf-8")
        self._acknowledge(commit(self.ws).outcome.commit, {self._fact})
        self.files.add(self._fact)

    def review_files(self) -> None:
        for proposal in review.pending_proposals(self.ws):
            if proposal.op == "pull":
                decide = self.rng.choice([review.accept, review.reject])
                outcome = decide(self.ws, proposal.id)
                if outcome.commit and outcome.paths:
                    self.latest = outcome.commit, set()

    def hold_edit(self) -> None:
        """Make an edit that fails lint, and that kb only lists."""
        if path := self._unheld_page():
            self._append(path, f"- Also {self._fact}.{_DEAD_LINK}\n")
            assert path in status(self.ws).held_edits
            self.record.acknowledged.add(self._fact)

    def mend_edits(self) -> None:
        facts = set()
        for path in self.ws.working().page_paths():
            text = self._read(path)
            if _DEAD_LINK in text:
                facts.update(re.findall(rf"({FACT.pattern})\.{re.escape(_DEAD_LINK)}", text))
                (self.ws.vault / path).write_text(text.replace(_DEAD_LINK, ""), encoding="utf-8")
        self._acknowledge(commit(self.ws).outcome.commit, facts)

    def git_clean(self) -> None:
        project = self.ws.vault.parent
        git_text(project, "clean", "-qffdx")
        self.ws = open_workspace(cwd=project)

    def copy_project(self) -> None:
        """Work in a copy of the project and push from it, with `git clean` in both."""
        project = self.ws.vault.parent
        folder = shutil.copytree(project, project.with_name(f"copy-{self.record.now}"), True)
        copy = Clone(open_workspace(cwd=folder), self.rng, self.record, self.skew)
        copy.write()
        self.git_clean()
        assert not any(self._fact in page.body for page in self.ws.working().pages())
        copy.git_clean()
        copy.push_now()
        shutil.rmtree(folder)

    def push(self) -> None:
        if not self.pushes_late or self.rng.random() < 0.2:
            self.push_now()

    def push_now(self) -> None:
        push(self.ws, private=True)
        for page in self.ws.head().pages():
            for fact in FACT.findall(page.body):
                self.record.shared.setdefault(fact, self.record.now)

    def pull(self) -> None:
        pull(self.ws)

    @property
    def _fact(self) -> str:
        return f"fact{self.record.now}x"

    def _some_page(self) -> str:
        paths = [path for path in self.ws.head().page_paths() if (self.ws.vault / path).exists()]
        # Few pages are popular, so that clones keep meeting on them.
        return paths[int(len(paths) * self.rng.random() ** 3)] if paths else ""

    def _unheld_page(self) -> str:
        path = self._some_page()
        return path if path and _DEAD_LINK not in self._read(path) else ""

    def _read(self, path: str) -> str:
        return (self.ws.vault / path).read_text(encoding="utf-8")

    def _append(self, path: str, line: str) -> None:
        (self.ws.vault / path).write_text(self._read(path) + line, encoding="utf-8")

    def _acknowledge(self, made: str | None, facts: set[str]) -> None:
        if made:
            self.record.acknowledged.update(facts)
            self.latest = made, facts
            self.made.append(self.latest)
