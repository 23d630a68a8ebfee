"""The `kb` program. Hooks are routed first: they cannot afford the command line's imports."""

import gc
import os
import sys


def main() -> int:
    if sys.getfilesystemencoding() != "utf-8":
        from kbgit.base.utf8_mode import restart_in_utf8_mode

        restart_in_utf8_mode()
    argv = sys.argv[1:]
    wants_help = "--help" in argv or "-h" in argv
    if argv[:1] == ["hook"] and not wants_help:
        gc.disable()
        from kbgit.hook.main import main as run_hook

        # The hook has flushed its output, and tearing the interpreter down takes a while.
        os._exit(run_hook(argv[1:]))
    if argv[:1] == ["mcp"] and not wants_help:
        try:
            from kbgit.mcp.server import main as serve

            return serve(argv[1:])
        except KeyboardInterrupt:  # Clients stop a server this way, even while it loads.
            return 130
    if argv[:1] == ["search"]:
        from kbgit.cli.quick_search import run as run_search

        if (code := run_search(argv)) is not None:
            return code
    # Start-up makes many objects and no garbage, so collecting at the usual rate only costs time.
    gc.set_threshold(100_000)
    from kbgit.cli.main import main as run_command

    code = run_command(argv)
    gc.freeze()  # Otherwise the interpreter walks every object on its way out.
    return code


if __name__ == "__main__":
    sys.exit(main())
