"""What an agent does in one tool call, as far as pages can bear on it."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.base.shell import Command


class Action:
    """Paths start at the checkout's root. Those that are written need not exist."""

    __slots__ = ("commands", "read", "written")

    def __init__(self, commands: "list[Command]", read: list[str], written: list[str]) -> None:
        self.commands = commands
        self.read = read
        self.written = written  # created, edited, moved or deleted

    @property
    def paths(self) -> list[str]:
        """Every file that it touches, those that it writes first."""
        return list(dict.fromkeys([*self.written, *self.read]))

    @property
    def is_empty(self) -> bool:
        return not (self.commands or self.read or self.written)
