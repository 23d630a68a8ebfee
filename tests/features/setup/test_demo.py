def test_the_demo_runs_the_loop_and_leaves_the_user_alone(kb, home, monkeypatch):
    monkeypatch.setenv("KB_BACKEND", "anthropic")
    steps = {
        step["command"].split()[1]: step["output"] for step in kb("demo", "--json").json["steps"]
    }
    assert "integer cents" in steps["context"]
    assert "Tuesday" not in "".join(steps.values())
    assert "Allow refresh tokens to be reused" in steps["stale"]
    assert " rollback " in steps["log"]
    assert [path.name for path in home.iterdir()] == [".gitconfig"]
