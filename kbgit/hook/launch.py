"""What an agent's settings run: `python -I -S launch.py hook AGENT`.

Without `site` the interpreter starts faster, but does not know where kb is installed.
A script is compiled on every run, so this one is short.
"""

import gc
import os
import sys

if __name__ == "__main__":
    gc.disable()  # The process is over before garbage could matter.
    folder = os.path.dirname(os.path.abspath(__file__))
    # Last on the path, so that nothing installed beside kb can stand in for the standard library.
    sys.path.append(os.path.dirname(os.path.dirname(folder)))
    if sys.getfilesystemencoding() != "utf-8":
        from kbgit.base.utf8_mode import restart_in_utf8_mode

        restart_in_utf8_mode()
    from kbgit.hook.main import main

    # The output is flushed, and tearing the interpreter down would add a tenth to the time.
    os._exit(main(sys.argv[2:]))
