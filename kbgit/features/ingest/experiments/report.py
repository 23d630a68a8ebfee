"""Experiment logs as one document: what was tried, the scores, what worked and what did not."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from kbgit.features.ingest.experiments import records
from kbgit.features.ingest.experiments.trials import (
    Trial,
    direction,
    main_metric,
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


def read_experiments(
    source: Source, origin: str, excluded: Exclusions
) -> Iterator[Document | Failure]:
    try:
        loaded = load(source, origin, excluded)
    except Unreadable as error:
        yield Failure(origin, error)
        return
    rows: list[tuple[records.Record, str]] = []
    alone: dict[str, records.Record] = {}
    prose: list[str] = []
    for name, read in _logs(loaded).items():
        path = PurePosixPath(name)
        try:
            text = cut_elements(clean_text(read()), PRIVATE)[0]
            found = records.structured(text, path.suffix.lower())
        except Unreadable as error:
            yield Failure(origin if isinstance(loaded, Blob) else f"{origin}/{name}", error)
            if isinstance(loaded, Blob):
                return
            continue
        if found is None:
            prose.append(text)
            found = records.in_prose(text)
        if len(found) == 1:  # A folder for each run holds its settings and its scores apart.
            alone.setdefault(path.parent.name or path.stem, {}).update(found[0])
        else:
            rows += [(row, f"run {len(rows) + at}") for at, row in enumerate(found, 1)]
    rows += [(row, name) for name, row in alone.items()]
    try:
        trials = [read_trial(row, name) for row, name in rows]
    except Unreadable as error:
        yield Failure(origin, error)
        return
    title = source.title or f"Experiments in {PurePosixPath(origin).stem or 'this project'}"
    text = "\n\n".join([_report(trials), *prose] if trials else prose)
    yield finished(Document(title, text, origin, "solution", from_web=source.is_url))


def _logs(loaded: Blob | Members) -> Members:
    if isinstance(loaded, Blob):
        return {loaded.name: lambda: loaded.data}
    return {name: read for name, read in loaded.items() if name.lower().endswith(_LOG_SUFFIXES)}


def _report(trials: list[Trial]) -> str:
    metric = main_metric(trials)
    scored = [trial for trial in trials if metric in trial.scores and not trial.failure]
    named = (t for t in scored if "baseline" in words(f"{t.name} {t.description[:20]}").split())
    baseline = next(named, scored[0] if scored else None)
    sections: dict[str, list[str]] = {"Result": [], "What worked": [], "What did not work": []}
    if baseline:
        sign = direction(metric)
        ranked = sorted(scored, key=lambda trial: -sign * trial.scores[metric].value)
        before = baseline.scores[metric]
        sections["Result"].append(
            f"The best of {len(trials)} runs was {_label(ranked[0], baseline)}, with {metric}"
            f" {ranked[0].scores[metric].text} ({'higher' if sign > 0 else 'lower'} is better)."
        )
        for trial in (trial for trial in ranked if trial is not baseline):
            score = trial.scores[metric]
            gain = sign * (score.value - before.value)
            verdict = "improved on" if gain > 0 else "was worse than" if gain else "did not change"
            if trial.is_discarded and gain > 0:  # It lost to an earlier gain, or cost too much.
                verdict = "was discarded, though it was ahead of"
            has_worked = gain > 0 and not trial.is_discarded
            sections["What worked" if has_worked else "What did not work"].append(
                f"Trying {_label(trial, baseline)} {verdict} {baseline.name}:"
                f" {metric} {score.text} against {before.text}{_note(trial)}."
            )
    else:
        sections["Result"].append(f"None of the {len(trials)} runs has a score that can be ranked.")
    sections["What did not work"] += [
        f"Trying {_label(t, baseline)} failed: {t.failure.rstrip('.')}{_note(t)}."
        for t in trials
        if t.failure
    ]
    lists = (
        f"## {heading}\n\n" + "\n".join(f"- {line}" for line in lines)
        for heading, lines in sections.items()
        if lines
    )
    return "\n\n".join([*lists, "## What was tried", _table(trials)])


def _label(trial: Trial, baseline: Trial | None) -> str:
    """The run's name, with what sets it apart from the baseline."""
    usual = baseline.settings if baseline and baseline is not trial else {}
    changed = [f"{key}={value}" for key, value in trial.settings.items() if usual.get(key) != value]
    detail = "; ".join(filter(None, [trial.description.rstrip("."), ", ".join(changed[:6])]))
    return f"{trial.name} ({detail})" if detail else trial.name


def _note(trial: Trial) -> str:
    return f"; noted: {trial.notes.rstrip('.')}" if trial.notes else ""


def _table(trials: list[Trial]) -> str:
    rows = [
        {
            "run": trial.name,
            "description": trial.description,
            **trial.settings,
            **{metric: score.text for metric, score in trial.scores.items()},
            "failure": trial.failure,
            "notes": trial.notes,
        }
        for trial in trials
    ]
    columns = list(dict.fromkeys(column for row in rows for column, cell in row.items() if cell))
    lines = [columns, ["---"] * len(columns), *([row.get(c, "") for c in columns] for row in rows)]
    cells = ((" ".join(cell.replace("|", r"\|").split()) for cell in line) for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)
