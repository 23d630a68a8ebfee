def test_the_demo_runs_the_loop_and_leaves_the_user_alone(kb, home, monkeypatch):
    monkeypatch.setenv("KB_BACKEND", "anthropic")
    said = {}
    for step in kb("demo", "--json").json["steps"]:
        said.setdefault(step["command"].split()[1], []).append(step["output"])
    (remedy, guard), (before, after) = said["hook"], said["context"]
    assert "dotenv -e .env.test -- npm test" in remedy
    assert "fork" in guard
    assert "ship.md: Always release" in before and "ship.md [contradicted]" in after
    assert "release" in said["stale"][0] and "contradicted" in said["stale"][0]
    assert "Tuesday" not in str(said)
    assert " rollback " in said["log"][0]
    assert [path.name for path in home.iterdir()] == [".gitconfig"]
