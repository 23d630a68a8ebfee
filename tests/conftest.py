"""Every test gets a scratch HOME, a clean environment, and no agent program on PATH."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.isolation import isolate
from tests.support.running import run_in_process, run_process
from tests.support.vaults import make_project, make_workspace

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"
_PROGRAMS = (
    "git sh bash env cat cp mv rm ls ln mkdir mktemp chmod dirname basename readlink sed grep awk "
    "tr cut head tail sort wc sleep touch true false printf uname id tar base64 which"
).split()


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    """The only folder on PATH: git, the shell's basics, and this environment's own programs."""
    folder = tmp_path_factory.mktemp("bin")
    for name in _PROGRAMS:
        if found := shutil.which(name, path=os.defpath) or shutil.which(name):
            (folder / name).symlink_to(found)
    for name in ("kb", "pre-commit"):
        (folder / name).symlink_to(Path(sys.executable).with_name(name))
    for name in ("python", "python3"):
        (folder / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
        (folder / name).chmod(0o755)
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch, programs):
    folder = tmp_path_factory.mktemp("home")
    isolate(monkeypatch, folder, programs)
    return folder


@pytest.fixture
def project(tmp_path, monkeypatch, home):
    """A code repository with one commit, and the working folder."""
    root = make_project(tmp_path / "project")
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def ws(project):
    """The project's workspace, with a new vault and no agent wired."""
    return make_workspace(project)


@pytest.fixture
def kb():
    return run_in_process


@pytest.fixture
def kb_process():
    return run_process


@pytest.fixture
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the outside test data in ../shared")
    return SHARED
