"""Whatever the pages and whichever steps are chosen, nothing is lost and nothing breaks."""

import random

import pytest

from kbgit.features.upkeep.applying import apply_steps
from kbgit.features.upkeep.candidates import find_candidates
from kbgit.features.upkeep.comparing.losses import losses
from kbgit.features.upkeep.survey import Survey
from kbgit.lint.run import lint
from kbgit.lint.scope import Scope
from kbgit.wiki.snapshot import memory_snapshot

NAMES = ("a", "b", "c d", "缓存", "e")
BODIES = (
    "Refresh tokens work only once, and a retry logs the user out.",
    "# Top\n\nRefresh tokens work only once, and a retry logs the user out. ^once",
    "- Refresh tokens work only once, and a retry logs the user out\n  - even on wifi",
    "Deprecated: the office VPN was shut down.",
    "See [the guide][g] for the outbox table.\n\n[g]: https://example.com/guide",
    "```sh\nmake reindex\n\n\nmake test\n```",
    "| Queue | Owner |\n|---|---|\n| orders | [[a\\|first]] |",
    "![[flow.png]]",
    "队列满时先丢弃最旧的任务，这样新的请求仍然可以成功。",
    "## Passwords\n\nThey are hashed with argon2, and logins are throttled. See [[#Ranking]].\n\n"
    "## Ranking\n\nProduct results are boosted by margin and by stock level.\n\n"
    "## Warehouse\n\nInventory files arrive over SFTP every night for the importer.\n\n"
    "## Newsletters\n\n```\nsend --batch\n\n\nwait 10 minutes between campaign domains\n```",
)
LINKS = ("", "", *(f"\n\n## Related\n\n- [[{name}]]" for name in NAMES), "\n\n- [x](c%20d.md)")
PROPERTIES = (
    *("", "tags: Auth, db\n", "tags: [domain/auth]\n", "pinned: true\n", "stated_by: assistant\n"),
    *(
        'up: "[[b]]"\n',
        'supersedes: ["[[e]]"]\n',
        "owner:\n  team: ops\n",
        "aliases: [Outbox table]\n",
    ),
)
_BREAKS = ("error", "dead-heading", "dead-block", "invalid-property", "unquoted-link")


def random_page(rng, bodies):
    body = "\n\n".join(rng.sample(bodies, rng.choice((1, 1, 2)))) + rng.choice(LINKS)
    text = f"---\ntitle: {rng.choice('XYZ')}\ntype: concept\n{rng.choice(PROPERTIES)}---\n{body}\n"
    return text.replace("\n", rng.choice(("\n", "\r\n"))).encode()


@pytest.mark.parametrize("seed", range(60))
def test_any_selection_of_sure_steps_is_safe(seed):
    rng = random.Random(seed)
    bodies = rng.sample(BODIES, 3)
    files = {f"wiki/{name}.md": random_page(rng, bodies) for name in NAMES}
    before = memory_snapshot({**files, "attachments/flow.png": b"picture"})
    steps = [s for s in find_candidates(Survey(before, {})) if s.is_sure and rng.random() < 0.85]
    after = before.with_edits(apply_steps(before, steps)[0])
    assert [f for f in lint(Scope(after)) if f.severity in _BREAKS or f.rule in _BREAKS] == []
    assert list(losses(list(before.pages()), list(after.pages()))) == []
    kept = "".join(page.text for page in after.pages())
    for text in (
        "https://example.com/guide",
        "^once",
        "reindex\n\n\nmake",
        "![[flow",
        "team: ops",
        "pinned: true",
    ):
        assert (text in kept) == any(text in page.text for page in before.pages())
