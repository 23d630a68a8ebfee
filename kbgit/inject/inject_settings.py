"""The `inject.*` settings for hooks, which cannot afford to parse YAML."""

import os

from kbgit.base import local_files
from kbgit.base.files import read_bytes, read_cache, write_cache
from kbgit.base.paths import Places, config_home

Values = dict[str, object]
DEFAULTS: Values = {
    "mode": "brief",
    "pending": True,
    "prompts": True,
    "files": True,
    "guards": True,
}


def inject_settings(places: Places) -> Values:
    """Return the settings. They are parsed only if a file that mentions them has changed."""
    files = settings_files(places)
    if not any(b"inject" in data for data in files):
        return DEFAULTS
    if (values := _cached(places, files)) is None:
        from kbgit.inject.brief_cache import rebuild

        rebuild(places)
        values = _cached(places, files)
    return {**DEFAULTS, **(values or {})}


def settings_files(places: Places) -> list[bytes]:
    """Return the contents of the user's settings for this vault, and for all vaults."""
    names = (os.path.join("vaults", f"{places.id}.yaml"), "config.yaml")
    return [read_bytes(os.path.join(config_home(), name)) or b"" for name in names]


def cache_settings(places: Places, files: list[bytes], values: Values) -> None:
    """Remember that `files`, read before they were parsed, hold `values`."""
    if _cached(places, files) != values:
        write_cache(places.in_cache(local_files.INJECT_SETTINGS), (files, values))


def _cached(places: Places, files: list[bytes]) -> Values | None:
    cached = read_cache(places.in_cache(local_files.INJECT_SETTINGS))
    if not isinstance(cached, tuple) or cached[:1] != (files,):
        return None
    values: Values = cached[1]
    return values
