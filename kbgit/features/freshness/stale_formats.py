"""A stale report for a terminal, as GitHub annotations, and as a job summary."""

from kbgit.base.verdicts import CONTRADICTED
from kbgit.base.wrapper import one_line
from kbgit.code.findings import GONE, OUTDATED, Finding
from kbgit.code.history import Commit
from kbgit.code.names.removals import GoneName
from kbgit.features.freshness.name_cache import line_for, unmerged_line
from kbgit.features.freshness.stale import StaleReport
from kbgit.features.freshness.states import PageReport
from kbgit.privacy.screen import screened_mixture
from kbgit.wiki.change import counted

_COMMITS_SHOWN = 5
# GitHub drops a summary of over 1 MB.
_ROWS_SHOWN = 200
_LINE = 300


def as_text(report: StaleReport) -> str:
    lines = []
    for page in (*report.pages, *report.minor):
        lines += [*page_lines(page), ""]
    return "\n".join([*lines, _total(report)])


def page_lines(page: PageReport) -> list[str]:
    """Return a line with the page's state, and then its problems with their commits."""
    lines = [f"{_state(page):<8} {one_line(f'{page.path}: {page.title}', _LINE)}"]
    for problem, commits in _problems(page):
        lines.append(f"  {one_line(problem, _LINE)}")
        lines += (f"    {line}" for line in commits)
    return lines


def as_annotations(report: StaleReport) -> str:
    from kbgit.lint.formats import annotation

    on_names = [
        annotation(
            "warning",
            gone.file,
            1,
            f"kb: {page.path} is {CONTRADICTED}",
            f'"{one_line(page.title, _LINE)}" ({page.path}) is out of date: {line_for(gone)}.',
        )
        for page in report.pages
        for gone in page.names
    ]
    on_refs = [
        annotation(
            "warning" if finding.state in OUTDATED else "notice",
            finding.file or finding.location.path,
            finding.line,
            f"kb: {page.path} is {_state(page)}",
            f'{finding}. "{one_line(page.title, _LINE)}" ({page.path}) describes this code.',
        )
        for page in (*report.pages, *report.minor)
        for finding in page.refs
    ]
    return "\n".join([*on_names, *on_refs])


def as_markdown(report: StaleReport) -> str:
    rows = [
        ([_state(page)], [page.title, page.path], [problem], commits)
        for page in (*report.pages, *report.minor)
        for problem, commits in _problems(page)
    ]
    lines = ["## kb: stale pages", "", f"{_total(report)}.", ""]
    if rows:
        lines += ["| State | Page | Code | Commits |", "|---|---|---|---|"]
        lines += (f"| {' | '.join(map(_cell, row))} |" for row in rows[:_ROWS_SHOWN])
    if len(rows) > _ROWS_SHOWN:
        lines += ["", f"`kb stale` lists {len(rows) - _ROWS_SHOWN} more."]
    return "\n".join(lines)


def _cell(lines: list[str]) -> str:
    from kbgit.lint.formats import markdown_text

    return "<br>".join(markdown_text(one_line(line, _LINE)) for line in lines)


def _state(page: PageReport) -> str:
    return "minor" if page.minor else page.state


def _problems(page: PageReport) -> list[tuple[str, list[str]]]:
    """Return each thing that is wrong with the page, and the lines on its commits."""
    on_names = [(line_for(gone), _removal_lines(gone)) for gone in page.names]
    on_names += [(unmerged_line(name), []) for name in page.unmerged_names]
    return on_names + [(str(finding), _commit_lines(finding)) for finding in page.refs]


def _removal_lines(gone: GoneName) -> list[str]:
    return [_commit_line(gone.commit)] if gone.commit else []


def _commit_line(commit: Commit) -> str:
    line = f"{commit.id[:7]} {commit.date} {commit.author}: {commit.subject}"
    return one_line(screened_mixture(line), _LINE)


def _commit_lines(finding: Finding) -> list[str]:
    """Return a line for each of the newest commits, and one that says what is left out."""
    shown = finding.commits[:_COMMITS_SHOWN]
    lines = [_commit_line(commit) for commit in shown]
    left_out = []
    if more := finding.commit_count - len(shown):
        left_out.append(f"and {counted(more, 'more commit')}")
    if finding.is_cut:
        left_out.append("older commits were not searched")
    if left_out:
        lines.append("; ".join(left_out))
    return lines


def _total(report: StaleReport) -> str:
    states = [_state(page) for page in (*report.pages, *report.minor)]
    order = (CONTRADICTED, GONE, "stale", "unmerged", "minor")
    counts = [f"{states.count(state)} {state}" for state in order if state in states]
    return f"Checked {counted(report.checked, 'page')}: {', '.join(counts) or 'none is stale'}"
