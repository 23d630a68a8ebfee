from tests.support.anchored import CODE, FILE, REF, anchor_page, state
from tests.support.hooks import injected, ran, read
from tests.support.vaults import commit_code, commit_files, page

NOTICE = f"- tokens.md rests on {REF}"


def edit(project, old, new):
    file = project / FILE
    file.write_text(file.read_text().replace(old, new))
    arguments = {"file_path": str(file), "old_string": old, "new_string": new}
    return injected("PostToolUse", tool_name="Edit", tool_input=arguments)


def test_the_agent_is_told_once_and_can_confirm_the_page(project, ws, kb):
    commit_code(project, {FILE: CODE})
    anchor_page(ws, REF)
    commit_files(ws, {"wiki/rule.md": page("Rule", "Be brief.", "tenet", applies_to=["src/**"])})
    assert NOTICE not in read(str(project / FILE))
    assert NOTICE not in edit(project, "return 1", "return 2")
    told = edit(project, "'once'", "'twice'")
    assert NOTICE in told and "kb verify" in told and "rule.md rests" not in told
    assert NOTICE not in edit(project, "'twice'", "'thrice'")
    assert NOTICE in ran(f"sed -i s/a/b/ {FILE}", session_id="another")
    assert (kb("verify", "tokens.md").code, state(ws)) == (0, "fresh")
