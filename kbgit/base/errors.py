"""Expected failures. Each names its cause, and its hint names the next step."""


class KbError(Exception):
    """An operation failed, and nothing was lost."""

    exit_code = 3

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


class NotFound(KbError):
    """Nothing has the name that was given."""

    exit_code = 1


class Rejected(KbError):
    """The lint gate refused a change."""

    exit_code = 1


class UsageError(KbError):
    """The arguments make no sense."""

    exit_code = 2


class NeedsApproval(KbError):
    """A person must agree, or settle a conflict, first."""

    exit_code = 4
