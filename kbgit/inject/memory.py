"""The vaults that a session draws on, and where it works."""

from kbgit.base.paths import Checkout, Places, personal_vault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kbgit.base.verdicts import Checker


class Memory:
    """`places` is the main vault: the project's, or outside a project the personal one."""

    __slots__ = ("_checker", "checkout", "cwd", "label", "personal", "places")

    def __init__(
        self, places: Places, personal: Places | None, checkout: Checkout | None, cwd: str
    ) -> None:
        self.label = "project"
        if places.vault == personal_vault():
            self.label = "personal"
            checkout = None
        if personal and personal.id == places.id:
            personal = None
        self.places = places
        self.personal = personal
        self.checkout = checkout
        self.cwd = cwd
        self._checker: Checker | None = None

    @property
    def checker(self) -> "Checker":
        """Tells whether a page is still fresh. A hook that finds no page never loads it."""
        if self._checker is None:
            from kbgit.base.verdicts import Checker

            self._checker = Checker(self.places, self.checkout)
        return self._checker

    @property
    def vaults(self) -> list[Places]:
        if self.personal:
            return [self.places, self.personal]
        return [self.places]
