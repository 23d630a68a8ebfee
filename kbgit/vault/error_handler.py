"""Tells expected failures from bugs, and gives each a message with a next step."""

import errno
import os

from kbgit.base.errors import KbError
from kbgit.base.files import write_atomic
from kbgit.base.paths import cache_home

_BUG_HINT = "run `kb doctor`; if it finds nothing, this is a bug in kb"


def explained(error: Exception) -> KbError:
    if isinstance(error, KbError):
        return error
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return KbError("the disk is full", "free some space and try again; nothing saved is lost")
    if isinstance(error, OSError) and error.filename:
        return KbError(f"{error.filename}: {error.strerror}", "check that path, then try again")
    return _logged(error)


def _logged(error: Exception) -> KbError:
    import traceback

    from kbgit.privacy.redact import redact

    message = redact(f"unexpected {type(error).__name__}: {error}")
    log = os.path.join(cache_home(), "last-error.log")
    try:
        details = redact("".join(traceback.format_exception(error)))
        write_atomic(log, details.encode("utf-8", "replace"))
    except OSError:
        return KbError(message, _BUG_HINT)
    return KbError(message, f"{_BUG_HINT}: see {log}")
