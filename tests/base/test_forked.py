import os
import subprocess
import sys

import pytest

SCRIPT = """
import os, threading
from kbgit.base.forked import fork, fork_stream

child, failing = fork(lambda: (os.getpid(), "x" * 500_000)), fork(lambda: 1 / 0)
pid, text = child.result()
assert pid != os.getpid() and len(text) == 500_000 and failing.result() is None
child.close(), failing.close()
fork(lambda: "x" * 2_000_000).close()  # An answer that nobody reads blocks nothing.
stream = fork_stream(lambda: (6 // n for n in (3, 2, 0)))
assert [stream.next_result() for _ in range(3)] == [2, 3, None]
stream.close()
waited_on, release = os.pipe()
stream = fork_stream(lambda: (work() for work in (lambda: 1, lambda: os.read(waited_on, 1))))
assert stream.next_result() == 1  # It arrives while the child is busy with the next.
os.write(release, b"2")
assert stream.next_result() == b"2"
stream.close()
threading.Thread(target=threading.Event().wait, daemon=True).start()
assert fork(list) is None
"""


@pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs two cores on Linux"
)
def test_a_child_answers_and_is_never_started_beside_threads():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True, timeout=60)
