import pytest

from kbgit.features.compile.extraction.command_log import CommandLog


def told(*runs):
    log = CommandLog("/srv/shop")
    passages = [each for run in runs for each in log.tell(*run, "")]
    return [(passage.speaker, passage.text) for passage in passages]


def test_a_failure_comes_with_its_cause_however_late_in_the_output():
    output = "compiling a module\n" * 500 + "Error: DB_URL is not set\nexit status 1"
    assert told(("npm test", output, True), ("make test 2>&1 | tail -5", "ok", False)) == [
        ("command", "Ran `npm test`, which failed."),
        ("tool", "Error: DB_URL is not set"),
        ("command", "Ran `make test`, which worked."),
    ]


def test_red_tests_behind_a_pipe_did_not_work():
    assert told(("pytest | tail", "2 failed, 9 passed", False))[0][1].endswith("which failed.")


@pytest.mark.parametrize(
    "run",
    [
        ("cat build.log | tail", "error: it broke", False),
        ("ls missing", "ls: missing: No such file or directory", True),
        ("git add -A && git commit -m \"$(cat <<'EOF'\nMy words\nEOF\n)\"", "", False),
    ],
)
def test_looking_around_and_everyday_work_are_left_out(run):
    assert told(run) == []


def test_a_repeat_is_told_only_when_its_result_changes():
    red, green = ("make lint", "error: bad", True), ("make lint", "", False)
    assert len(told(red, red, green, green)) == 3


def test_paths_mean_the_same_on_another_machine():
    line = "cd /srv/shop && tox -c /srv/shop/ci/tox.ini --workdir /home/someone/tox"
    assert told((line, "", False))[0][1] == "Ran `tox -c ci/tox.ini --workdir ~/tox`, which worked."


def test_a_long_message_is_cut_and_the_flags_after_it_stay():
    assert told((f"gh pr create --body '{'word ' * 40}' --draft", "", False))[0][1] == (
        "Ran `gh pr create --body … --draft`, which worked."
    )


def test_routine_commands_leave_room_for_a_late_failure():
    routine = [(f"tool{number} build", "", False) for number in range(2000)]
    passages = told(*routine, ("deploy", "fatal: no region", True))
    assert sum(len(text) for _, text in passages) < 4000
    assert passages[-1] == ("tool", "fatal: no region")
