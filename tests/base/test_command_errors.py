import pytest

from kbgit.base.command_errors import error_lines, has_failed, signature

NO_MODULE = "ModuleNotFoundError: No module named 'yaml'"


def test_the_cause_is_found_deep_in_an_output():
    output = "\n".join(
        [
            "Exit code 1",
            *[f"(pass) rejects unknown option {number}" for number in range(500)],
            "12 |   throw new Error('QUEUE_URL is not set')",
            "\x1b[31merror\x1b[0m: QUEUE_URL is not set",
            "    at load (/src/error.ts:12:9)",
            "error: QUEUE_URL is not set",
            'error: script "test" exited with code 1',
        ]
    )
    assert error_lines(output) == ["error: QUEUE_URL is not set"]


def test_an_error_in_unusual_words_is_the_end_of_the_output():
    output = "Exit code 1\nreading\nparsing\nchecking\nschema is two versions behind"
    assert error_lines(output, 1) == ["schema is two versions behind"]


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("pytest 2>&1 | tail -5", NO_MODULE, True),
        ("pytest; echo done", NO_MODULE, True),
        ("pytest", NO_MODULE, False),
        ("cat ci.log | tail", NO_MODULE, False),
        ("cd api && git log -p | head", NO_MODULE, False),
        ("cat -A notes | head", "cat: illegal option -- A", True),
        ("pytest | tail", "FAILED test_a.py::test_b - assert 1 == 2", False),
        ("tsc | head", "src/a.ts(1,20): error TS2307: Cannot find module './b'", False),
    ],
)
def test_with_exit_code_0_only_a_set_up_error_is_a_failure(command, output, expected):
    assert has_failed(command, output, False) is expected


def test_a_signature_ignores_what_varies_and_keeps_names():
    assert signature("web test: error: lock 4f9c2ab held by pid 12 in /tmp/a") == signature(
        "error: lock e91bd07 held by pid 977 in /var/b"
    )
    assert signature("/bin/bash: line 1: tsc: not found") == signature("sh: 1: tsc: not found")
    assert signature("python3: not found") != signature("psycopg2: not found")
