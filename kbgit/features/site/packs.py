"""What the site shows of the packs in a vault: their pages, and their versions."""

from collections import defaultdict
from collections.abc import Iterator

from kbgit.features.packs.entries import entry_of
from kbgit.features.packs.versions import (
    PACKS,
    VERSION_FILE,
    Version,
    latest_versions,
    read_version,
)
from kbgit.features.site.cards import LONGEST_TEXT
from kbgit.features.site.records import Record
from kbgit.features.site.timeline import Timeline
from kbgit.features.site.vault_reader import VaultReader


def pack_records(timeline: Timeline, vault: VaultReader) -> Iterator[Record]:
    """Yield the latest version of each pack, without its origin, which may be a private address."""
    masker, versions = vault.masker, _versions(timeline, vault)
    latest = latest_versions(vault.snapshot)
    for name in sorted(latest, key=lambda name: (name != "project", name)):
        pack = latest[name]
        yield {
            "key": vault.prefix + masker.text(name),
            "name": masker.text(name),
            "kind": pack.scope.kind,
            "number": pack.number,
            "purpose": masker.text(pack.scope.purpose),
            "uses": [masker.text(n) for n in (pack.scope.extends, *pack.scope.includes) if n],
            "personal": bool(vault.prefix),
            "items": list(_items(timeline, vault, pack)),
            "versions": versions[name][::-1],
        }


def _items(timeline: Timeline, vault: VaultReader, pack: Version) -> Iterator[Record]:
    """Yield the pack's pages: by number, or by title if installed, as those are not in the site."""
    for path, (section, _, _) in pack.items.items():
        item = {"section": vault.masker.text(section)}
        if (number := timeline.find(vault, path, "")) is not None:
            yield {**item, "page": number}
        elif path.startswith(PACKS) and path in vault.snapshot:
            entry = entry_of(vault.page(path, vault.snapshot.blob_id(path)))
            line = {"title": entry.title, "type": entry.type, "summary": entry.summary}
            yield item | {key: text[:LONGEST_TEXT] for key, text in line.items()}


def _versions(timeline: Timeline, vault: VaultReader) -> dict[str, list[tuple[int, str, str]]]:
    """Return for each pack the step, number and summary of each version, oldest first."""
    found = defaultdict(list)
    for number, step in enumerate(timeline.steps):
        if step.vault is not vault or step.is_merge:
            continue
        for file in step.revision.files:
            if not (file.blob and VERSION_FILE.fullmatch(file.path)):
                continue
            if version := read_version(file.path, vault.read(file.path, file.blob)):
                summary = vault.masker.text(version.summary)
                found[version.name].append((number, version.number, summary))
    return found
