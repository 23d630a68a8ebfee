"""Starts a program in a session of its own, without `subprocess`, which is slow to import."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

# Windows' creation flags. With no console at all, as under DETACHED_PROCESS, each git that the
# program ran would open a window. This gives it a hidden console, which they share.
CREATE_NO_WINDOW = 0x08000000
CREATE_NEW_PROCESS_GROUP = 0x00000200


def spawn(command: list[str], env: "Mapping[str, str]", stdout: int | None = None) -> int:
    """Start `command` on a POSIX system, and return its process id.

    It inherits none of the standard streams, because a client waits until a hook's pipes close.
    """
    null = os.open(os.devnull, os.O_RDWR)
    streams = {0: null, 1: null if stdout is None else stdout, 2: null}
    actions = [(os.POSIX_SPAWN_DUP2, source, target) for target, source in streams.items()]
    try:
        return os.posix_spawnp(command[0], command, env, file_actions=actions, setsid=True)
    except NotImplementedError:  # conda's and uv's Pythons are built for a libc without `setsid`.
        return _fork_and_exec(command, env, streams)
    finally:
        os.close(null)


def _fork_and_exec(command: list[str], env: "Mapping[str, str]", streams: dict[int, int]) -> int:
    if pid := os.fork():
        return pid
    try:
        os.setsid()
        for target, source in streams.items():
            os.dup2(source, target)
        os.execvpe(command[0], command, env)
    finally:
        os._exit(127)  # The copy must never go on with its parent's work.
