"""Puts a real client on the test's PATH, set up for a loopback server as a user would have it."""

import json
import os
import shlex

import tomlkit

from tests.support.clients import Claude, Codex, Gemini
from tests.support.vaults import write_files

_CLIENTS = {"claude": Claude, "codex": Codex, "gemini": Gemini}


def put_on_path(name, script, tmp_path, monkeypatch):
    write_files(tmp_path, {f"bin/{name}": f"#!/bin/sh\n{script}\n"})
    (tmp_path / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")


def install_client(name, server, tmp_path, home, monkeypatch):
    client = _CLIENTS[name](tmp_path, server.url, home)
    put_on_path(name, f'exec {shlex.join(client.program())} "$@"', tmp_path, monkeypatch)
    for variable, value in client.environment().items():
        if variable != "PATH":
            monkeypatch.setenv(variable, value)
    if name == "codex":
        write_files(home, {".codex/config.toml": tomlkit.dumps(codex_settings(server))})
    if name == "gemini":
        auth = json.dumps({"security": {"auth": {"selectedType": "gemini-api-key"}}})
        write_files(home, {".gemini/settings.json": auth})
    return client


def codex_settings(server):
    provider = {"name": "x", "base_url": f"{server.url}/v1", "env_key": "LOOPBACK_KEY"}
    provider |= {"wire_api": "responses", "request_max_retries": 0, "stream_max_retries": 0}
    return {"model_provider": "loopback", "model_providers": {"loopback": provider}}


def files_holding(text, *folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path for path in files if text.encode() in path.read_bytes()]
