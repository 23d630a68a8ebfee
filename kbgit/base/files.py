"""Reads that tolerate a missing or damaged file, and writes that survive a kill."""

import marshal
import os


def read_bytes(path: str) -> bytes | None:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def read_line(path: str) -> str:
    """Return the text of a one-line file, or "" if there is none."""
    return os.fsdecode(read_bytes(path) or b"").strip()


def modified(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0


def write_atomic(path: str, data: bytes, *, durable: bool = False, mode: int = 0o600) -> None:
    """Replace `path` in one step. `durable` is for what cannot be rebuilt after a power cut."""
    folder, name = os.path.split(path)
    temporary = os.path.join(folder, f".{name[:40]}.{os.urandom(6).hex()}.kbtmp")
    try:
        with open(temporary, "xb", opener=lambda p, flags: _open(p, flags, mode)) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(temporary, path)
    except BaseException:
        remove(temporary)
        raise


def append_line(path: str, line: str) -> None:
    """Append with a single write, so that concurrent writers do not interleave."""
    with open(path, "ab", buffering=0, opener=_open) as file:
        file.write(line.encode("utf-8", "replace") + b"\n")


def _open(path: str, flags: int, mode: int = 0o600) -> int:
    """Open a file for writing, and make its folder if that is missing."""
    try:
        return os.open(path, flags, mode)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        return os.open(path, flags, mode)


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass


def remove_tree(folder: "str | os.PathLike[str]") -> None:
    """Remove a folder as far as possible, with the read-only files that git keeps objects in."""
    import shutil

    shutil.rmtree(folder, ignore_errors=True)
    if os.path.islink(folder):
        return
    # Windows refuses to delete a file until it is writable.
    for top, _, names in os.walk(folder):
        for name in names:
            path = os.path.join(top, name)
            try:
                if not os.path.islink(path):
                    os.chmod(path, 0o600)
            except OSError:
                continue
    shutil.rmtree(folder, ignore_errors=True)


def read_cache(path: str) -> object | None:
    """Return what `write_cache` stored, or None if it is missing or damaged."""
    try:
        value: object = marshal.loads(read_bytes(path) or b"")
    except (EOFError, ValueError, TypeError, OSError):
        return None
    return value


def write_cache(path: str, value: object) -> None:
    """Store plain values with marshal, which costs a hook no import."""
    write_atomic(path, marshal.dumps(value))  # type: ignore[arg-type]


def short_name(*parts: str) -> str:
    """Return a short hash of `parts`, for a file name or key. hashlib is too slow to import."""
    number = int.from_bytes("\0".join(parts).encode("utf-8", "replace"), "big")
    return f"{number % (10**30 + 57):x}"
