"""Redaction: made-up secrets caught, hits in real transcripts, and growth on awkward text."""

import argparse
import json
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import print_table
from kbgit.privacy.redact import MASK, find_secrets, redact
from tests.support.secrets import made_up_secrets

# The tests use the first ten seeds.
_SEEDS = range(100, 300)
_AWKWARD = (
    *("a", "eyJ", "sk-", "password", "password=", 'token="', "key:", "key=a", "://a:", "://a:b@"),
    *("curl -u ", "Bearer ", "1", " ", "\\", "-----BEGIN RSA PRIVATE" + " KEY-----", "secret is "),
    *("password is a ", "\npassword: a b", " A_PASSWORD=a b", "seed phrase: abc ", "mongo "),
)


def _caught() -> None:
    names = made_up_secrets()
    missed = [
        name
        for seed in _SEEDS
        for name, (text, secret) in made_up_secrets(seed).items()
        if redact(text).replace("'", "") != text.replace(secret, MASK).replace("'", "")
    ]
    total = len(names) * len(_SEEDS)
    row = [len(names), total, total - len(missed), ", ".join(sorted(set(missed))) or "none"]
    print_table(["Shapes", "Secrets", "Masked exactly", "Shapes with a miss"], [row])


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _hits(folder: Path) -> None:
    """Every string is scanned, tool output too, though capture keeps only the dialogue."""
    files = sorted(folder.rglob("*.jsonl"))
    lines = (line for file in files for line in file.read_bytes().splitlines() if line.strip())
    texts = [text for line in lines for text in _strings(json.loads(line))]
    start = time.process_time()
    hits = {(s.kind, text[s.start : s.end]) for text in texts for s in find_secrets(text)}
    megabytes = sum(map(len, texts)) / 1e6
    row = [len(files), megabytes, len(hits), megabytes / (time.process_time() - start)]
    print_table(["Transcripts", "MB of text", "Distinct hits", "MB a second"], [row])
    for kind, value in sorted(hits):
        print(f"{kind}: {value[:4]}... ({len(value)} characters)")


def _growth() -> None:
    def seconds(unit: str, size: int) -> float:
        start = time.process_time()
        find_secrets(unit * (size // len(unit)))
        return time.process_time() - start

    timed = [(unit, seconds(unit, 100_000), seconds(unit, 400_000)) for unit in _AWKWARD]
    slowest = sorted(timed, key=lambda row: -row[2])[:4]
    rows = [[f"`{unit}`", large, large / small] for unit, small, large in slowest]
    print_table(["Repeated text", "Seconds for 400 KB", "x the time for 100 KB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcripts", type=Path, nargs="?", help="a folder of real transcripts")
    args = parser.parse_args()
    _caught()
    if args.transcripts:
        _hits(args.transcripts)
    _growth()


if __name__ == "__main__":
    main()
