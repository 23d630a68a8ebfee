"""The vaults that a session draws on, and where it works."""

from kbgit.base.paths import Checkout, Places, personal_vault
from kbgit.base.verdicts import Checker


class Memory:
    """`places` is the main vault: the project's, or outside a project the personal one."""

    __slots__ = ("checker", "checkout", "cwd", "label", "personal", "places")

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
        self.checker = Checker(places, checkout)
        self.cwd = cwd

    @property
    def vaults(self) -> list[Places]:
        if self.personal:
            return [self.places, self.personal]
        return [self.places]
