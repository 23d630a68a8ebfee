"""Four clones share memory for a simulated fortnight, through a protected branch.

    python -m benchmarks.fortnight PATH_OF_A_GIT_REPOSITORY

The repository is only read: a copy's main branch advances by one of its commits each day. Two
members have kb, one is an agent with a new HOME and a shallow clone each time, and one has only
git. Midway a bad reorganisation is squashed into the branch, and a day later it is rolled back.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.fortnight_team import MEMORY, Host, Member, World
from benchmarks.harness import print_table

_DAY = 24 * 3600
_FACT = re.compile(r"fact\d+x")
_TAG = "before-the-reorganisation"


class Fortnight:
    def __init__(self, root: Path, repository: Path, days: int) -> None:
        self.world = world = World(root, offset=-(days + 2) * _DAY)
        self.days = days
        self.counts: Counter[str] = Counter()
        self.faults: list[str] = []
        self.facts: set[str] = set()
        self.facts_at_tag: set[str] = set()
        self.requests: list[tuple[Member | None, str]] = []  # None if the author cannot update it
        copy = ["git", "clone", "-q", "--bare", "--single-branch", "--no-tags"]
        subprocess.run([*copy, repository.resolve().as_uri(), world.remote], check=True)
        self.lead = Member(world, "lead")
        self.code = self.lead.git("rev-list", "--first-parent", f"-{days}", "HEAD").split()[::-1]
        self.lead.kb("init", "--yes", "--backend", "offline")
        self.lead.kb("push", "--private")
        self.host = Host(world)
        self.developer = Member(world, "developer")
        self.developer.kb("init", "--yes", "--backend", "offline")
        self.writer = Member(world, "writer", "--branch", MEMORY, "--single-branch")

    def run(self) -> None:
        bad_day = self.days // 2 + 1
        for day in range(1, self.days + 1):
            self.world.offset += _DAY - 2 * 3600
            self._advance_code(day)
            if day == bad_day:
                self._tag_and_reorganise_badly()
            if day == bad_day + 1:
                self._roll_back()
            self._work(day)
            self.world.offset += 3600
            self._merge_requests()
            self.world.offset += 3600
        self._check_the_end()

    def _advance_code(self, day: int) -> None:
        commit = self.code[min(day, len(self.code)) - 1]
        branch = self.lead.git("rev-parse", "--abbrev-ref", "HEAD").strip()
        self.lead.git("push", "-q", "--force", "origin", f"{commit}:refs/heads/{branch}")
        for member in (self.lead, self.developer):
            member.git("reset", "-q", "--hard", commit)

    def _new_fact(self) -> str:
        fact = f"fact{len(self.facts)}x"
        self.facts.add(fact)
        return fact

    def _work(self, day: int) -> None:
        self.lead.kb("pull")
        for member in (self.lead, self.developer):
            self._remember(member, day)
        self._publish(self.lead)
        # The developer goes for days without a pull, and writes on while a request is open.
        if day % 3 == 1 or day == self.days:
            self._publish(self.developer)
            if day < self.days:
                self._remember(self.developer, day)
        if day % 2:
            self._run_agent(day)
        else:
            self._write_without_kb()

    def _remember(self, member: Member, day: int) -> None:
        files = member.git("ls-files", "-z").split("\0")[:-1]
        fact = self._new_fact()
        text = f"Changes to this file need the approval of {fact}."
        ref = files[day * 7 % len(files)]
        member.kb("remember", text, "--title", fact, "--type", "decision", "--ref", ref)

    def _publish(self, member: Member) -> None:
        pushed = member.kb("push", "--pull-request", "--yes")
        if pushed["commit"]:
            self.requests.append((member, pushed["branch"]))

    def _run_agent(self, day: int) -> None:
        agent = Member(self.world, f"agent-{day}", "--depth=1")
        agent.kb("init", "--yes", "--backend", "offline")
        fact = self._new_fact()
        prompt = f"We decided to use {fact} for the releases of service{day}."
        agent.session(f"job-{day}", prompt)
        self.requests.append((None, agent.kb("push", "--yes")["branch"]))
        shutil.rmtree(agent.home)
        self.counts["agent runs"] += 1

    def _write_without_kb(self) -> None:
        writer, fact = self.writer, self._new_fact()
        writer.git("fetch", "-q")
        writer.git("switch", "-q", "-c", fact, f"origin/{MEMORY}")
        page = writer.clone / "wiki" / f"{fact}.md"
        page.parent.mkdir(exist_ok=True)
        page.write_text(f"---\ntitle: {fact}\ntype: decision\n---\nAsk {fact} about wording.\n")
        writer.git("add", ".")
        writer.git("commit", "-q", "-m", f"Add {fact}")
        writer.git("push", "-q", "origin", fact)
        self.requests.append((None, fact))

    def _merge_requests(self) -> None:
        for author, branch in self.requests:
            squash = self.counts["pull requests"] % 2 == 0
            self.counts["pull requests"] += 1
            self.counts["squashed"] += squash
            if not self.host.merge(branch, squash):
                self.counts["updated after a conflict on the host"] += 1
                self._merge_after_update(author, branch, squash)
        self.requests = []

    def _merge_after_update(self, author: Member | None, branch: str, squash: bool) -> None:
        if author is None:
            author = self.lead
            author.kb("pull")
            author.kb("pull", "--branch", branch)
        updated = author.kb("push", "--pull-request", "--yes")["branch"]
        if not self.host.merge(updated, squash):
            self.faults.append(f"{branch} still conflicts after an update")

    def _tag_and_reorganise_badly(self) -> None:
        self._publish(self.developer)
        self._merge_requests()
        self.lead.kb("pull")
        self.lead.session("misled", "What is next?")
        self.facts_at_tag = set(self.facts)
        self.world.offset += 600
        self.lead.git("tag", "-a", "-m", "Release", _TAG)
        self.lead.git("push", "-q", "origin", _TAG)
        self.world.offset += 600
        self.developer.kb("pull")
        self.developer.kb("rm", "fact0x")
        self.developer.kb("mv", "fact1x", "miscellany")
        branch = self.developer.kb("push", "--pull-request", "--yes")["branch"]
        self._expect(self.host.merge(branch, squash=True), "the reorganisation conflicts")

    def _roll_back(self) -> None:
        self.lead.kb("pull")
        self._expect("fact0x" not in self._pages(self.lead), "the reorganisation never arrived")
        bad = self.lead.kb("log", "fact0x")["commits"][0]["id"]
        self.lead.kb("rollback", bad)

    def _check_the_end(self) -> None:
        answers = []
        newcomer = Member(self.world, "newcomer")
        newcomer.kb("init", "--yes", "--backend", "offline")
        tip = self.host.git("rev-parse", "HEAD").strip()
        for member in (self.lead, self.developer, newcomer):
            member.git("fetch", "-q", "--tags")
            member.kb("pull")
            status, pages = member.kb("status"), self._pages(member)
            standing = (status["commit"], status["unpushed"], status["behind"], status["disputes"])
            self._expect(standing == (tip, 0, 0, 0), f"{member.name} ends at {standing}")
            lost = self.facts - set(_FACT.findall(" ".join(pages.values())))
            self._expect(not lost, f"{member.name} lacks {sorted(lost)}")
            self._expect("miscellany" not in pages, f"{member.name} has the bad reorganisation")
            answers.append(self._ask_about_the_past(member))
        self._expect(answers.count(answers[0]) == len(answers), "clones disagree about the past")
        given = self.lead.kb("context", "--given", self._briefed_page())["sessions"]
        self._expect([each["session"] for each in given] == ["misled"], f"it was given to {given}")
        self.counts.update({"facts": len(self.facts), "kb commands": len(self.world.commands)})

    def _ask_about_the_past(self, member: Member) -> object:
        found = member.kb("search", "approval wording releases", "--at", _TAG, "--limit", "500")
        facts = set(_FACT.findall(str(found)))
        self._expect(facts == self.facts_at_tag, f"at the tag, {facts ^ self.facts_at_tag} differ")
        shown = member.kb("show", "fact0x", "--at", _TAG)["text"]
        return found, shown, member.kb("context", "--at", _TAG), member.kb("diff", _TAG)

    def _briefed_page(self) -> str:
        return str(self.lead.kb("context", "--at", _TAG)["pages"][0]["path"])

    def _pages(self, member: Member) -> dict[str, str]:
        return {file.stem: file.read_text() for file in member.clone.glob(".kb/wiki/*.md")}

    def _expect(self, holds: bool, fault: str) -> None:
        if not holds:
            self.faults.append(fault)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repository", type=Path)
    parser.add_argument("--days", type=int, default=14, help="3 or more")
    arguments = parser.parse_args()
    if arguments.days < 3:
        parser.error("the story takes 3 days or more")
    with tempfile.TemporaryDirectory(prefix="kb-fortnight-") as folder:
        fortnight = Fortnight(Path(folder).resolve(), arguments.repository, arguments.days)
        fortnight.run()
    print_table(["", "Count"], [*fortnight.counts.items(), ("faults", len(fortnight.faults))])
    print(*fortnight.faults, sep="\n")
    return int(bool(fortnight.faults))


if __name__ == "__main__":
    sys.exit(main())
