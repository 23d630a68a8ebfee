"""The user's settings. They come from the environment and the user's own config folder alone:
no file in a project or a vault can choose a back end, run a command or raise a cap.
"""

import os
from typing import Any, NamedTuple

from kbgit.base import local_files
from kbgit.base.errors import KbError, UsageError
from kbgit.base.files import read_bytes, read_cache, write_atomic, write_cache
from kbgit.base.paths import cache_home, config_home

Value = str | float | bool | tuple[str, ...]

_TRUE, _FALSE = ("true", "yes", "on", "1"), ("false", "no", "off", "0")


class Setting(NamedTuple):
    default: Value
    help: str
    choices: tuple[str, ...] = ()
    variable: str = ""


class Found(NamedTuple):
    value: Value
    origin: str  # a variable, a file, or "default"


SETTINGS = {
    "backend": Setting(
        "offline",
        "What turns sessions into pages; `kb init` chooses your agent's own client",
        ("offline", "claude-code", "codex", "gemini", "anthropic", "openai", "command"),
        "KB_BACKEND",
    ),
    "model": Setting("", "The model's name, if not the back end's default", variable="KB_MODEL"),
    "command": Setting("", "The program of the `command` back end", variable="KB_COMMAND"),
    "endpoint": Setting("", "The base URL of the model's API", variable="KB_ENDPOINT"),
    "provider": Setting(
        "anthropic", "Who serves the `anthropic` back end", ("anthropic", "bedrock", "vertex")
    ),
    "parallel_calls": Setting(4.0, "Model calls at once, when learning from past sessions"),
    "model_timeout": Setting(300.0, "Seconds to wait for one answer"),
    "daily_cost": Setting(2.0, "Dollars that the worker may spend in a day"),
    "daily_calls": Setting(100.0, "Model calls that the worker may make in a day"),
    "input_price": Setting(0.0, "Dollars for a million input tokens, if kb lacks the price"),
    "output_price": Setting(0.0, "Dollars for a million output tokens, if kb lacks the price"),
    "capture.exclude": Setting((), "Paths or patterns whose sessions and files are not captured"),
    "compile.when": Setting("auto", "When the worker compiles", ("auto", "daily", "manual")),
    "capture.idle_minutes": Setting(10.0, "Quiet minutes before the worker captures a session"),
    "dream.days": Setting(0.0, "Days between the worker's runs of `kb dream`; 0 is never"),
    "dream.idle_days": Setting(
        180.0, "Idle days before `kb dream` would archive a page; 0 is never"
    ),
    "inject.mode": Setting(
        "brief", "What a session starts with", ("brief", "lazy", "eager", "off")
    ),
    "inject.pending": Setting(True, "Mention sources that are not compiled yet"),
    "inject.prompts": Setting(True, "Add relevant pages to each prompt"),
    "inject.files": Setting(True, "Add a file's pages when the agent reads or writes it"),
    "inject.guards": Setting(True, "Let guarded pages stop a command or an edit once a session"),
    "search.embedder": Setting(
        "Xenova/all-MiniLM-L6-v2", "A hub name, a folder, or `off`", variable="KB_EMBEDDER"
    ),
    "search.reranker": Setting(
        "cross-encoder/ms-marco-MiniLM-L6-v2", "A hub name, a folder, `model`, or `off`"
    ),
    "search.semantic_hook": Setting(False, "Use embeddings in the prompt hook, which slows it"),
    "remote": Setting("", "Where to push and pull: a URL or a project remote, if not `origin`"),
    "branch": Setting("kb/memory", "The memory branch's name on the remote"),
    "auto_sync": Setting(False, "Let the worker pull and push, if the remote is marked private"),
}


def settings_file(vault_id: str = "") -> str:
    """Return one vault's file, or with no id the file for all of this user's vaults."""
    name = os.path.join("vaults", f"{vault_id}.yaml") if vault_id else "config.yaml"
    return os.path.join(config_home(), name)


