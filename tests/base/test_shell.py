import random

import pytest

from kbgit.base.shell import simple_commands


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cd api && make test 2>&1 | tail -5", ["cd,api", "make,test", "tail,-5"]),
        ("a; b || c & d\ne", ["a", "b", "c", "d", "e"]),
        ("echo 'git push; x' \"a && b\" c\\ d", ["echo,git push; x,a && b,c d"]),
        ("CI=1 env -u X TZ=UTC timeout 30s pytest -q", ["pytest,-q"]),
        ("cat <<'EOF' > f\nrm -rf x\nit's\nEOF\nls", ["cat", "ls"]),
        ("(cd web; npm ci) > log", ["cd,web", "npm,ci"]),
        ("for f in a b; do wc $f; done", ["wc,$f"]),
        ("if ! make; then exit 1; fi # && later", ["make", "exit,1"]),
        ("bash -lc 'make && make test'", ["make", "make,test"]),
        ("kill $(lsof -t) `pgrep x`", ["kill,$(lsof -t),`pgrep x`", "lsof,-t", "pgrep,x"]),
        ("make \\\n  test", ["make,test"]),
        ("echo 'never closed", ["echo,never closed"]),
        ("", []),
    ],
)
def test_a_line_is_split_into_commands_and_words(line, expected):
    assert [",".join(command.words) for command in simple_commands(line)] == expected


def test_a_heredoc_in_a_commit_message_holds_no_commands():
    line = "git commit -m \"$(cat <<'EOF'\nDon't (ever) git push\nEOF\n)\" && git status"
    assert [c.words[:2] for c in simple_commands(line)] == [
        ["git", "commit"],
        ["git", "status"],
        ["cat"],
    ]


def test_a_command_keeps_what_surrounds_its_words():
    first, second = simple_commands("A=1 sudo ./bin/run 'x y' >out 2>/dev/null | tee log")
    assert (first.assignments, first.launchers, first.writes) == (["A=1"], ["sudo"], ["out"])
    assert first.text == "A=1 sudo ./bin/run 'x y' >out 2>/dev/null"
    assert first.is_piped and not second.is_piped
    assert first.starts_with(["run", "x y"]) and not first.starts_with(["run", "x"])


def test_any_text_is_read_to_its_end():
    chance = random.Random(1)
    pieces = [*"'\"`\\()<>|&;#$ \na=", "$(", "<<", "bash -c ", "env ", "do "]
    lines = ["".join(chance.choices(pieces, k=30)) for _ in range(500)]
    for line in [*lines, "$(" * 5000, '"$(' * 5000]:
        assert all(command.text for command in simple_commands(line))
