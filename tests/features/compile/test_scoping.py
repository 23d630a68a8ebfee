import pytest

from kbgit.wiki.folders import part_holding
from tests.support.compiling import answer, current, draft, fact
from tests.support.scripted import script_model
from tests.support.transcripts import append, note_answer, user
from tests.support.vaults import commit_code

POSTGRES = "We decided to use Postgres for the job queue."
SQS = "We decided to use SQS for the job queue."


@pytest.fixture
def say(ws, project, kb, tmp_path):
    commit_code(project, {f"services/{name}/app.py": "" for name in ("pay", "web")})
    days = iter(range(1, 9))

    def in_a_session(folder, text):
        day = next(days)
        turn = user(text, cwd=project / folder, timestamp=f"2026-03-0{day}T10:00:00Z")
        assert kb("capture", append(tmp_path / f"{day}.jsonl", turn)).code == 0
        assert kb("compile").code == 0

    return in_a_session


def scopes(ws):
    return sorted(("SQS" in page.body, page.applies_to) for page in current(ws).values())


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("pay", "web", [(False, ("services/pay/**",)), (True, ("services/web/**",))]),
        ("..", "web", [(False, ()), (True, ("services/web/**",))]),
        ("pay", "pay", [(True, ("services/pay/**",))]),
    ],
)
def test_a_decision_overrules_only_its_own_service(ws, say, first, second, expected):
    say(f"services/{first}", POSTGRES)
    say(f"services/{second}", SQS)
    assert scopes(ws) == expected


def test_the_same_decision_in_two_services_is_one_page_for_both(ws, say):
    say("services/pay", POSTGRES)
    say("services/web", POSTGRES)
    assert scopes(ws) == [(False, ("services/pay/**", "services/web/**"))]


@pytest.mark.parametrize("rule", ["Never force-push to main.", "Always log JSON in all services."])
def test_a_rule_for_the_whole_repository_is_not_confined(ws, say, rule):
    say("services/pay", rule)
    assert scopes(ws) == [(False, ())]


def test_a_model_cannot_overrule_another_service_either(ws, say, monkeypatch, tmp_path):
    answers = [
        note_answer(("decision", POSTGRES, POSTGRES)),
        answer(draft("Job queue", fact(POSTGRES))),
        note_answer(("decision", SQS, SQS)),
        answer(draft("Job queue", fact(SQS), supersedes=["job-queue"])),
    ]
    script_model(monkeypatch, tmp_path, answers)
    say("services/pay", POSTGRES)
    say("services/web", SQS)
    assert scopes(ws) == [(False, ("services/pay/**",)), (True, ("services/web/**",))]


def test_an_ordinary_folder_is_no_service(tmp_path):
    (tmp_path / "frontend").mkdir()
    (tmp_path / "frontend/package.json").write_text("{}")
    found = [part_holding(tmp_path, name) for name in ("src/auth", "frontend/src", "apps/a/b")]
    assert found == ["", "frontend", "apps/a"]


def test_a_decision_remembered_in_a_service_holds_only_there(kb, ws, project):
    for service, text in (
        ("pay", "We decided to use Redis for the cache."),
        ("web", "We decided to use Memcached for the cache."),
        ("docs", "We decided to use uv in all services."),
    ):
        (project / "services" / service).mkdir(parents=True, exist_ok=True)
        assert kb("remember", text, cwd=project / "services" / service).code == 0
    made = ws.head().pages("wiki/")
    found = sorted((each.applies_to, each.flag("disputed")) for each in made)
    assert found == [((), False), (("services/pay/**",), False), (("services/web/**",), False)]
