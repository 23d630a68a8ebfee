from benchmarks.simulation import simulate


def test_five_clones_end_identical_and_lose_nothing(tmp_path):
    result = simulate(tmp_path, steps=60, seed=6)
    risky = {"roll_back_bare", "add_file", "hold_edit", "git_clean", "copy_project"}
    assert result.expected > 12 and risky <= result.steps.keys()
    assert result.faults == []
