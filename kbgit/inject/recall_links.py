"""Links in injected text. A page's name states its claim, so a link can repeat an outdated one."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_MOST_LINKS = 12


def is_only_links(text: str) -> bool:
    if "[[" not in text:
        return False
    before, *pieces = text.split("[[")
    rest = before + "".join([piece.partition("]]")[2] for piece in pieces])
    return not any(map(str.isalpha, rest))


def linked_names(text: str) -> list[str]:
    return [*dict.fromkeys(map(_name, text.split("[[")[1 : _MOST_LINKS + 1]))]


def with_warnings(text: str, warning: "Callable[[str], str]") -> str:
    """Return `text` with the `warning`, if any, for each linked page after its link."""
    before, *pieces = text.split("[[")
    for at, piece in enumerate(pieces):
        if note := warning(_name(piece)):
            pieces[at] = piece.replace("]]", f"]] ({note})", 1)
    return "[[".join([before, *pieces])


def _name(piece: str) -> str:
    """Return the file name in the text that follows a `[[`, as the index keeps it."""
    target = piece.partition("]]")[0].partition("|")[0].partition("#")[0]
    return target.strip("\\ ").rpartition("/")[2].lower().removesuffix(".md")
