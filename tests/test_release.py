"""What a release depends on: one version, the surface of earlier releases, and the workflows."""

import json
import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from tests.support.surface import surface

ROOT = Path(__file__).parents[1]
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
RELEASED = ROOT / "tests/released"


def test_the_plugin_and_the_changelog_have_the_packages_version():
    plugin = json.loads((ROOT / ".claude-plugin/plugin.json").read_text())
    releases = re.findall(r"^## (\d\S*)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)
    assert (plugin["version"], releases[0]) == (VERSION, VERSION)
    assert (RELEASED / f"{VERSION}.txt").is_file()


def test_nothing_that_was_released_is_gone_or_has_moved():
    """To break a promise on purpose, delete its line and add an upgrade step to the changelog."""
    promised = {line for path in RELEASED.iterdir() for line in path.read_text().splitlines()}
    assert sorted(promised - set(surface())) == []


def test_the_workflows_pass_actionlint():
    program = os.environ.get("KB_TEST_ACTIONLINT") or shutil.which("actionlint")
    if not program:
        pytest.skip("needs actionlint, as KB_TEST_ACTIONLINT")
    workflows = list(ROOT.glob(".github/workflows/*.yml"))
    done = subprocess.run([program, *workflows], cwd=ROOT, capture_output=True, text=True)
    assert workflows and done.returncode == 0, done.stdout + done.stderr
