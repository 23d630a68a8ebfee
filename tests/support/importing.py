"""Runs an import on files written for the test."""

from kbgit.features.importing.run import import_path
from kbgit.lint.run import lint
from kbgit.lint.scope import Scope
from tests.support.vaults import write_files


def imported(ws, folder, files, name=""):
    """The report and the vault after importing `folder`, or its file `name`."""
    write_files(folder, files)
    report = import_path(ws, folder / name)
    return report, ws.head()


def problems(snapshot):
    return [str(finding) for finding in lint(Scope(snapshot)) if finding.severity != "info"]


def all_text(snapshot):
    return "".join(snapshot.read(path).decode(errors="replace") for path in snapshot.paths)


def reached(snapshot, path):
    """Where each link of a page leads."""
    return [snapshot.resolver.resolve(link.target, path) for link in snapshot.page(path).links]
