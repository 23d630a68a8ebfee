"""Experiment logs as one document: what was tried, the scores, what worked and what did not."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from kbgit.features.ingest.experiments import records
from kbgit.features.ingest.experiments.scores import Incomparable
from kbgit.features.ingest.experiments.trials import (
    Trial,
    comparable_scores,
    direction,
    is_quality,
    ranked_metrics,
    read_trial,
    words,
)
from kbgit.features.ingest.readers.archive import Members
from kbgit.features.ingest.readers.cleaning import clean_text
from kbgit.features.ingest.readers.document import Blob, Document, Failure, Unreadable
from kbgit.features.ingest.readers.reading import finished, load
from kbgit.privacy.exclusions import Exclusions
from kbgit.privacy.passages import PRIVATE
from kbgit.privacy.tags import cut_elements
from kbgit.wiki.source import Source

_LOG_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".log", ".out", ".txt", ".md")
_NO_KNOWN_SCORE = (
    "No column is named as a score, so it is unknown which way is better. Put `score` in its"
    " heading if higher is better, or `loss` if lower is."
)


def read_experiments(
    source: Source, origin: str, excluded: Exclusions
) -> Iterator[Document | Failure]:
    """Yield one report on all the logs in a source, and a failure for each that is unreadable."""
    logs = _Logs()
    try:
        loaded = load(source, origin, excluded)
        if isinstance(loaded, Blob):
            logs.add(loaded.name, loaded.data)
        else:
            yield from _add_folder(logs, loaded, origin)
        trials = logs.trials()
        if not trials and not any(logs.prose):
            raise Unreadable("it lists no runs", "ingest it again when it has some")
    except Unreadable as error:
        yield Failure(origin, error)
        return
    title = source.title or f"Experiments in {PurePosixPath(origin).stem or 'this project'}"
    report, doubts = _report(trials) if trials else ("", [])
    text = "\n\n".join(filter(None, [report, *logs.prose]))
    yield finished(Document(title, text, origin, "solution", source.is_url, warnings=tuple(doubts)))


class _Logs:
    """Collects the rows and the prose of log files."""

    def __init__(self) -> None:
        self.prose: list[str] = []
        self._rows: list[records.Record] = []
        self._single_runs: dict[str, records.Record] = {}

    def add(self, name: str, data: bytes) -> None:
        path = PurePosixPath(name)
        text = cut_elements(clean_text(data), PRIVATE)[0]
        found = records.structured(text, path.suffix.lower())
        if found is None:
            self.prose.append(text)
            found = records.in_prose(text)
        if len(found) == 1:  # A folder for each run holds its settings and its scores apart.
            self._single_runs.setdefault(path.parent.name or path.stem, {}).update(found[0])
        else:
            self._rows += found

    def trials(self) -> list[Trial]:
        numbered = [read_trial(row, f"run {number}") for number, row in enumerate(self._rows, 1)]
        return numbered + [read_trial(row, name) for name, row in self._single_runs.items()]


def _add_folder(logs: _Logs, files: Members, origin: str) -> Iterator[Failure]:
    for name, read in files.items():
        if name.lower().endswith(_LOG_SUFFIXES):
            try:
                logs.add(name, read())
            except Unreadable as error:
                yield Failure(f"{origin}/{name}", error)


def _report(trials: list[Trial]) -> tuple[str, list[str]]:
    """Return the report, and its sentences on what could not be ranked."""
    metric = next(iter(ranked_metrics(trials)), "")
    scored = [trial for trial in trials if metric in trial.scores and not trial.failure]
    baseline = _baseline(scored)
    result = f"None of the {len(trials)} runs has a score that can be ranked."
    worked: list[str] = []
    failed: list[str] = []
    doubts = []
    if not metric:
        doubts = [_NO_KNOWN_SCORE]
    if baseline:
        try:
            _check_is_the_goal(scored, baseline, metric)
            result, worked, failed = _compare(scored, baseline, metric, len(trials))
            doubts = _unranked(trials, metric)
        except Incomparable as obstacle:
            doubts = [f"The values of {metric} were not compared, because {obstacle}."]
    for trial in trials:
        if trial.failure:
            reason = trial.failure.rstrip(".")
            why = "" if reason.lower() in ("fail", "failed") else f": {reason}"
            failed.append(f"Trying {_label(trial, baseline)} failed{why}{_note(trial)}.")
    sections = {"Result": [result, *doubts], "What worked": worked, "What did not work": failed}
    lists = [_section(heading, lines) for heading, lines in sections.items() if lines]
    return "\n\n".join([*lists, "## What was tried", _table(trials)]), doubts


def _unranked(trials: list[Trial], metric: str) -> list[str]:
    """Return a sentence on the runs that did not fail and yet have no score, if there are any."""
    names = [trial.name for trial in trials if metric not in trial.scores and not trial.failure]
    if not names:
        return []
    listed = ", ".join(names[:10]) + (" and others" if names[10:] else "")
    return [f"No {metric} could be read for {listed}, so the ranking leaves that out."]


def _section(heading: str, lines: list[str]) -> str:
    return f"## {heading}\n\n" + "\n".join(f"- {line}" for line in lines)


def _baseline(scored: list[Trial]) -> Trial | None:
    """Return the most fully measured of the runs that are called baseline, or else the first."""
    named = [t for t in scored if "baseline" in words(f"{t.name} {t.description[:20]}").split()]
    return max(named or scored[:1], key=lambda trial: len(trial.scores), default=None)


def _check_is_the_goal(scored: list[Trial], baseline: Trial, metric: str) -> None:
    """Raise Incomparable if the author chose runs by something else, which kb cannot read."""
    if is_quality(metric):
        return
    kept = [trial for trial in scored if trial.is_kept and trial is not baseline]
    behind = sum(_gain(trial, baseline, metric) <= 0 for trial in kept)
    if 2 * behind > len(kept):
        raise Incomparable(
            "most of the runs that were kept are no better by it. Put `score` in the heading of the"
            " column that counts if higher is better, or `loss` if lower is"
        )


def _gain(trial: Trial, baseline: Trial, metric: str) -> float:
    after, before = comparable_scores([trial, baseline], metric)
    return direction(metric) * (after - before)


def _tie_breaker(trial: Trial, baseline: Trial) -> tuple[str, float] | None:
    """Return the first score in which the two runs differ, and the gain in it."""
    for metric in ranked_metrics([baseline, trial]):
        if metric in trial.scores and metric in baseline.scores:
            with suppress(Incomparable):
                if gain := _gain(trial, baseline, metric):
                    return metric, gain
    return None


def _compare(
    scored: list[Trial], baseline: Trial, metric: str, total: int
) -> tuple[str, list[str], list[str]]:
    """Return a sentence on the best run, those on what worked, and those on what did not."""
    sign = direction(metric)
    values = dict(zip(map(id, scored), comparable_scores(scored, metric), strict=True))
    ranked = sorted(scored, key=lambda trial: -sign * values[id(trial)])
    better = "higher" if sign > 0 else "lower"
    best = next((trial for trial in ranked if not trial.is_discarded), ranked[0])
    result = (
        f"The best of {total} runs was {_label(best, baseline)}, with {metric}"
        f" {best.scores[metric].text} ({better} is better)."
    )
    if best is not ranked[0]:
        result = f"{result[:-1]}, leaving out those that were discarded."
    worked, failed = [], []
    for trial in ranked:
        if trial is baseline:
            continue
        decisive, gain = metric, sign * (values[id(trial)] - values[id(baseline)])
        tie = ""
        if not gain and (other := _tie_breaker(trial, baseline)):
            (decisive, gain), tie = other, f", with the same {metric}"
        sentence = (
            f"Trying {_label(trial, baseline)} {_verdict(trial, gain)} {baseline.name}:"
            f" {decisive} {trial.scores[decisive].text} against {baseline.scores[decisive].text}"
            f"{tie}{_note(trial)}."
        )
        if gain > 0 and not trial.is_discarded:
            worked.append(sentence)
        else:
            failed.append(sentence)
    return result, worked, failed


def _verdict(trial: Trial, gain: float) -> str:
    if gain > 0 and trial.is_discarded:  # It lost to an earlier gain, or cost too much.
        return "was discarded, though it was ahead of"
    if gain > 0:
        return "improved on"
    if gain < 0:
        return "was worse than"
    return "did not change"


def _label(trial: Trial, baseline: Trial | None) -> str:
    """The run's name, with what sets it apart from the baseline."""
    usual = baseline.settings if baseline and baseline is not trial else {}
    changed = [f"{key}={value}" for key, value in trial.settings.items() if usual.get(key) != value]
    detail = "; ".join(filter(None, [trial.description.rstrip("."), ", ".join(changed[:6])]))
    return f"{trial.name} ({detail})" if detail else trial.name


def _note(trial: Trial) -> str:
    return f"; noted: {trial.notes.rstrip('.')}" if trial.notes else ""


def _table(trials: list[Trial]) -> str:
    """Return a markdown table of the runs, without the columns that are empty."""
    rows = [_cells(trial) for trial in trials]
    columns = list(dict.fromkeys(column for row in rows for column, cell in row.items() if cell))
    lines = [_table_line(columns), _table_line(["---"] * len(columns))]
    for row in rows:
        lines.append(_table_line([row.get(column, "") for column in columns]))
    return "\n".join(lines)


def _cells(trial: Trial) -> dict[str, str]:
    return {
        "run": trial.name,
        "description": trial.description,
        **trial.settings,
        **{metric: score.text for metric, score in trial.scores.items()},
        "failure": trial.failure,
        "notes": trial.notes,
    }


def _table_line(cells: list[str]) -> str:
    escaped = (" ".join(cell.replace("|", r"\|").split()) for cell in cells)
    return f"| {' | '.join(escaped)} |"
