import pytest

from kbgit.features.compile.language.prohibitions import forbidden_in
from kbgit.store.proposals import list_proposals
from tests.support.compiling import add_note, answer, draft, fact, update, wiki
from tests.support.scripted import script_model

RULE = "Never run `git push origin` in this repository, because origin is upstream."


@pytest.mark.parametrize(
    "said, expected",
    [
        (RULE, ["git push origin"]),
        ("I told you not to run git push origin again!", ["git push origin"]),
        ("Use `pnpm install`, never `npm install` or `yarn`.", ["npm install", "yarn"]),
        ("Don't use npm, use pnpm.", ["npm"]),
        ("Never run `./deploy.sh` without asking; run `make plan`.", ["./deploy.sh"]),
        ("Stop running make clean here", ["make clean"]),
        ("Do not edit `src/gen/` or schema.lock by hand.", ["src/gen/", "schema.lock"]),
        ("Never touch the files in db/migrations.", ["db/migrations"]),
        ("Don't forget to run `make test`.", []),
        ("Never commit without running `make test`.", []),
        ("Never use `any` in TypeScript.", []),
        ("Don't make changes to the API, and don't go there.", []),
        ("Don't use git to store builds.", []),
        ("Never change the public API in `api.py`.", []),
    ],
)
def test_what_a_sentence_forbids(said, expected):
    found = forbidden_in(said)
    assert [*found.commands, *found.paths] == expected


def test_a_forbidden_command_is_offered_and_only_a_person_turns_it_on(ws, kb):
    add_note(ws, 1, ("rule", RULE))
    done = kb("compile")
    assert done.code == 0 and "Guard against `git push origin`? `kb review accept" in done.out
    add_note(ws, 2, ("correction", RULE))
    assert "(said 2 times)" in kb("compile").out
    (offer,) = list_proposals(ws.store)
    assert not any(page.flag("guard") for page in wiki(ws).values())
    assert kb("review", "accept", offer.id).code == 0
    (page,) = wiki(ws).values()
    assert page.flag("guard") and page.commands == ("git push origin",)


def test_a_rejected_offer_is_not_made_again(ws, kb):
    add_note(ws, 1, ("rule", RULE))
    kb("compile")
    assert kb("review", "reject", list_proposals(ws.store)[0].id).code == 0
    add_note(ws, 2, ("correction", RULE))
    kb("compile")
    assert not list_proposals(ws.store) and len(wiki(ws)) == 1


def test_a_models_triggers_are_guarded_only_where_the_user_forbids(ws, kb, monkeypatch, tmp_path):
    said, more = "Never push to origin. Push to fork.", "Tags also go to the fork remote."
    commands = ["git push origin", "git push fork"]
    first = answer(draft("Push", fact(said), type="tenet", commands=commands))
    second = answer(update("push", fact(more), commands=["git tag"]))
    script_model(monkeypatch, tmp_path, [first, second])
    add_note(ws, 1, ("rule", said))
    kb("compile")
    assert kb("review", "accept", list_proposals(ws.store)[0].id).code == 0
    add_note(ws, 2, ("rule", more))
    kb("compile")
    page = wiki(ws)["push"]
    assert more in page.body and page.commands == ("git push origin",)
