"""Three-way merge of a page's body, by section and statement.

Each piece gets an identity that all three versions share. Its text, its section and its place
are then merged separately, so one side may move a statement while the other edits it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from kbgit.wiki.evidence import cited_ids
from kbgit.wiki.merge.align import align, choose, merge_order, merge_runs, merge_sets
from kbgit.wiki.merge.pieces import Piece, join_pieces, kind_of, split_pieces

# A position in the base, or for a new piece its section, its text and its count of earlier copies.
Identity = int | tuple["Identity", str, int]
_TOP = -1

_SENTENCE = re.compile(r"(?<=[.!?] )(?=[^a-z])|(?<=[.!?]\n)|(?<=[。！？])")


@dataclass(frozen=True)
class Clash:
    """Two versions of one statement, or one version that the other side removed."""

    versions: tuple[Piece, ...]


@dataclass(frozen=True)
class _Version:
    """One side's body, by the identities of its pieces."""

    pieces: dict[Identity, Piece]
    section: dict[Identity, Identity]  # The heading that each statement is under.
    members: dict[Identity, list[Identity]]  # By heading, in order.
    before: dict[Identity, Identity]  # The piece that each one follows.


def merge_bodies(
    base: str, one: str, other: str, rivals: Iterable[Collection[str]] = ()
) -> tuple[str, list[Clash]]:
    """Return the merged body and its clashes. Where a tie must be broken, `one` comes first.

    `rivals` are the digests of statements that `base` holds in dispute.
    """
    if one == other or base in (one, other):
        return choose(base, one, other), []
    (old, old_tail), (first, first_tail), (second, second_tail) = map(
        split_pieces, (base, one, other)
    )
    versions = _identify(old, old), _identify(old, first), _identify(old, second)
    kept, clashes = _merge_pieces(*versions)
    for digests in rivals:
        # If the sides resolved a dispute in opposite ways, neither version may be lost.
        chosen = _surviving(old, digests, versions[1:])
        if len(chosen) > 1 and not chosen.keys() & kept.keys():
            kept.update({index: [piece] for index, piece in chosen.items()})
            clashes.append(Clash(tuple(chosen[index] for index in sorted(chosen))))
    pieces = _lay_out(_arrange(kept, *versions), kept, versions[1:])
    return join_pieces(pieces, choose(old_tail, first_tail, second_tail)), clashes


def _surviving(
    base: list[Piece], digests: Collection[str], sides: Iterable[_Version]
) -> dict[int, Piece]:
    """Return the pieces with these digests that either side kept, by their position in `base`."""
    disputed = [index for index, piece in enumerate(base) if piece.digest in digests]
    return {i: side.pieces[i] for side in sides for i in disputed if i in side.pieces}


def _identify(base: list[Piece], side: list[Piece]) -> _Version:
    """Return the side's pieces under the identities that they share with `base`."""
    origin = align([p.key for p in base], [p.key for p in side], kind_of)
    version = _Version({}, {}, {_TOP: []}, {})
    copies: Counter[tuple[Identity, str]] = Counter()
    heading: Identity = _TOP
    previous: Identity = _TOP
    for index, piece in enumerate(side):
        is_heading = piece.kind == "heading"
        name = (_TOP, piece.key.casefold()) if is_heading else (heading, piece.key)
        identity: Identity = origin.get(index, (*name, copies[name]))
        if index not in origin:
            copies[name] += 1
        if is_heading:
            heading = identity
            version.members[heading] = []
        else:
            version.section[identity] = heading
            version.members[heading].append(identity)
        version.pieces[identity] = piece
        version.before[identity] = previous
        previous = identity
    return version


def _evidence(piece: Piece) -> set[str]:
    return set(cited_ids(piece.text))


def _merge_pieces(
    base: _Version, one: _Version, other: _Version
) -> tuple[dict[Identity, list[Piece]], list[Clash]]:
    """Return what each identity becomes (two pieces if the sides clash), and the clashes."""
    kept: dict[Identity, list[Piece]] = {}
    clashes = []
    newly_cited = _newly_cited(base, one)
    for identity, piece in {**one.pieces, **other.pieces}.items():
        old = base.pieces.get(identity)
        if identity in one.pieces and identity in other.pieces:
            kept[identity] = _merge_piece(old, one.pieces[identity], other.pieces[identity])
            if len(kept[identity]) > 1:
                clashes.append(Clash(tuple(kept[identity])))
        elif old is None:
            # Two compiles of one source word the same evidence differently. One wording is enough.
            is_repeat = _evidence(piece) and _evidence(piece) <= newly_cited
            if identity in one.pieces or not is_repeat:
                kept[identity] = [piece]
        elif piece.key != old.key:  # One side removed it, and the other changed it.
            kept[identity] = [piece]
            clashes.append(Clash((piece,)))
    return kept, clashes


