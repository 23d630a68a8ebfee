"""The vaults that a session draws on, and where it works."""

from kbgit.base.paths import Checkout, Places, personal_vault
from kbgit.base.verdicts import Checker


class Memory:
    __slots__ = ("checker", "checkout", "cwd", "label", "personal", "places")

    def __init__(
        self, places: Places, personal: Places | None, checkout: Checkout | None, cwd: str
    ) -> None:
        self.places = places
        self.label = "personal" if places.vault == personal_vault() else "project"  # of `places`
        self.personal = personal if personal and personal.id != places.id else None
        self.checkout = checkout if self.label == "project" else None
        self.checker = Checker(places, self.checkout)
        self.cwd = cwd

    @property
    def vaults(self) -> list[Places]:
        return [self.places, self.personal] if self.personal else [self.places]
