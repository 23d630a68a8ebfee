import pytest

from kbgit.features.ingest.repository.manifests import read_manifest


@pytest.mark.parametrize(
    ("path", "text", "requires", "dependencies"),
    [
        (
            "pyproject.toml",
            '[project]\nrequires-python=">=3.11"\ndependencies=["a>1"]',
            ["Python >=3.11"],
            ["a>1"],
        ),
        ("setup.cfg", "[options]\ninstall_requires =\n  a\n  b", [], ["a", "b"]),
        ("setup.py", "exit(1)\nsetup(version=read(), install_requires=['a'])", [], ["a"]),
        ("requirements-dev.txt", "# tools\n-r base.txt\na==1  # pinned\n", [], ["a==1"]),
        (
            "web/package.json",
            '{"engines": {"node": ">=20"}, "dependencies": {"a": "^1"}}',
            ["node >=20"],
            ["a ^1"],
        ),
        (
            "Cargo.toml",
            '[package]\nrust-version="1.80"\n[dependencies]\na={version="1"}',
            ["Rust 1.80"],
            ["a 1"],
        ),
        (
            "go.mod",
            "module m\ngo 1.22\nrequire (\n\ta/b v1.0.0\n\tc v1 // indirect\n)",
            ["go 1.22"],
            ["a/b v1.0.0"],
        ),
        (
            "pom.xml",
            '<p xmlns="x"><dependency><artifactId>a</artifactId></dependency></p>',
            [],
            ["a"],
        ),
        ("Gemfile", "ruby '3.3'\ngem 'rack'", ["ruby '3.3'"], ["rack"]),
        ("Dockerfile", "FROM debian:12\nRUN apt-get install -y git", ["FROM debian:12"], ["git"]),
    ],
)
def test_requirements_are_read(path, text, requires, dependencies):
    manifest = read_manifest(path, text)
    assert (manifest.requires, manifest.dependencies) == (requires, dependencies)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("package.json", "[1]"),
        ("package.json", '{"name": 1, "description": {}}'),
        ("pyproject.toml", "project = 3"),
        ("setup.py", "print 'old'"),
        ("pom.xml", "<p>"),
    ],
)
def test_a_malformed_manifest_is_passed_over(path, text):
    assert read_manifest(path, text) is None
