"""In each language: a symbol is found, survives a reformat and an edit nearby, and is caught."""

from itertools import permutations

import pytest

from kbgit.code.syntax.reparse import reparse
from kbgit.code.syntax.symbols import parse, symbols
from kbgit.code.versions import Versions
from kbgit.wiki.refs import Ref

# path: (symbol, source, the same after a formatter, every name). Each has `41` in the symbol's
# body, `key` among its parameters and `99` in another symbol.
SAMPLES = {
    "a.py": (
        "Store.get",
        "LIMIT = 99\nclass Store:\n    @cached\n    def get(self, key):\n"
        "        return load(key, 'a', 41)\n",
        "LIMIT = 99\n\n\nclass Store:\n  @cached\n  def get(\n    self,\n    key,\n  ):\n"
        '    """Docs."""\n    # Why.\n    return (load(\n      key, "a", 41,\n    ))\n',
        ["LIMIT", "Store", "Store.get"],
    ),
    "a.js": (
        "Store.get",
        "export const limit = () => 99\nclass Store {\n"
        "  get(key) { return load(x => x, {'a': 'b'}, 41) }\n}\n",
        "export const limit = () => 99;\nclass Store {\n  /** Docs. */\n  get(key) {\n"
        '    return load(\n      (x) => x,\n      { a: "b" },\n      41,\n    );\n  }\n}\n',
        ["limit", "Store", "Store.get"],
    ),
    "a.ts": (
        "Store.get",
        "enum Size { Big = 99 }\nexport class Store<T> {\n"
        "  @log get(key: string): T { return load(x => x, 'a', 41) }\n}\n",
        "enum Size {\n  Big = 99,\n}\nexport class Store<T> {\n  // Why.\n  @log\n  get(\n"
        '    key: string,\n  ): T {\n    return load((x) => x, "a", 41);\n  }\n}\n',
        ["Size", "Store", "Store.get"],
    ),
    "a.tsx": (
        "Row",
        "const size = 99\nconst Row = (key) => <td a='b'>Row 41 here</td>\n",
        'const size = 99;\nconst Row = (key) => (\n  <td a="b">'
        "\n    Row 41\n    here\n  </td>\n);\n",
        ["size", "Row"],
    ),
    "a.go": (
        "Store.Get",
        "package a\nconst Limit = 99\ntype Store[T any] struct{}\n"
        'func (s *Store[T]) Get(key string) int { a(); return load("a", 41) }\n',
        "package a\n\nconst Limit = 99\n\ntype Store[T any] struct{}\n\n// Get gets.\n"
        'func (s *Store[T]) Get(key string) int {\n\ta()\n\treturn load(\n\t\t"a", // Why.\n'
        "\t\t41,\n\t)\n}\n",
        ["Limit", "Store", "Store.Get"],
    ),
    "a.rs": (
        "Store::get",
        "const LIMIT: u8 = 99;\nimpl<T> Get for Store<T> {\n"
        '#[inline] fn get(&self, key: u8) -> u8 { load!("a", 41) }\n}\n',
        "const LIMIT: u8 = 99;\nimpl<T> Get for Store<T> {\n    /// Docs.\n    #[inline]\n"
        "    fn get(\n        &self,\n        key: u8,\n    ) -> u8 {\n        // Why.\n"
        '        load!("a", 41,)\n    }\n}\n',
        ["LIMIT", "Store", "Store.get"],
    ),
    "A.java": (
        "Store.get",
        'class Store { static final int LIMIT = 99; int get(int key) { return load("a", 41); } }',
        "class Store {\n  static final int LIMIT = 99;\n\n  /** Docs. */\n  int get(int key) {\n"
        '    return load(\n        "a", /* Why. */ 41);\n  }\n}\n',
        ["Store", "Store.LIMIT", "Store.get"],
    ),
    "a.c": (
        "get",
        "#define LIMIT 99\ntypedef struct item { int id; } item_t;\n"
        'static char *get(struct item *key) { return load("a", 41); }\n',
        "#define LIMIT 99\ntypedef struct item {\n  int id;\n} item_t;\n/* Docs. */\nstatic char*\n"
        'get(struct item* key)\n{\n  // Why.\n  return load("a",\n              41);\n}\n',
        ["LIMIT", "item_t", "item", "item.id", "get"],
    ),
    "a.cpp": (
        "Store::get",
        "namespace db { class Store { int limit = 99; };\n"
        'template <class T> T& Store<T>::get(int key) { return load("a", 41); } }\n',
        "namespace db {\nclass Store {\n  int limit = 99;\n};\n// Docs.\ntemplate <class T>\n"
        'T &Store<T>::get(int key)\n{\n  return load("a", 41);  // Why.\n}\n}\n',
        ["db", "db.Store", "db.Store.limit", "db.Store.get"],
    ),
    "A.cs": (
        "Store.Get",
        "namespace Db;\nclass Store { int Limit => 99;\n"
        '[Pure] int Get(int key) { return Load(new[] {"a"}, 41); } }\n',
        "namespace Db;\n\nclass Store\n{\n    int Limit => 99;\n\n    /// Docs.\n    [Pure]\n"
        '    int Get(int key)\n    {\n        return Load(new[] { "a", }, 41);\n    }\n}\n',
        ["Db", "Db.Store", "Db.Store.Limit", "Db.Store.Get"],
    ),
    "a.rb": (
        "Store#get",
        "module Db\nclass Store\nLIMIT = 99\ndef get key; load ['a'], 41; end\nend\nend\n",
        "module Db\n  class Store\n    LIMIT = 99\n\n    # Docs.\n    def get(key)\n"
        '      load([\n        "a",\n      ], 41)\n    end\n  end\nend\n',
        ["Db", "Db.Store", "Db.Store.LIMIT", "Db.Store.get"],
    ),
    "a.kt": (
        "Store.get",
        "const val LIMIT = 99\nclass Store {\n  fun get(key: String) = load(key, 41)\n}\n",
        "const val LIMIT = 99\n\nclass Store {\n    // Why.\n    fun get(\n        key: String,\n"
        "    ) = load(key, 41)\n}\n",
        ["LIMIT", "Store", "Store.get"],
    ),
    "a.swift": (
        "Store.get",
        "let limit = 99\nstruct Store {\n  func get(key: String) { load(key, 41) }\n}\n",
        "let limit = 99\n\nstruct Store {\n    // Why.\n    func get(key: String) {\n"
        "        load(key, 41)\n    }\n}\n",
        ["limit", "Store", "Store.get"],
    ),
    "a.php": (
        "Store::get",
        "<?php\nconst LIMIT = 99;\nclass Store { private $size; function get($key) { f(41); } }\n",
        "<?php\nconst LIMIT = 99;\nclass Store\n{\n    private $size;\n    /** Docs. */\n"
        "    function get(\n        $key,\n    ) {\n        f(41);\n    }\n}\n",
        ["LIMIT", "Store", "Store.size", "Store.get"],
    ),
    "a.sh": (
        "get-one",
        'LIMIT=99\nget-one() { load "$key" 41; }\n',
        'LIMIT=99\n\n# Why.\nget-one() {\n  load "$key" \\\n    41\n}\n',
        ["LIMIT", "get-one"],
    ),
}


