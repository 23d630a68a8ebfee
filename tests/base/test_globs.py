import subprocess

import pytest

from kbgit.base.globs import covers, plain_part

PATTERNS = r"""*.sql docs docs/ /docs src/*.py src/**/*.py **/tests/** src/** a?c.md [a-c]bc.md
[!a]bc.md src/a*b*c packages/*/package.json app/\[id\]/* é*.md .github""".split()
PATHS = """a.sql db/a.sql a.sqlx docs/a.md src/docs/a.md src/a.py src/x/y/a.py lib/src/a.py
x/tests/a tests/a/b abc.md x/bbc.md src/axxbxc src/acb packages/a/package.json éa.md
packages/a/b/package.json app/[id]/page.tsx app/i/page.tsx .github/a.yml""".split()


@pytest.mark.parametrize("pattern", PATTERNS)
def test_patterns_match_as_they_do_in_git(project, pattern):
    (project / ".gitignore").write_text(pattern, encoding="utf-8")
    command = ["git", "-c", "core.quotePath=off", "check-ignore", "--no-index", *PATHS]
    expected = subprocess.run(command, capture_output=True, encoding="utf-8").stdout.split()
    assert expected
    assert [path for path in PATHS if covers([pattern], path)] == expected
    assert all(plain_part(pattern) in path for path in expected)


def test_an_exception_holds_inside_a_covered_folder():
    patterns = ["./src", "!src/generated/**"]
    assert covers(patterns, "src/a.py")
    assert not covers(patterns, "src/generated/a.py")
