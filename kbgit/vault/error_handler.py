"""Tells expected failures from bugs, and gives each a message with a next step."""

import errno

from kbgit.base.errors import KbError
from kbgit.base.log import log_path, write_log

_BUG_HINT = "run `kb doctor`; if it finds nothing, this is a bug in kb"


def explained(error: Exception) -> KbError:
    """Return `error` as a `KbError` that can be shown. A bug is also written to the log."""
    if isinstance(error, KbError):
        return error
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return KbError("the disk is full", "free some space and try again; nothing saved is lost")
    if isinstance(error, OSError) and error.filename:
        return KbError(f"{error.filename}: {error.strerror}", "check that path, then try again")
    return _report_bug(error)


def screened_traceback(error: BaseException) -> str:
    """Return the error's traceback, without secrets and private passages."""
    import traceback

    from kbgit.privacy.screen import screened_mixture

    return screened_mixture("".join(traceback.format_exception(error)))


def _report_bug(error: Exception) -> KbError:
    from kbgit.privacy.redact import redact

    message = redact(f"unexpected {type(error).__name__}: {error}")
    if write_log("command", screened_traceback(error)):
        return KbError(message, f"{_BUG_HINT}: see {log_path()}")
    return KbError(message, _BUG_HINT)