def version(path, text, symbol=""):
    data = text.encode() if isinstance(text, str) else text
    return Versions().in_blob(Ref(path, symbol), "blob", lambda: data)


@pytest.mark.parametrize("path", SAMPLES)
def test_names(path):
    _, source, _, names = SAMPLES[path]
    assert [symbol.name for symbol in symbols(path, source.encode())] == names


@pytest.mark.parametrize("path", SAMPLES)
def test_only_a_change_of_meaning_shows(path):
    symbol, source, formatted, _ = SAMPLES[path]
    code = version(path, source, symbol).code
    assert version(path, formatted, symbol).code == code
    assert version(path, formatted).code == version(path, source).code
    assert version(path, source.replace("99", "98"), symbol).code == code
    assert version(path, source.replace("41", "42"), symbol).code != code
    assert version(path, source.replace("key", "name", 1), symbol).code != code
    assert version(path, source, "missing") is None


@pytest.mark.parametrize("path", SAMPLES)
@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_encodings_and_line_ends(path, encoding, end):
    symbol, source, _, _ = SAMPLES[path]
    saved = source.replace("\n", end).encode(encoding)
    assert version(path, saved, symbol).code == version(path, source, symbol).code


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "x = (a + b) * c", "x = a + b * c"),
        ("a.py", "x = (a,)", "x = (a)"),
        ("a.py", "x = y[a,]", "x = y[a]"),
        ("a.py", "x = (a, b)", "x = [a, b]"),
        ("a.py", "if a:\n  b\n  c\n", "if a:\n  b\nc\n"),
        ("a.py", "x = 'a b'", "x = 'a  b'"),
        ("a.py", "x = 'a'", "x = b'a'"),
        ("a.py", r"x = '\n'", r"x = r'\n'"),
        ("a.py", "x = '{a}'", "x = f'{a}'"),
        ("a.py", "x = f'{a:>3}'", "x = f'{a:>4}'"),
        ("a.py", "x = f'{a!r}'", "x = f'{a}'"),
        ("a.py", "x = '# a'", "x = '# b'"),
        ("a.py", "x = 'a'", "x = a"),
        ("a.py", "def f():\n  f'{a()}'\n  b", "def f():\n  f'{c()}'\n  b"),
        ("a.py", "def f(a): pass", "async def f(a): pass"),
        ("a.py", "@a\ndef f(): pass", "@b\ndef f(): pass"),
        ("a.kt", "val x = a?.b", "val x = a.b"),
        ("a.swift", "let x = a as? B", "let x = a as! B"),
        ("a.swift", "let x = try? a()", "let x = try a()"),
        ("a.php", "<?php $x = '$a';", '<?php $x = "$a";'),
        ("a.sh", "a b", "a; b"),
        ("a.sh", "a '$b'", 'a "$b"'),
        ("a.sh", "cat <<E\na $b\nE\n", "cat <<E\nc $b\nE\n"),
        ("a.js", "for (a;;) {}", "for (;a;) {}"),
        ("a.js", "x = [a,,]", "x = [a,]"),
        ("a.js", "x = `a ${b}`", "x = `a  ${b}`"),
        ("a.js", "x = new A().b", "x = new A.b()"),
        ("a.js", "let x = 1", "const x = 1"),
        ("a.ts", "interface A { b: string }", "interface A { b: number }"),
        ("a.ts", "function f(a) {}", "function f(a?) {}"),
        ("a.go", "package a\nfunc f(a int) {}", "package a\nfunc f(a uint) {}"),
        ("a.rs", "fn f() { a() }", "fn f() { a(); }"),
        ("a.rs", "macro_rules! m { ($($a:ty),*) => {} }", "macro_rules! m { ($($a:ty);*) => {} }"),
        ("a.py", r"x = '\xdeAD'", r"x = '\xdead'"),
        ("a.rs", "type A = (u8,);", "type A = (u8);"),
        ("A.java", "class A { int f; }", "class A { long f; }"),
        ("a.c", "#define A (1 + 2)\n", "#define A (1 - 2)\n"),
        ("A.cs", "class A { char c = 'a'; }", "class A { char c = 'b'; }"),
        ("a.rb", "x = '#{a}'", 'x = "#{a}"'),
        ("a.rb", r"x = '\n'", r'x = "\n"'),
        ("a.rb", "x = <<~A\n  one\nA\n", "x = <<~A\n  two\nA\n"),
        ("a.toml", "a = 1", "a = 2"),
    ],
)
def test_these_differ_by_more_than_annotations(path, old, new):
    assert version(path, old).untyped != version(path, new).untyped


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "a, b = c, d", "(a, b) = (c, d)"),
        ("a.py", "class A(): pass", "class A:\n    pass"),
        ("a.py", "from a import b, c", "from a import (\n  b,\n  c,\n)"),
        ("a.py", "x = a + \\\n  b", "x = (\n  a\n  + b\n)"),
        ("a.py", r"x = u'it\'s'", 'x = "it\'s"'),
        ("a.py", "x = 'a' 'b'", 'x = "ab"'),
        ("a.py", "x = f'{a+b}' 'c'", 'x = f"{a + b}c"'),
        ("a.py", "x = 0XFF", "x = 0xff"),
        ("a.py", r"x = '\xDE\u00E9'", r"x = '\xde\u00e9'"),
        ("a.py", "with a as b, c as d: e", "with (\n  a as b,\n  c as d,\n):\n  e"),
        ("a.ts", "type A = 'a' | 'b'", 'type A =\n  | "a"\n  | "b";'),
        ("a.ts", "interface A { b: 1, c: 2 }", "interface A {\n  b: 1;\n  c: 2;\n}"),
        ("a.c", "#define A (1+2)\n", "#define A \\\n  (1 + 2)\n"),
        ("a.toml", "a = 1\n", "a = 1\r\n"),
    ],
)
def test_these_are_the_same(path, old, new):
    assert version(path, old).code == version(path, new).code


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "def f(a, b=1, *c): pass", "def f(a: int, b: int = 1, *c: str) -> None: pass"),
        ("a.py", "x: List[int] = []", "x: list[int] = []"),
        ("a.py", "x = []", "x: list[int] = []"),
        ("a.ts", "function f(a, b = 1) {}", "function f<T>(a: T, b: number = 1): void {}"),
    ],
)
def test_annotations_alone_are_told_apart(path, old, new):
    assert version(path, old).code != version(path, new).code
    assert version(path, old).untyped == version(path, new).untyped