class Settings:
    """The environment wins over the vault's file, and that over the file for all vaults."""

    def __init__(self, vault_id: str = "") -> None:
        self.vault_id = vault_id
        self.files = tuple(dict.fromkeys((settings_file(vault_id), settings_file())))

    def lookup(self, key: str) -> Found:
        setting = _setting(key)
        layers = [(setting.variable, os.environ.get(setting.variable) or None)]
        layers += [(path, _read(path).get(key)) for path in self.files]
        for origin, raw in layers:
            if raw is not None:
                return Found(_parse(key, raw, f", as it is in {origin}"), origin)
        return Found(setting.default, "default")

    def text(self, key: str) -> str:
        return str(self.lookup(key).value)

    def number(self, key: str) -> float:
        return float(self.text(key))

    def flag(self, key: str) -> bool:
        return bool(self.lookup(key).value)

    def items(self, key: str) -> tuple[str, ...]:
        value = self.lookup(key).value
        assert isinstance(value, tuple)
        return value

    def set(self, key: str, text: str | None, dry_run: bool = False) -> None:
        """Store a value, or with None remove it. Comments in the file stay."""
        import io

        from ruamel.yaml import YAML

        _setting(key)
        if text and text.encode("utf-8", "replace").decode() != text:
            raise UsageError(f"the value for {key} is not UTF-8", "type it in a UTF-8 terminal")
        path = self.files[0]
        _read(path)  # Raises if the file is not valid YAML.
        yaml = YAML()
        yaml.preserve_quotes = True
        yaml.width = 1 << 20
        stored = yaml.load(read_bytes(path) or b"") or {}
        group, _, name = key.partition(".")
        if isinstance(stored.get(group), dict):
            stored[group].pop(name, None)
        if text is None:
            stored.pop(key, None)
        else:
            value = _parse(key, text, "")
            stored[key] = list(value) if isinstance(value, tuple) else value
        stream = io.BytesIO()
        if stored:
            yaml.dump(stored, stream)
        if not dry_run:
            write_atomic(os.path.realpath(path), stream.getvalue(), durable=True)


def _setting(key: str) -> Setting:
    if key not in SETTINGS:
        from difflib import get_close_matches

        close = get_close_matches(key, SETTINGS, 1)
        hint = f"did you mean {close[0]}?" if close else "`kb config` lists them"
        raise UsageError(f"there is no setting named {key}", hint)
    return SETTINGS[key]


def _parse(key: str, raw: object, where: str) -> Value:
    setting = SETTINGS[key]
    text = str(raw).strip()
    if isinstance(setting.default, tuple):
        parts = raw if isinstance(raw, list) else text.split(",")
        return tuple(str(part).strip() for part in parts if str(part).strip())
    if isinstance(setting.default, bool):
        if text.lower() in _TRUE + _FALSE:
            return text.lower() in _TRUE
        expected = "true or false"
    elif isinstance(setting.default, float):
        if text.replace(".", "", 1).isdecimal():
            return float(text)
        expected = "a number that is not negative"
    elif not setting.choices:
        return text
    elif text.lower() in setting.choices:
        return text.lower()
    else:
        expected = "one of " + ", ".join(setting.choices)
    raise UsageError(f"{key} cannot be {text!r}{where}", f"make it {expected}")


def _read(path: str) -> dict[str, Any]:
    """Return the file's keys, flattened. The parse is cached, as importing YAML is slow."""
    data = read_bytes(path)
    if not data:
        return {}
    cache = os.path.join(cache_home(), local_files.PARSED_SETTINGS, os.path.basename(path))
    match read_cache(cache):
        case (parsed_data, dict(parsed)) if parsed_data == data:
            return parsed
    from contextlib import suppress

    from kbgit.wiki import frontmatter
    from kbgit.wiki.decoding import decode

    stored, problem = frontmatter.load(decode(data), first_line=1)
    if problem:
        raise KbError(f"{path}:{problem.line} has {problem.message}", "correct that line")
    flat: dict[str, Any] = {}
    for key, value in stored.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{name}": item for name, item in value.items()}
        else:
            flat[key] = value
    with suppress(OSError):
        write_cache(cache, (data, flat))
    return flat
