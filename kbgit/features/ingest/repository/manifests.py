"""What build files declare: requirements, dependencies and commands. They are only parsed."""

import ast
import configparser
import json
import re
import tomllib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from typing import Any
from xml.etree import ElementTree

_MALFORMED = (
    *(ValueError, SyntaxError, TypeError, AttributeError, KeyError, configparser.Error),
    *(RecursionError, MemoryError),  # How parsers meet deep nesting.
)
_DEVELOPMENT_EXTRA = re.compile(
    r"dev(el(op(ment)?)?)?|test(s|ing)?|docs?|documentation|lint(ing)?|typing|ci|qa|coverage", re.I
)
_MAKE_RULE = re.compile(r"^([A-Za-z][\w./ -]*?) *::?(?![:=])(.*)\n((?:\t.*\n|#.*\n|\n)*)", re.M)
_NPM_RUN = "npm run "


@dataclass(frozen=True)
class Manifest:
    kind: str
    name: str = ""
    description: str = ""
    requires: list[str] = field(default_factory=list)  # runtimes, tools and images
    dependencies: list[str] = field(default_factory=list)
    development: list[str] = field(default_factory=list)
    commands: dict[str, str] = field(default_factory=dict)  # name: what it runs
    extras: dict[str, list[str]] = field(default_factory=dict)  # optional features' dependencies
    package_manager: str = ""  # for Node.js, if the file names one


def _pairs(table: object) -> list[str]:
    def version(value: object) -> object:
        return value.get("version", "") if isinstance(value, dict) else value

    if not isinstance(table, dict):
        return []
    return [f"{name} {version(value)}".strip() for name, value in table.items()]


def _texts(values: Iterable[object]) -> list[str]:
    return [value for value in values if isinstance(value, str)]


def _find(pattern: str, text: str) -> list[str]:
    return list(dict.fromkeys(found.strip() for found in re.findall(pattern, text, re.MULTILINE)))


def _runtime_extras(extras: dict[str, Any]) -> dict[str, list[str]]:
    return {
        name: _texts(items.strip().split("\n") if isinstance(items, str) else items)
        for name, items in extras.items()
        if not _DEVELOPMENT_EXTRA.fullmatch(name)
    }


def _pyproject(text: str) -> Manifest:
    data = tomllib.loads(text)
    project, poetry = data.get("project", {}), data.get("tool", {}).get("poetry", {})
    extras = {**project.get("optional-dependencies", {}), **poetry.get("extras", {})}
    groups = [items for name, items in extras.items() if _DEVELOPMENT_EXTRA.fullmatch(name)]
    groups += data.get("dependency-groups", {}).values()
    return Manifest(
        "Python",
        project.get("name") or poetry.get("name", ""),
        project.get("description") or poetry.get("description", ""),
        [f"Python {wanted}" for wanted in _texts([project.get("requires-python")])],
        _texts(project.get("dependencies", [])) + _pairs(poetry.get("dependencies")),
        _texts(item for group in groups for item in group),
        {**project.get("scripts", {}), **poetry.get("scripts", {})},
        _runtime_extras(extras),
    )


def _setuptools(options: dict[str, Any], scripts: Iterable[str]) -> Manifest:
    needs = options.get("install_requires", [])
    if isinstance(needs, str):
        needs = needs.split("\n")
    return Manifest(
        "Python",
        options.get("name", ""),
        options.get("description", ""),
        [f"Python {wanted}" for wanted in _texts([options.get("python_requires")])],
        _texts(filter(None, needs)),
        commands={s.split("=")[0].strip(): s.split("=")[1].strip() for s in scripts if "=" in s},
        extras=_runtime_extras(options.get("extras_require", {})),
    )


def _setup_cfg(text: str) -> Manifest:
    parser = configparser.RawConfigParser()
    parser.read_string(text)
    options: dict[str, Any] = {
        key: value
        for name in ("metadata", "options")
        if name in parser
        for key, value in parser.items(name)
    }
    if "options.extras_require" in parser:
        options["extras_require"] = dict(parser.items("options.extras_require"))
    scripts = parser.get("options.entry_points", "console_scripts", fallback="")
    return _setuptools(options, scripts.split("\n"))


def _setup_py(text: str) -> Manifest:
    options = {}
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("setup"):
            for keyword in node.keywords:
                try:
                    options[keyword.arg or ""] = ast.literal_eval(keyword.value)
                except ValueError:
                    continue  # Only running the file would give this value.
    points = options.get("entry_points")
    if not isinstance(points, dict):
        points = {}
    return _setuptools(options, points.get("console_scripts", []))


def _package_json(text: str) -> Manifest:
    data = json.loads(text)
    name, programs = data.get("name", ""), data.get("bin", {})
    if isinstance(programs, str):
        programs = {name: programs}
    manager, _, version = data.get("packageManager", "").partition("+")[0].partition("@")
    optional = _pairs(data.get("optionalDependencies"))
    return Manifest(
        "Node.js",
        name,
        data.get("description", ""),
        _pairs(data.get("engines")) + ([f"{manager} {version}".strip()] if manager else []),
        _pairs(data.get("dependencies")) + _pairs(data.get("peerDependencies")),
        _pairs(data.get("devDependencies")),
        {
            **programs,
            **{_NPM_RUN + key: value for key, value in data.get("scripts", {}).items()},
        },
        {"optionalDependencies": optional} if optional else {},
        manager,
    )


