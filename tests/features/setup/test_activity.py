import json
from datetime import UTC, datetime

from kbgit.base import local_files
from kbgit.base.files import append_line
from tests.support.hooks import payload, ran, send, start
from tests.support.transcripts import append, user


def test_status_counts_what_memory_did_in_the_last_30_days(ws, kb, tmp_path):
    append_line(ws.places.in_state(local_files.USAGE_LOG), "1000\tstopped\told\tguard\twiki/a.md")
    kb("remember", "Push to fork.", "--command", "git push origin", "--guard", "--yes")
    kb("remember", "Run make migrate after a pull.", "--error", "schema is out of date")
    start()
    send(payload("PreToolUse", tool_name="Bash", tool_input={"command": "git push origin"}))
    ran("make test", "error: schema is out of date", exit_code=2)
    for hour in (0, 1):
        time = f"{datetime.now(UTC):%Y-%m-%d}T0{hour}:00:00Z"
        said = user("Always sign the release tags.", sessionId=f"s{hour}", timestamp=time)
        kb("capture", str(append(tmp_path / f"{hour}.jsonl", said)))
        kb("compile")
    done = json.loads(kb("status", "--json").out)["activity"]
    counts = [done[key] for key in ("guard_stops", "remedies_given", "repeated_corrections")]
    assert counts == [1, 1, 1]
    assert done["pages_given"] == 4
    assert "1 correction still had to be repeated" in kb("status").out
