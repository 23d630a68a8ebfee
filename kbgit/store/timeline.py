"""Finds the commits that had been made by a given time, from the commit graph alone.

Nothing here depends on which clone asks, so clones at one commit agree.
"""

from dataclasses import dataclass

from kbgit.store.repository import Store
from kbgit.wiki.ordering import longest_in_order

# The subjects of `kb pull` and `git pull`, whose second parent is what the remote held.
_PULL_SUBJECTS = ("Merge the team's ", "Merge remote-tracking branch ")


@dataclass(frozen=True)
class _Commit:
    time: int
    parents: list[str]
    subject: str

    @property
    def shared_parent(self) -> str:
        """The parent that was on the team's branch, or "" for a first commit."""
        is_git_pull = self.subject.startswith("Merge branch ") and "' of " in self.subject
        if len(self.parents) > 1 and (is_git_pull or self.subject.startswith(_PULL_SUBJECTS)):
            return self.parents[1]
        return self.parents[0] if self.parents else ""


@dataclass(frozen=True)
class Tips:
    shared: str  # where the team's branch stood; "" if it had no commit yet
    unshared: tuple[str, ...]  # the ends of work that was done by then and merged later


def tips_at(store: Store, when: float) -> Tips:
    """Return the newest commits of those that had been made by `when`, in epoch seconds."""
    commits = _read_commits(store)
    line = _shared_line(commits)
    # Clocks differ. A commit whose time disagrees with those around it does not set the date.
    trusted = [line[at] for at in longest_in_order([commits[name].time for name in line])]
    made = _made_by(commits, trusted, when)
    shared = next((name for name in reversed(line) if name in made), "")
    parents = {parent for name in made for parent in commits[name].parents}
    return Tips(shared, tuple(sorted(made - parents - {shared})))


def _made_by(commits: dict[str, _Commit], trusted: list[str], when: float) -> set[str]:
    """Return the commits that existed at `when`, given those whose times can be trusted."""
    early = [name for name in trusted if commits[name].time <= when]
    made = _with_ancestors(commits, early[-1:])
    for name, commit in commits.items():
        if commit.time <= when and made.issuperset(commit.parents):
            made.add(name)
    return made


def _read_commits(store: Store) -> dict[str, _Commit]:
    """Return every commit of the branch, parents before their children."""
    options = ("--topo-order", "--reverse", "-z", "--format=%H %ct %P%n%s")
    listing = store.git("log", *options, "HEAD", "--").stdout.decode(errors="replace")
    commits = {}
    for entry in filter(None, listing.split("\0")):
        header, _, subject = entry.partition("\n")
        name, time, *parents = header.split()
        commits[name] = _Commit(int(time), parents, subject)
    return commits


def _shared_line(commits: dict[str, _Commit]) -> list[str]:
    """Return the commits that the team's branch went through, oldest first."""
    line = []
    name = next(reversed(commits), "")
    while name:
        line.append(name)
        name = commits[name].shared_parent
    return line[::-1]


def _with_ancestors(commits: dict[str, _Commit], names: list[str]) -> set[str]:
    found = set(names)
    for name in reversed(commits):
        if name in found:
            found.update(commits[name].parents)
    return found
