"""A failure's remedy, through the real clients. Assertions are on what the model received."""

import pytest

from tests.e2e.test_agents import connect, server, session  # noqa: F401
from tests.support.clients import Claude, Codex, Gemini
from tests.support.vaults import write_files

CHECK = """\
if [ "$1" != --local ]; then echo "error: cannot connect to the staging queue"; exit 3; fi
echo "12 passed"
"""
SHELLS = {
    Claude: ("Bash", "command", ("--allowedTools", "Bash")),
    Codex: ("exec_command", "cmd", ()),
    Gemini: ("run_shell_command", "command", ("--allowed-tools", "run_shell_command")),
}


@pytest.mark.parametrize("kind", SHELLS)
def test_the_same_failure_brings_its_remedy(connect, server, project, kind):  # noqa: F811
    client = connect(kind)
    tool, argument, permission = SHELLS[kind]
    write_files(project, {"check.sh": CHECK})

    def run(*commands):
        server.scripts["run"] = [{"tool": tool, "input": {argument: line}} for line in commands]
        return session(client, server, "SCRIPT:run", *permission)

    assert "this worked before" not in run("sh check.sh", "sh check.sh --local")
    for failing in ("sh check.sh", "sh check.sh | tail -5"):
        last = run(failing, failing)
        assert last.count("this worked before") == 1 and "sh check.sh --local" in last
