from pathlib import Path

from benchmarks.fortnight import Fortnight

DOCS = Path(__file__).resolve().parents[2] / "docs"


def test_a_team_works_through_a_protected_branch_with_documented_commands(project, tmp_path):
    fortnight = Fortnight(tmp_path, project, days=3)
    fortnight.run()
    assert fortnight.faults == []
    assert fortnight.counts["agent runs"] == 2 and fortnight.counts["squashed"] > 2
    guides = [file for file in DOCS.glob("*.md") if file.name != "commands.md"]
    manual = "".join(file.read_text() for file in guides)
    for name, *arguments in fortnight.world.commands:
        assert f"kb {name}" in manual
        assert all(word in manual for word in arguments if word.startswith("--"))
