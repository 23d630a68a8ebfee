"""The vault format's version. It is checked without a YAML parser, before anything is decoded."""

from kbgit.base.errors import KbError

FORMAT = 1
SCHEMA_FILE = "kb.yaml"


def check_format(data: bytes | None, where: str) -> None:
    for line in (data or b"").decode("utf-8-sig", "replace").splitlines():
        key, _, value = line.partition("#")[0].partition(":")
        version = value.strip().strip("\"'")
        if key.rstrip() == "format" and version.isdecimal() and int(version) > FORMAT:
            raise KbError(
                f"{where} has format {version}, newer than the format {FORMAT} that this kb reads",
                "upgrade kb; the vault was not changed",
            )
