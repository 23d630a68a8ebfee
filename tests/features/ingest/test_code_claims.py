"""A true sentence about code shares few words with it, and must be kept all the same."""

import pytest

from kbgit.features.compile.checks.grounding import is_fact_borne_out
from kbgit.features.ingest.repository.graph import Graph

SHOWN = """Symbol: gate.py#Gate.opens
def opens(self, request):
    # Checks are evaluated lazily, in order
    return any(check(request) for check in self.checks)
"""
QUOTE = "return any(check(request) for check in self.checks)"


@pytest.mark.parametrize(
    ("claim", "is_kept"),
    [
        (
            "Since `any` ends at the first true result, later entries may never get their turn.",
            True,
        ),
        (
            "Each check is evaluated lazily, so a costly one placed late rarely slows a visitor.",
            True,
        ),
        (
            "Since `sorted` ends at the first true result, later entries may never get a turn.",
            False,
        ),
        ("Passwords are hashed with a random salt before the database stores them on disk.", False),
    ],
)
def test_a_claim_that_ingest_keeps_also_passes_the_check_on_pages(claim, is_kept):
    graph = Graph(None, "raw/notes/gate.md")
    facts = graph.facts([{"text": claim, "quote": QUOTE}], SHOWN)
    assert (bool(facts), bool(graph.refused)) == (is_kept, not is_kept)
    assert all(is_fact_borne_out(claim, quote.text) for quote in graph.evidence.values())
