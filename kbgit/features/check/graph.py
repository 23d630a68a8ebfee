"""The resolved links of a vault, or of any folder of markdown."""

import os

from kbgit.features.check.lint_folder import folder_scope, without_collection
from kbgit.lint.graph import Graph, build_graph
from kbgit.lint.scope import Scope
from kbgit.vault.workspace import Workspace


@without_collection()
def vault_graph(ws: Workspace) -> Graph:
    return build_graph(Scope(ws.working()))


@without_collection()
def folder_graph(folder: str | os.PathLike[str]) -> Graph:
    return build_graph(folder_scope(folder)[1])
