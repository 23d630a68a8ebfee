import pytest

from kbgit.features.upkeep.candidates import find_candidates
from kbgit.features.upkeep.survey import Survey
from kbgit.wiki.snapshot import memory_snapshot
from tests.support.vaults import page

ODDS = [
    "The geocoder rejects postcodes that have spaces in them.",
    "Label printers need ZPL, and silently ignore every PNG.",
    "Terraform state is locked in a DynamoDB table for each region.",
    "Gift vouchers cannot be refunded.",
    "Translations live in Crowdin.",
    "Nginx buffers event streams.",
    "The fraud model retrains monthly.",
    "Barcodes have a check digit.",
]


def found(body, title="Notes"):
    files = {"wiki/a.md": page(title, body, created="2020-01-01")}
    return [(s.kind, s.is_sure) for s in find_candidates(Survey(memory_snapshot(files), {}))]


@pytest.mark.parametrize(
    ("body", "is_dead"),
    [
        ("OBSOLETE - kept for history.", True),
        ("This no longer applies, since we dropped IE.", True),
        ("Renew by hand.\n\n**Update:** this is obsolete, renewal is automatic.", True),
        ("Valid through 2020-06-30: cap the calls.", True),
        ("Deploys are paused until March 3, 2021.", True),
        ("Deploys are paused until 3 March 2999.", False),
        ("Until March 3, 2019 we deployed by hand.", False),
        ("Deploys are paused until February 31, 2021.", False),
        ("Call `load`.\n\nThis is deprecated in version 9, so pin version 8.", False),
        ("Outdated lockfiles fail the build.", False),
        ("A session that is no longer used expires.", False),
    ],
)
def test_a_page_that_says_it_is_over_is_retired(body, is_dead):
    assert found(body) == [("retire", True)] * is_dead


def test_a_title_can_say_so_too():
    assert found("Add a check.", "Nagios checks (deprecated)") == [("retire", True)]
    assert found("Add a header.", "Deprecated endpoints") == []


@pytest.mark.parametrize(
    ("form", "count", "is_mixed"),
    [
        ("## {label}\n\n{text}", 3, True),
        ("**{label}.** {text}", 3, True),
        ("{text}", 8, True),
        ("{text}", 5, False),
        ("{number}. {text}", 8, False),
    ],
)
def test_a_few_unrelated_topics_are_left_for_the_model(form, count, is_mixed):
    parts = (
        form.format(label=text.split()[-1].strip("."), text=text, number=number)
        for number, text in enumerate(ODDS[:count], 1)
    )
    assert found("\n\n".join(parts)) == [("split", False)] * is_mixed
