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
    pieces: dict[Identity, Piece]
    section: dict[Identity, Identity]
    members: dict[Identity, list[Identity]]  # By heading, in order.
    before: dict[Identity, Identity]


def merge_bodies(
    base: str, one: str, other: str, rivals: Iterable[Collection[str]] = ()
) -> tuple[str, list[Clash]]:
    """The merged body and its clashes. Where a tie must be broken, `one` comes first.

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
        # If the sides settled a dispute in opposite ways, neither version may be lost.
        disputed = [index for index, piece in enumerate(old) if piece.digest in digests]
        chosen = {i: v.pieces[i] for v in versions[1:] for i in disputed if i in v.pieces}
        if len(chosen) > 1 and not chosen.keys() & kept.keys():
            kept.update({index: [piece] for index, piece in chosen.items()})
            clashes.append(Clash(tuple(chosen[index] for index in sorted(chosen))))
    pieces = _lay_out(_arrange(kept, *versions), kept, versions[1:])
    return join_pieces(pieces, choose(old_tail, first_tail, second_tail)), clashes


def _identify(base: list[Piece], side: list[Piece]) -> _Version:
    origin = align([p.key for p in base], [p.key for p in side], kind_of)
    version = _Version({}, {}, {_TOP: []}, {})
    copies: Counter[tuple[Identity, str]] = Counter()
    heading: Identity = _TOP
    previous: Identity = _TOP
    for index, piece in enumerate(side):
        is_heading = piece.kind == "heading"
        name = (_TOP, piece.key.casefold()) if is_heading else (heading, piece.key)
        identity: Identity = origin.get(index, (*name, copies[name]))
        copies[name] += index not in origin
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
    kept: dict[Identity, list[Piece]] = {}
    clashes = []
    stated = {e for i, p in one.pieces.items() if i not in base.pieces for e in _evidence(p)}
    for identity in {**one.pieces, **other.pieces}:
        old, first, second = (version.pieces.get(identity) for version in (base, one, other))
        if first and second:
            kept[identity] = _merge_piece(old, first, second)
            if len(kept[identity]) > 1:
                clashes.append(Clash(tuple(kept[identity])))
        elif (piece := first or second) is None:
            continue
        elif old is None:
            # Two compiles of one source word the same evidence differently. One wording is enough.
            if first or not _evidence(piece) or not _evidence(piece) <= stated:
                kept[identity] = [piece]
        elif piece.key != old.key:
            kept[identity] = [piece]
            clashes.append(Clash((piece,)))
    return kept, clashes


def _merge_piece(base: Piece | None, one: Piece, other: Piece) -> list[Piece]:
    if base is None:
        return [replace(one, citations=tuple(merge_sets((), one.citations, other.citations)))]
    if one.key == other.key or other.key == base.key:
        claim = choose(base.claim, one.claim, other.claim) if one.key == other.key else one.claim
    elif one.key == base.key:
        claim = other.claim
    elif _evidence(one) == _evidence(other) and _evidence(one) - _evidence(base):
        return [one]
    elif (runs := merge_runs(*(_parts(piece) for piece in (base, one, other)))) is not None:
        claim = "".join(runs)[:-1]
    else:
        return [one, other]
    citations = merge_sets(base.citations, one.citations, other.citations)
    return [Piece(one.gap, choose(base.marker, one.marker, other.marker), claim, tuple(citations))]


def _parts(piece: Piece) -> list[str]:
    """Lines of code or sentences of prose, each ending in one character of white space."""
    if piece.kind == "code":
        return [line + "\n" for line in piece.claim.split("\n")]
    if piece.kind in ("heading", "row"):
        return [piece.claim + " "]
    return [part for part in _SENTENCE.split(piece.claim + " ") if part]


def _arrange(
    kept: dict[Identity, list[Piece]], base: _Version, one: _Version, other: _Version
) -> list[Identity]:
    def section_of(identity: Identity) -> Identity:
        first, second = one.section.get(identity), other.section.get(identity)
        home = choose(base.section.get(identity), first, second)
        return next(s for s in (home, first, second) if s is not None)

    homes = defaultdict(set)
    for identity in kept:
        if identity in one.section or identity in other.section:
            homes[section_of(identity)].add(identity)
    pieces = {**other.pieces, **one.pieces}
    order: list[Identity] = []
    for heading in merge_order(list(base.members), list(one.members), list(other.members)):
        old, first, second = (version.members.get(heading, []) for version in (base, one, other))
        members = merge_order(old, first, second, lambda identity: pieces[identity].depth)
        members = [identity for identity in members if identity in homes[heading]]
        is_new = heading not in base.members and heading not in one.members
        only_repeats = is_new and second and not any(i in kept or i in base.pieces for i in second)
        if heading != _TOP and members:
            # A section that one side removed stays for what the other side added to it.
            order.append(heading)
            kept.setdefault(heading, [pieces[heading]])
        elif heading in kept and not only_repeats:
            order.append(heading)
        order += members
    return order


def _lay_out(
    order: list[Identity], kept: dict[Identity, list[Piece]], sides: tuple[_Version, ...]
) -> list[Piece]:
    """Keep the spacing of old neighbours, and space new ones so that neither joins the other."""
    result: list[Piece] = []
    previous: Identity = _TOP
    for identity in order:
        known = [s.pieces[identity].gap for s in sides if s.before.get(identity) == previous]
        for piece in kept[identity]:
            last = result[-1].kind if result else ""
            runs_on = piece.kind == "text" and last in ("text", "item")
            if known and (known[0] or not runs_on):
                gap = known[0]
            else:
                gap = "" if not last or (last == piece.kind and last in ("item", "row")) else "\n"
            result.append(replace(piece, gap=gap))
            known = []
        previous = identity
    return result
