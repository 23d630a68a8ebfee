"""Tells a row's name, scores, settings and notes apart, by the names of its columns."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from kbgit.features.ingest.experiments.records import Record, without_zero_counts
from kbgit.features.ingest.experiments.scores import Incomparable, Score, on_one_scale, read_score

_LOWER = re.compile(
    r"\b(loss|error|err|r?mse|rmsle|mae|s?mape|logloss|perplexity|ppl|[wc]er|fid|bp[bc]|regret)\b"
)
_HIGHER = re.compile(
    r"\b(score|accuracy|acc|f1|auc|auroc|precision|recall|bleu|rouge\w?|m?iou|map|mrr|ndcg|r2|dice"
    r"|reward|sharpe|pass|win|success rate)\b"
)
_SPEEDS = re.compile(r"\b(throughput|qps|rps|fps|speedup|per (s|sec|second)|tok(ens)? (s|sec))\b")
_COSTS = re.compile(
    r"\b(latency|p9\d|p50|runtime|duration|elapsed|(wall|run|build|train|training) time|seconds|ms"
    r"|memory|mem|v?ram|rss|cost)\b"
)
_SHARES = re.compile(r"\b(accuracy|acc|f1|auc|auroc|precision|recall|m?iou|success rate)\b")
# As in scikit-learn, which negates errors so that more is always better.
_NEGATED = re.compile(r"\b(neg|negative|negated)\b")
# Such a column is about a score, and need not share its direction.
_DERIVED = re.compile(r"\b(std|stddev|rank|delta|diff|reduction|improvement|drop|saved|free)\b")
_NO_ERROR = re.compile(r"|false|none|null|nil|nan|n/?a|no|ok|0|[-–—]+|\[\]|\{\}", re.IGNORECASE)
_SETTING = re.compile(r"\b(params?|config|hparams|hyperparameters|weight|max|min|threshold)\b")
_NAMES = ("name", "run name", "experiment", "exp", "run", "trial", "id", "run id", "commit")
_DESCRIPTIONS = ("description", "approach", "change", "idea", "tried", "method", "solution")
_NOTES = ("notes", "note", "comment", "comments", "feedback", "observation", "lesson", "analysis")
# When a run took place is nothing that was tried.
_TIMES = ("date", "timestamp", "datetime", "created", "created at", "start time", "end time")
_STATUSES = ("status", "state", "verdict", "decision", "outcome", "correctness")
_DISCARDED = re.compile(r"discard|revert|reject|abandon", re.IGNORECASE)
_KEPT = re.compile(r"keep|kept|accept(ed)?", re.IGNORECASE)
_DIVERGED = re.compile(r"nan|[-+]?inf(inity)?", re.IGNORECASE)
_FAILURE = re.compile(r"fail|crash|error|oom|time.?out|killed|diverg|abort", re.IGNORECASE)


@dataclass(frozen=True)
class Trial:
    name: str
    description: str
    settings: Mapping[str, str]
    scores: Mapping[str, Score]
    failure: str
    notes: str
    is_discarded: bool  # by its author, whatever its score
    is_kept: bool  # its author says so


def words(column: str) -> str:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", column)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def direction(metric: str) -> int:
    """1 if more is better, -1 if less is, 0 for a column that is not known as a score."""
    name = words(metric)
    if _SETTING.search(name) or _DERIVED.search(name):
        return 0
    if _LOWER.search(name):
        return 1 if _NEGATED.search(name) else -1
    if _HIGHER.search(name):
        return 1
    if _SPEEDS.search(name) and "cost" not in name:
        return 1
    if _COSTS.search(name):
        return -1
    return 0


def is_quality(metric: str) -> bool:
    """Return False for what a run took, such as time or memory."""
    name = words(metric)
    return not (_COSTS.search(name) or _SPEEDS.search(name))


def ranked_metrics(trials: list[Trial]) -> list[str]:
    """Return the names of the scores, from the one to rank by down.

    Quality comes before speed and cost, held-out data before training data, and then the best
    filled.
    """

    def rank(metric: str) -> tuple[object, ...]:
        name = words(metric)
        return (
            is_quality(metric),
            not _COSTS.search(name),
            "train" not in name,
            sum(metric in trial.scores for trial in trials),
            "loss" not in name,
        )

    metrics = dict.fromkeys(metric for trial in trials for metric in trial.scores)
    return sorted(metrics, key=rank, reverse=True)


def comparable_scores(trials: list[Trial], metric: str) -> list[float]:
    """Return each run's score on one scale, or raise Incomparable."""
    scores, name = [trial.scores[metric] for trial in trials], words(metric)
    if _NEGATED.search(name) and _LOWER.search(name) and any(s.number > 0 for s in scores):
        raise Incomparable("the name says that they are negated, but some are positive")
    is_share = bool(_SHARES.search(name)) and not _LOWER.search(name)
    return on_one_scale(scores, is_share=is_share)


class _Cells:
    """A row whose cells are taken out as their meaning becomes known."""

    def __init__(self, record: Record) -> None:
        self.left = dict(record)
        self._columns = {words(column): column for column in record}

    def take(self, *names: str) -> list[str]:
        """Remove the cells of the columns with these names, and return their texts."""
        columns = [self._columns[name] for name in names if self._columns.get(name) in self.left]
        return [" ".join(self.left.pop(column).split()) for column in columns]


def read_trial(record: Record, fallback_name: str) -> Trial:
    """Return the run that a row describes. Short cells of no known meaning are its settings."""
    cells = _Cells(record)
    name = next((text for text in cells.take(*_NAMES) if text), fallback_name)
    cells.take(*_TIMES)
    scores = _scores(record, name)
    for column in scores:
        cells.left.pop(column, None)
    statuses = cells.take(*_STATUSES)
    failure = _failure(cells, statuses)
    description = "; ".join(cells.take(*_DESCRIPTIONS))
    notes = " ".join(cells.take(*_NOTES))
    settings = {column: cell for column, cell in cells.left.items() if len(cell) <= 80}
    if name.isdecimal():
        name = f"run {name}"
    is_discarded = any(map(_DISCARDED.match, statuses))
    is_kept = any(map(_KEPT.fullmatch, statuses))
    return Trial(name, description, settings, scores, failure, notes, is_discarded, is_kept)


def _scores(record: Record, name: str) -> dict[str, Score]:
    return {
        column: score
        for column, cell in record.items()
        if direction(column) and (score := read_score(cell, f"{column} of {name}"))
    }


def _failure(cells: _Cells, statuses: list[str]) -> str:
    """Return why the run failed: its error, its status, or a score that diverged; or ""."""
    for error in cells.take("error", "exception"):
        if not _NO_ERROR.fullmatch(without_zero_counts(error).strip(" .")):
            return error
    for status in statuses:
        if _FAILURE.search(without_zero_counts(status)):
            return status
    for column, cell in cells.left.items():
        if direction(column) and _DIVERGED.fullmatch(cell):
            return f"{column} was {'NaN' if cell.lower() == 'nan' else 'infinite'}"
    return ""