def run_with(manifest: Manifest, package_manager: str) -> Manifest:
    """Return the manifest with its scripts as this package manager runs them."""
    commands = {
        name.replace(_NPM_RUN, f"{package_manager} run ", 1): target
        for name, target in manifest.commands.items()
    }
    return replace(manifest, commands=commands)


def _cargo(text: str) -> Manifest:
    data = tomllib.loads(text)
    package = data.get("package", {})
    return Manifest(
        "Rust",
        package.get("name", ""),
        "".join(_texts([package.get("description")])),
        [f"Rust {wanted}" for wanted in _texts([package.get("rust-version")])],
        _pairs(data.get("dependencies")) + _pairs(data.get("workspace", {}).get("dependencies")),
        _pairs(data.get("dev-dependencies")),
        {entry["name"]: entry.get("path", "src/main.rs") for entry in data.get("bin", [])},
    )


def _go_mod(text: str) -> Manifest:
    return Manifest(
        "Go",
        "".join(_find(r"^module +(\S+)", text)),
        requires=_find(r"^(go \d\S*)", text),
        dependencies=_find(r"^(?:require |\s+)(\S+ v\S+)$", text),
    )


def _pom(text: str) -> Manifest:
    root = ElementTree.fromstring(text)
    return Manifest(
        "Java",
        root.findtext("{*}artifactId", ""),
        root.findtext("{*}description", ""),
        [
            f"Java {v}"
            for v in _find(
                r"<(?:maven\.compiler\.(?:source|release)|java\.version)>(\d[^<]*)", text
            )
        ],
        [
            ":".join(
                filter(None, (d.findtext("{*}" + k) for k in ("groupId", "artifactId", "version")))
            )
            for d in root.iterfind(".//{*}dependency")
        ],
    )


def _listing(kind: str, dependencies: str, requires: str = "(?!)") -> Callable[[str], Manifest]:
    """A reader for a file that needs no more than a pattern for each list."""
    return lambda text: Manifest(kind, "", "", _find(requires, text), _find(dependencies, text))


def _makefile(text: str) -> Manifest:
    commands: dict[str, str] = {}
    unwrapped = re.sub(r"[ \t]*\\\n\s*", " ", text + "\n")
    for targets, rest, recipe in _MAKE_RULE.findall(unwrapped):
        needs, _, inline = rest.partition("#")[0].partition(";")
        if "=" in needs:
            continue  # It sets a variable for the target.
        lines = [line.strip().lstrip("@-+") for line in (inline, *recipe.split("\n"))]
        steps = [line for line in lines if line and not line.startswith("#")]
        if needs.strip():
            steps.insert(0, "make " + " ".join(needs.replace("|", " ").split()))
        if steps:
            commands |= {f"make {target}": "\n".join(steps) for target in targets.split()}
    return Manifest("Make", commands=commands)


_READERS: dict[str, Callable[[str], Manifest]] = {
    "pyproject.toml": _pyproject,
    "setup.cfg": _setup_cfg,
    "setup.py": _setup_py,
    "requirements*.txt": _listing("Python", r"^([A-Za-z][^#\n\\]*)"),
    "environment.y*ml": _listing("Conda", r"^\s*- +([A-Za-z][^#\n:]*)$"),
    "package.json": _package_json,
    "Cargo.toml": _cargo,
    "go.mod": _go_mod,
    "pom.xml": _pom,
    "build.gradle*": _listing("Java", r"^\s*(?:\w*[iI]mplementation|api)\W+([\w.-]+:[\w.:-]+)"),
    "*.csproj": _listing(
        ".NET", r'<PackageReference Include="([^"]+)', r"<TargetFrameworks?>([^<]+)"
    ),
    "Gemfile": _listing("Ruby", r"^\s*gem\W+([\w-]+)", r"^(ruby .+)"),
    "*.gemspec": _listing(
        "Ruby", r"add_(?:runtime_)?dependency\W+([\w-]+)", r"required_(ruby_version.+)"
    ),
    "CMakeLists.txt": _listing("CMake", r"find_package\(\s*(\w+)", r"^(cmake_minimum_required.+)"),
    "Dockerfile*": _listing(
        "Docker", r"(?:apt-get install|apk add) +(?:-\S+ +)*(\w[\w .+-]*)", r"^(FROM .+)"
    ),
    "Makefile": _makefile,
}


def is_manifest(path: str) -> bool:
    return any(fnmatch(path.rpartition("/")[2], pattern) for pattern in _READERS)


def read_manifest(path: str, text: str) -> Manifest | None:
    """None if the file is malformed."""
    read = next(r for pattern, r in _READERS.items() if fnmatch(path.rpartition("/")[2], pattern))
    try:
        manifest = read(text)
    except _MALFORMED:
        return None
    if isinstance(manifest.name, str) and isinstance(manifest.description, str):
        return manifest
    return None
