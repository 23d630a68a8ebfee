import pytest

from kbgit.features.ingest.repository.mapping import build_map
from kbgit.features.ingest.repository.outline import outline
from kbgit.features.ingest.repository.pages import file_page, overview_page
from kbgit.features.ingest.repository.tree import Tree
from kbgit.features.ingest.repository.triage import role, triage


def mapped(files):
    tree = Tree("demo", "", {path: text.encode() for path, text in files.items()}, {})
    return build_map(tree, {path: outline(path, data) for path, data in tree.files.items()})


@pytest.mark.parametrize(
    "files",
    [
        {"src/p/a.py": "from p.b import f", "src/p/b.py": "def f(): ...", "src/p/__init__.py": ""},
        {"p/q/a.py": "from .. import b", "p/b.py": "x = 1", "p/q/b.py": ""},
        {"a.py": "def f():\n    import b", "b.py": ""},
        {"src/a.ts": "import {f} from './lib/b.js'", "src/lib/b.ts": "export function f() {}"},
        {"a.js": "const b = require('./b')", "b/index.js": ""},
        {
            "a.go": 'package a\nimport "x.org/m/b"\nvar v = b.F()',
            "b/f.go": "package b\nfunc F() {}",
            "b/g.go": "package b\nfunc G() {}",
            "go.mod": "module x.org/m",
        },
        {"src/a.rs": "use crate::{b::F, std::x};", "src/b.rs": "pub struct F;"},
        {"src/lib.rs": "mod b;", "src/b/mod.rs": ""},
        {"j/p/A.java": "import q.B;\nclass A { B b; }", "j/q/B.java": "public class B {}"},
        {"a.c": '#include "b.h"\n#include <stdio.h>', "include/b.h": "int f();"},
        {"lib/a.rb": "require_relative 'x/b'", "lib/x/b.rb": ""},
        {"App/A.cs": "using Core;\nclass A { B b; }", "Core/B.cs": "namespace Core;\nclass B {}"},
    ],
)
def test_an_import_finds_its_file(files):
    importer, target = list(files)[:2]
    assert mapped(files).imports[importer] == [target]


def test_a_standard_module_is_not_taken_for_a_namesake_in_a_package():
    repo = mapped({"p/__init__.py": "", "p/a.py": "import logging", "p/logging.py": ""})
    assert repo.imports["p/a.py"] == []


def test_entry_points_come_from_manifests_and_main_guards():
    repo = mapped(
        {
            "pyproject.toml": '[project]\nname = "shop"\nscripts = {shop = "shop.cli:main"}',
            "src/shop/cli.py": "def main(): ...",
            "tool.py": 'if __name__ == "__main__":\n    pass',
            "tests/test_a.py": 'if __name__ == "__main__":\n    pass',
        }
    )
    assert repo.entry_points == {
        "src/shop/cli.py": "starts the command `shop`",
        "tool.py": "can be run as a program",
    }


def test_an_outline_has_the_prose_and_the_warnings_but_no_licence():
    found = outline(
        "a.go",
        b"// Copyright 2020\n\n// Package a counts.\npackage a\n\n// Add sums.\nfunc Add() {\n"
        b"\t// The lock must be held here, because two\n\t// callers share the total.\n"
        b'\tos.Getenv("STEP")\n}\nfunc sub() {}\n',
    )
    assert found.doc == "Package a counts."
    assert [(e.name, e.doc, e.public) for e in found.entries] == [
        ("Add", "Add sums.", True),
        ("sub", "", False),
    ]
    assert found.caveats == (
        ("Add", "The lock must be held here, because two callers share the total."),
    )
    assert found.variables == ("STEP",)


@pytest.mark.parametrize(
    ("path", "text", "is_used", "verdict"),
    [
        ("a.py", "def f(): ...", True, "keep"),
        ("a.py", "def f(): ...", False, "review"),
        ("deploy.sh", "echo hi", False, "review"),
        ("src/main/java/com/example/A.java", "class A {}", True, "keep"),
        ("tests/a.py", "def f(): ...", True, "discard"),
        ("vendor/a.go", "package a\nfunc F() {}", True, "discard"),
        ("a_pb2.py", "# Generated. DO NOT EDIT!\ndef f(): ...", True, "discard"),
        ("data.json", "{}", False, "discard"),
    ],
)
def test_triage(path, text, is_used, verdict):
    assert triage(path, outline(path, text.encode()), is_used) == verdict


def test_a_hidden_folder_holds_tooling():
    assert (role(".github/workflows/ci.yml"), role("vendor/a.go")) == ("tooling", "vendored")


def test_setup_py_names_the_project_and_its_commands():
    setup = "setup(name='shop', entry_points={'console_scripts': ['shop=cli:main']})"
    repo = mapped({"setup.py": setup, "tests/setup.py": setup, "cli.py": "def main(): ..."})
    assert (repo.name, list(repo.manifests)) == ("shop", ["setup.py"])
    assert repo.entry_points == {"cli.py": "starts the command `shop`"}


def test_a_type_variable_is_no_habit():
    found = outline("a.py", b"T = t.TypeVar('T')\nlog = getLogger(__name__)\n")
    assert [subject for _, subject, *_ in found.habits] == ["log = getLogger(__name__)"]


def test_a_variable_in_a_comment_is_not_read():
    code = b'package a\n// Call os.Getenv("EXAMPLE").\nvar v = os.Getenv("REAL")\n'
    assert outline("a.go", code).variables == ("REAL",)


@pytest.mark.parametrize(
    ("path", "text", "doc"),
    [
        ("deploy", "#!/bin/sh\nset -e\n\n## Ships the\n## site.\nrsync", "Ships the site."),
        ("A.kt", "/* Copyright */\npackage a\n/**\n * Counts.\n */\nclass A", "Counts."),
        ("a.sql", "-- Lists late orders.\nselect 1;", "Lists late orders."),
        ("a.md", "# A heading\n", ""),
    ],
)
def test_code_with_no_grammar_is_known_by_its_opening_comment(path, text, doc):
    assert outline(path, text.encode()).doc == doc


def test_an_overview_opens_as_the_readme_does_even_with_links():
    readme = (
        "# A\n\n[![CI](https://x.test/b.svg)](https://x.test)\n\n"
        "A port of the [dotenv](https://x.test/d) project to Go.\n\nIt has not been run on Windows."
    )
    page = overview_page(mapped({"README.md": readme, "a.go": "package a"}), {"a.go": ""}, str)
    assert page.body.startswith("A port of the dotenv project to Go.\n\nWritten in Go.")


def test_the_overview_of_a_large_project_stays_short():
    files = {f"part{at % 40}/file{at}.py": "" for at in range(400)}
    body = overview_page(mapped(files), files, str).body
    assert body.count(".py") == 70 and "and 8 more." in body
    assert body.endswith("- And 10 smaller folders.")


def test_a_summary_does_not_say_the_same_thing_twice():
    repo = mapped({"a.py": '"""Finds pages."""\nclass Finder:\n    """Finds pages."""\n'})
    assert file_page(repo, "a.py", "", str).summary == "Finds pages. Defines `Finder`."