def test_overloads_count_together():
    source = "class A { int f() { return 1; } int f(int a) { return 2; } }"
    edited = source.replace("2", "3")
    assert version("A.java", source, "A.f").code != version("A.java", edited, "A.f").code


def test_deep_nesting_does_not_overflow():
    assert version("a.js", "x = " + "[" * 5000 + "]" * 5000, "x")


def test_signature_and_doc():
    (found,) = symbols("a.py", b'@a\ndef f(x,\n      y):\n    """Adds.\n\n    More."""\n')
    assert (found.signature, found.doc) == ("def f(x, y)", "Adds.\n\nMore.")
    assert (found.kind, found.start_line, found.end_line) == ("function", 1, 6)
    (found,) = symbols("a.go", b"package a\n\n// F adds.\nfunc F(x int) int { return x }\n")
    assert (found.signature, found.doc) == ("func F(x int) int", "F adds.")


def _shape(source):
    found = [(each.name, each.lines, each.node.text) for each in source.definitions]
    return str(source.root), found


@pytest.mark.parametrize("path", SAMPLES)
def test_reparsing_gives_what_parsing_does(path):
    _, text, formatted, _ = SAMPLES[path]
    edits = (text.replace("41", "'é'"), text.replace("41", "'è'"), text.replace("99", "9"))
    versions = [each.encode() for each in (text, formatted, text + text, "", *edits)]
    for old, new in permutations(versions, 2):
        source, expected = parse(path, old), parse(path, new)
        if not (source.root.has_error or expected.root.has_error):
            assert _shape(reparse(source, new)) == _shape(expected)
            assert _shape(source) == _shape(parse(path, old))


def test_a_chained_assignment_defines_each_name_side_by_side():
    found = symbols("a.py", b"class Null:\n    clear = pop = update = fail\n")
    assert [symbol.name for symbol in found] == ["Null", "Null.clear", "Null.pop", "Null.update"]
