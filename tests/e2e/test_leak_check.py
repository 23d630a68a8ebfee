"""No run of a prompt's words reaches the remote, and the check for that can fail."""

import pytest

from benchmarks.real.leaks import find_leaks
from tests.support.team import Team, plain_commit
from tests.support.transcripts import append, assistant, user
from tests.support.vaults import git, make_workspace

SESSIONS = [
    ["help me write my resignation letter before the board meets"],
    [
        "I have not slept well since the results came back. Look at the worker please.",
        "We decided to use Postgres for the job queue.",
        "TODO: ask the landlord about the broken heating on Monday.",
    ],
    ["the exporter drops the last page of every long report", "Never deploy on a Friday evening."],
]
PROMPTS = [prompt for session in SESSIONS for prompt in session]


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


def test_only_cited_quotes_reach_the_remote(team, kb, tmp_path):
    root = make_workspace(team.clone("a")).code_root
    for number, prompts in enumerate(SESSIONS):
        turns = (
            t for p in prompts for t in (user(p, cwd=root), assistant(f"On it: {p}", cwd=root))
        )
        assert kb("capture", append(tmp_path / f"{number}.jsonl", *turns), cwd=root).code == 0
    assert kb("compile", cwd=root).code == kb("push", "--yes", cwd=root).code == 0
    assert SESSIONS[1][1] in git(team.remote, "log", "-p", "kb/memory")
    assert find_leaks(team.remote, PROMPTS) == {}


def test_the_check_finds_a_prompt_in_a_name_a_message_and_an_action_items_quote(team):
    ws = team.join("a")
    quote = f"- user: {SESSIONS[1][2]} ^e0123456789"
    note = f"## Action items\n\n- Heating. [[#^e0123456789|quote]]\n\n## Evidence\n\n{quote}\n"
    plain_commit(ws, {f"sessions/{PROMPTS[0].replace(' ', '-')}.md": note}, PROMPTS[1])
    git(ws.vault, "push", "-q", "--no-verify")
    assert {place.kind for place in find_leaks(team.remote, PROMPTS)} == {"file", "name", "message"}