def _newly_cited(base: _Version, side: _Version) -> set[str]:
    """Return the evidence that the side's new pieces cite."""
    cited: set[str] = set()
    for identity, piece in side.pieces.items():
        if identity not in base.pieces:
            cited |= _evidence(piece)
    return cited


def _merge_piece(base: Piece | None, one: Piece, other: Piece) -> list[Piece]:
    """Return one piece with both sides' edits, or both versions if they clash."""
    if base is None:
        return [replace(one, citations=tuple(merge_sets((), one.citations, other.citations)))]
    if one.key == other.key:
        claim = choose(base.claim, one.claim, other.claim)
    elif other.key == base.key:
        claim = one.claim
    elif one.key == base.key:
        claim = other.claim
    elif _evidence(one) == _evidence(other) and _evidence(one) - _evidence(base):
        return [one]  # Two compiles of one source have worded the same correction differently.
    elif (runs := merge_runs(*(_parts(piece) for piece in (base, one, other)))) is not None:
        claim = "".join(runs)[:-1]  # Without the white space that `_parts` adds.
    else:
        return [one, other]
    citations = merge_sets(base.citations, one.citations, other.citations)
    return [Piece(one.gap, choose(base.marker, one.marker, other.marker), claim, tuple(citations))]


def _parts(piece: Piece) -> list[str]:
    """Return lines of code or sentences of prose, each ending in one character of white space."""
    if piece.kind == "code":
        return [line + "\n" for line in piece.claim.split("\n")]
    if piece.kind in ("heading", "row"):
        return [piece.claim + " "]
    return [part for part in _SENTENCE.split(piece.claim + " ") if part]


def _arrange(
    kept: dict[Identity, list[Piece]], base: _Version, one: _Version, other: _Version
) -> list[Identity]:
    """Return the kept pieces in order. A heading that is still needed is put back in `kept`."""
    by_section = _by_section(kept, base, one, other)
    pieces = {**other.pieces, **one.pieces}
    order: list[Identity] = []
    for heading in merge_order(list(base.members), list(one.members), list(other.members)):
        old, first, second = (version.members.get(heading, []) for version in (base, one, other))
        members = merge_order(old, first, second, lambda identity: pieces[identity].depth)
        members = [identity for identity in members if identity in by_section[heading]]
        if heading != _TOP and members:
            # A section that one side removed stays for what the other side added to it.
            order.append(heading)
            kept.setdefault(heading, [pieces[heading]])
        elif heading in kept and not _held_only_repeats(heading, kept, base, one, other):
            order.append(heading)
        order += members
    return order


def _by_section(
    kept: Iterable[Identity], base: _Version, one: _Version, other: _Version
) -> dict[Identity, set[Identity]]:
    """Return the kept statements by the heading that each ends up under."""
    members: dict[Identity, set[Identity]] = defaultdict(set)
    for identity in kept:
        first, second = one.section.get(identity), other.section.get(identity)
        for section in (choose(base.section.get(identity), first, second), first, second):
            if section is not None:
                members[section].add(identity)
                break
    return members


def _held_only_repeats(
    heading: Identity, kept: Collection[Identity], base: _Version, one: _Version, other: _Version
) -> bool:
    """Return True if `other` added the section, and all in it was dropped as said already."""
    if heading in base.members or heading in one.members:
        return False
    members = other.members.get(heading, [])
    return bool(members) and not any(each in kept or each in base.pieces for each in members)


def _lay_out(
    order: list[Identity], kept: dict[Identity, list[Piece]], sides: tuple[_Version, ...]
) -> list[Piece]:
    """Return the pieces in `order`, each with the blank lines that go before it."""
    result: list[Piece] = []
    previous: Identity = _TOP
    previous_kind = ""
    for identity in order:
        known = [s.pieces[identity].gap for s in sides if s.before.get(identity) == previous]
        for piece in kept[identity]:
            result.append(replace(piece, gap=_gap(previous_kind, piece.kind, known)))
            previous_kind = piece.kind
            known = []
        previous = identity
    return result


def _gap(previous_kind: str, kind: str, known_gaps: list[str]) -> str:
    """Keep the spacing of old neighbours, and space new ones so that neither joins the other."""
    would_run_on = kind == "text" and previous_kind in ("text", "item")
    if known_gaps and (known_gaps[0] or not would_run_on):
        return known_gaps[0]
    continues_list = previous_kind == kind and kind in ("item", "row")
    if not previous_kind or continues_list:
        return ""
    return "\n"
