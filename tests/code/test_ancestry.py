import random

import pytest

from kbgit.base.git import GitError, run_git
from kbgit.code.ancestry import Ancestry
from kbgit.code.repository import Repository
from tests.support.vaults import git


def random_history(root, rng):
    """{commit: all that it contains}, with merges, several roots and many equal dates."""
    stream, contained = "", []
    for number in range(30):
        count = min(number, rng.choice([0, *[1] * 6, *[2] * 5]))
        parents = rng.sample(range(max(number - 5, 0), number), count)
        contained.append({number}.union(*(contained[parent] for parent in parents)))
        stream += f"commit refs/heads/c{number:02}\nmark :{number + 1}\n"
        stream += f"committer A <a@b> {1000 + number // 4} +0000\ndata 2\n{number:02}\n"
        stream += "".join(
            f"{w} :{p + 1}\n" for w, p in zip(("from", "merge"), parents, strict=False)
        )
    run_git(root, "fast-import", "--quiet", stdin=stream.encode())
    ids = git(root, "for-each-ref", "--format=%(objectname)", "refs/heads/c*").split()
    return {ids[number]: {ids[n] for n in inside} for number, inside in enumerate(contained)}


@pytest.mark.parametrize("seed", range(4))
def test_it_agrees_with_the_graph(project, seed):
    rng = random.Random(seed)
    history = random_history(project, rng)
    with Repository(project) as repository:
        for count in (1, 2, 3, 4, 12):
            given = rng.sample(list(history), count)
            ancestry = Ancestry(repository, given)
            for commit in set().union(*map(history.get, given)):
                found = [ancestry.contains(descendant, commit) for descendant in given]
                assert found == [commit in history[descendant] for descendant in given]


def test_a_started_command_fails_as_any_other(project):
    with Repository(project) as repository, pytest.raises(GitError, match="nowhere"):
        repository.start("rev-list", "nowhere")()


def test_an_answer_that_nobody_waits_for_leaves_no_process(project):
    with Repository(project) as repository:
        repository.start("rev-list", "HEAD")
        (process,) = repository._started
    assert process.returncode is not None
