"""Redaction: made-up secrets caught, gitleaks' view of them, hits in real text, and growth."""

import argparse
import json
import subprocess
import sysconfig
import tarfile
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import print_table
from benchmarks.real.sessions import sessions
from kbgit.privacy.redact import MASK, find_secrets, redact
from tests.support.secrets import made_up_secrets

# Seeds that neither the tests nor any tuning used.
_SEEDS = range(300, 400)
_AWKWARD = (
    *("a", "eyJ", "sk-", "password", "password=", 'token="', "key:", "key=a", "://a:", "://a:b@"),
    *("curl -u ", "Bearer ", "1", " ", "\\", "-----BEGIN RSA PRIVATE" + " KEY-----", "secret is "),
    *("password is a ", "\npassword: a b", " A_PASSWORD=a b", "seed phrase: abc ", "mongo "),
    *("aB3x", "8fK2mQ9xLp4ZrT7vB1nW ", "pw: ", "password: “", "密码", "|a|password|\n", "a:b@"),
)


def _caught(cases: list[tuple[str, str, str]]) -> None:
    missed = Counter(
        name
        for name, text, secret in cases
        if redact(text).replace("'", "") != text.replace(secret, MASK).replace("'", "")
    )
    kinds = len({name for name, _, _ in cases})
    misses = ", ".join(f"{name} ({count})" for name, count in missed.items()) or "none"
    row = [kinds, len(cases), len(cases) - missed.total(), misses]
    print_table(["Kinds", "Secrets", "Masked exactly", "Misses"], [row])


def _gitleaks(program: Path, cases: list[tuple[str, str, str]]) -> None:
    """Count the secrets in which gitleaks finds something, before and after redaction."""

    def flagged(texts: list[str]) -> list[str]:
        with tempfile.TemporaryDirectory() as scratch:
            folder, report = Path(scratch, "texts"), Path(scratch, "report.json")
            folder.mkdir()
            for number, text in enumerate(texts):
                (folder / str(number)).write_text(text + "\n", encoding="utf-8")
            options = ["--no-git", "--exit-code", "0", "--source", folder, "--report-path", report]
            subprocess.run([program, "detect", *options], check=True, capture_output=True)
            files = {Path(finding["File"]).name for finding in json.loads(report.read_text())}
        return [cases[int(name)][0] for name in files]

    before = flagged([text for _, text, _ in cases])
    after = flagged([redact(text) for _, text, _ in cases])
    row = [len(cases), len(before), len(after), ", ".join(sorted(set(after))) or "none"]
    print_table(["Secrets", "gitleaks finds", "and after redaction", "Kinds left"], [row])


def _strings(value: object) -> Iterator[str]:
    """Yield the text in a JSON value, less images and the signatures of a model's reasoning."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)
    elif isinstance(value, dict) and value.get("type") not in ("image", "thinking", "reasoning"):
        yield from _strings(list(value.values()))


def _session_texts(git_dir: Path) -> Iterator[str]:
    """Yield all that was said, each tool's input, and each tool's output."""
    for session in sessions(git_dir, Path("/project")):
        for record in session.records():
            yield from _strings(record["message"].get("content"))


def _file_texts(path: Path) -> Iterator[str]:
    """Yield the text of the markdown, Python, JSON lines and archived markdown under `path`."""
    for file in sorted(path.rglob("*")):
        if {"site-packages", "test"} & {*file.relative_to(path).parts}:
            continue
        if file.suffix in (".md", ".py"):
            yield file.read_text(encoding="utf-8", errors="replace")
        elif file.suffix == ".jsonl":
            for line in filter(bytes.strip, file.read_bytes().splitlines()):
                yield from _strings(json.loads(line))
        elif file.name.endswith(".tar.gz"):
            with tarfile.open(file) as archive:
                for member in archive:
                    if member.name.endswith(".md") and (stream := archive.extractfile(member)):
                        yield stream.read().decode(errors="replace")


def _hits(corpora: dict[str, Iterator[str]]) -> None:
    """Count distinct hits by kind. Their values are never printed, as one may be real."""
    rows = []
    for name, found in corpora.items():
        texts = set(found)
        start = time.process_time()
        hits = {(s.kind, text[s.start : s.end]) for text in texts for s in find_secrets(text)}
        seconds, megabytes = time.process_time() - start, sum(map(len, texts)) / 1e6
        kinds = Counter(kind for kind, _ in hits).most_common()
        listed = ", ".join(f"{count} {kind}" for kind, count in kinds)
        rows.append([name, megabytes, megabytes / seconds, len(hits), listed])
    print_table(["Text", "MB", "MB a second", "Distinct hits", "Kinds"], rows)


def _growth() -> None:
    def seconds(unit: str, size: int) -> float:
        start = time.process_time()
        find_secrets(unit * (size // len(unit)))
        return time.process_time() - start

    timed = [(unit, seconds(unit, 100_000), seconds(unit, 400_000)) for unit in _AWKWARD]
    slowest = sorted(timed, key=lambda row: -row[2])[:4]
    rows = [[f"`{unit!r}`", large, large / small] for unit, small, large in slowest]
    print_table(["Repeated text", "Seconds for 400 KB", "x the time for 100 KB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*", help="transcripts or technical prose")
    parser.add_argument("--sessions", type=Path, nargs="+", default=[], metavar="GIT_DIR")
    parser.add_argument("--gitleaks", type=Path, metavar="PROGRAM")
    args = parser.parse_args()
    cases = [(name, *case) for seed in _SEEDS for name, case in made_up_secrets(seed).items()]
    _caught(cases)
    if args.gitleaks:
        _gitleaks(args.gitleaks, cases[: len(cases) // 5])  # It is slow to open a file.
    corpora = {str(git_dir): _session_texts(git_dir) for git_dir in args.sessions}
    corpora |= {str(folder): _file_texts(folder) for folder in args.folders}
    corpora["Python's standard library"] = _file_texts(Path(sysconfig.get_path("stdlib")))
    _hits(corpora)
    _growth()


if __name__ == "__main__":
    main()
