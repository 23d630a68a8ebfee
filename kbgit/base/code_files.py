"""Reads the files that pages name. A page is untrusted, so nothing leaves the checkout."""

import os
import stat

# Hex digits kept of an id or a fingerprint.
ID_LENGTH = 12
MAX_FILE_BYTES = 20_000_000
# hashlib is faster than the built-in hash, but loading OpenSSL costs a hook milliseconds.
_WORTH_OPENSSL = 256_000
_HAVE_KEYS = (".json", ".yaml", ".yml", ".toml", ".md", "makefile")


def clean_path(text: str) -> str:
    """Return the path in git's spelling, or "" if it could reach outside the tracked files."""
    text = text.strip().replace("\\", "/")
    parts = [part for part in text.split("/") if part not in ("", ".")]
    is_absolute = text.startswith(("/", "~/")) or text[1:3] == ":/"
    if not text or len(text) > 1000 or is_absolute:
        return ""
    has_controls = not text.isprintable() and min(text) < " "
    if has_controls or ".." in parts or "/.git/" in f"/{text.lower()}/":
        return ""
    return "/".join(parts) or "."


def split_ref(text: str) -> tuple[str, str]:
    """Return a ref's path and symbol. Line numbers, as in `a.py:12`, mean the whole file."""
    text = text.strip()
    # In `C#/Main.cs` the first `#` belongs to a folder.
    cut = text.find("#", text.rfind("/") + 1)
    first = text.find("#")
    if first > 0 and text[:first].lower().endswith(_HAVE_KEYS):
        cut = first  # A key or a heading may have a slash in it.
    if cut >= 0:
        path, symbol = text[:cut], text[cut + 1 :]
    else:
        path, _, symbol = text.partition("::")
    stem, colon, lines = path.partition(":")
    if colon and lines.replace("-", "").replace(":", "").isdigit():
        path = stem
    if symbol[:1] == "L" and symbol.replace("L", "").replace("-", "").isdigit():
        symbol = ""
    if not symbol.isprintable():
        return "", ""
    return clean_path(path), symbol.strip()


def locate(root: str, path: str) -> str:
    """Return the full path, or "" if a folder on the way is a symbolic link."""
    *folders, name = path.split("/")
    for folder in folders:
        root += os.sep + folder
        if os.path.islink(root):
            return ""
    return root + os.sep + name


def read_code(root: str, path: str) -> bytes | None:
    """Return a regular file's bytes, or the text of a link, as git would store it."""
    full = locate(root, path)
    try:
        status = os.lstat(full)
        if stat.S_ISLNK(status.st_mode):
            return os.fsencode(os.readlink(full))
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE_BYTES:
            return None
        with open(full, "rb", buffering=0) as file:
            return file.read()
    except (OSError, ValueError):
        return None


def unix_lines(data: bytes) -> bytes:
    """Undo what `eol=crlf` does on checkout. Binary files stay as they are."""
    if b"\0" in data[:8000]:
        return data
    return data.replace(b"\r\n", b"\n")


def blob_id(data: bytes, algorithm: str = "sha1") -> str:
    """Return the start of the id that git gives a file with this content."""
    stored = b"blob %d\0%b" % (len(data), data)
    if algorithm == "sha1" and len(data) < _WORTH_OPENSSL:
        try:
            from _sha1 import sha1  # type: ignore[import-not-found]

            return str(sha1(stored).hexdigest()[:ID_LENGTH])
        except ImportError:
            pass
    import hashlib

    return hashlib.new(algorithm, stored).hexdigest()[:ID_LENGTH]


def is_one_of(data: bytes, blobs: set[str] | frozenset[str]) -> bool:
    """Return True if git could store `data` under one of these ids."""
    return bool(matching_blob(data, blobs))


def matching_blob(data: bytes, blobs: set[str] | frozenset[str]) -> str:
    """Return the one of `blobs` that git could store `data` under, or ""."""
    unix = unix_lines(data)
    forms = [data] if unix == data else [unix, data]
    ids = (blob_id(form, name) for name in ("sha1", "sha256") for form in forms)
    return next((blob for blob in ids if blob in blobs), "")
