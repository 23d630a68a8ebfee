"""Memory for coding agents, kept as a markdown wiki on a git branch.

The names below are the public API. Every other module is private, and may change.
"""

# Hooks import this package on every turn, so even `typing` is too slow to import here.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.api import Vault
    from kbgit.base.errors import KbError, NeedsApproval, NotFound, Rejected, UsageError
    from kbgit.features.query.search_results import Hit, Results
    from kbgit.vault.outcome import Outcome
    from kbgit.wiki.source import Source

__all__ = [
    "Hit",
    "KbError",
    "NeedsApproval",
    "NotFound",
    "Outcome",
    "Rejected",
    "Results",
    "Source",
    "UsageError",
    "Vault",
]

_MODULES = {
    "Hit": "features.query.search_results",
    "Outcome": "vault.outcome",
    "Results": "features.query.search_results",
    "Source": "wiki.source",
    "Vault": "api",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'kbgit' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"kbgit.{_MODULES.get(name, 'base.errors')}"), name)


def __dir__() -> list[str]:
    return __all__
