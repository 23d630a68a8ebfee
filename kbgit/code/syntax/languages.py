"""What kb knows of each grammar: which nodes define a name, and which only hold others."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Parser


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    # "module:function" of the grammar's wheel.
    grammar: str
    # Node type -> kind of symbol.
    definitions: Mapping[str, str]
    # Nodes in which to look for further definitions.
    containers: frozenset[str]
    # Nodes that belong to the one definition inside them, such as `export` or decorators.
    wrappers: frozenset[str] = frozenset()
    # Tokens whose meaning the tree already holds, and which formatters add or remove.
    optional_tokens: frozenset[str] = frozenset()


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _kinds(**types: str) -> dict[str, str]:
    return {name: kind.rstrip("_") for kind, names in types.items() for name in names.split()}


_PYTHON = Language(
    "python",
    "tree_sitter_python:language",
    _kinds(
        function="function_definition",
        type="type_alias_statement",
        variable="assignment",
        class_="class_definition",
    ),
    _words("""block decorated_definition expression_statement if_statement elif_clause else_clause
        try_statement except_clause finally_clause with_statement for_statement while_statement
        match_statement case_clause"""),
    _words("decorated_definition"),
    _words("( ) ;"),
)
_JAVASCRIPT = Language(
    "javascript",
    "tree_sitter_javascript:language",
    _kinds(
        function="""function_declaration generator_function_declaration method_definition
            function_signature method_signature abstract_method_signature""",
        type="interface_declaration type_alias_declaration enum_declaration",
        module="internal_module module",
        variable="""variable_declarator field_definition public_field_definition pair
            property_signature assignment_expression""",
        class_="class_declaration abstract_class_declaration",
    ),
    _words("""export_statement lexical_declaration variable_declaration class_body statement_block
        expression_statement ambient_declaration interface_body object class arrow_function
        function_expression if_statement else_clause try_statement call_expression arguments
        parenthesized_expression as_expression satisfies_expression"""),
    _words("export_statement lexical_declaration variable_declaration ambient_declaration"),
    _words("( ) ;"),
)
_TYPESCRIPT = replace(
    _JAVASCRIPT, name="typescript", grammar="tree_sitter_typescript:language_typescript"
)
_TSX = replace(_TYPESCRIPT, grammar="tree_sitter_typescript:language_tsx")
_GO = Language(
    "go",
    "tree_sitter_go:language",
    _kinds(
        function="function_declaration method_declaration method_elem",
        type="type_spec type_alias",
        variable="const_spec var_spec field_declaration",
    ),
    _words("""type_declaration const_declaration var_declaration var_spec_list interface_type
        struct_type field_declaration_list"""),
    optional_tokens=frozenset((";", "\n")),
)
_RUST = Language(
    "rust",
    "tree_sitter_rust:language",
    _kinds(
        function="function_item function_signature_item macro_definition",
        type="struct_item enum_item union_item trait_item type_item impl_item",
        module="mod_item",
        variable="const_item static_item field_declaration enum_variant",
    ),
    _words("declaration_list foreign_mod_item field_declaration_list enum_variant_list"),
)
_JAVA = Language(
    "java",
    "tree_sitter_java:language",
    _kinds(
        function="method_declaration constructor_declaration compact_constructor_declaration",
        type="interface_declaration enum_declaration annotation_type_declaration",
        variable="variable_declarator enum_constant",
        class_="class_declaration record_declaration",
    ),
    _words("""class_body interface_body enum_body enum_body_declarations field_declaration
        constant_declaration"""),
    _words("field_declaration constant_declaration"),
)
_C = Language(
    "c",
    "tree_sitter_c:language",
    _kinds(
        function="function_definition preproc_function_def",
        type="struct_specifier union_specifier enum_specifier type_definition alias_declaration",
        module="namespace_definition",
        variable="declaration field_declaration preproc_def enumerator",
        class_="class_specifier",
    ),
    _words("""preproc_if preproc_ifdef preproc_else preproc_elif linkage_specification
        declaration_list field_declaration_list template_declaration enumerator_list"""),
    _words("template_declaration"),
)
_CPP = replace(_C, name="cpp", grammar="tree_sitter_cpp:language")
_CSHARP = Language(
    "csharp",
    "tree_sitter_c_sharp:language",
    _kinds(
        function="method_declaration constructor_declaration local_function_statement",
        type="interface_declaration struct_declaration enum_declaration delegate_declaration",
        module="namespace_declaration file_scoped_namespace_declaration",
        variable="""property_declaration variable_declarator event_declaration
            enum_member_declaration""",
        class_="class_declaration record_declaration",
    ),
    _words("""declaration_list field_declaration event_field_declaration variable_declaration
        enum_member_declaration_list global_statement preproc_if preproc_else preproc_elif"""),
    _words("field_declaration event_field_declaration variable_declaration"),
)
_RUBY = Language(
    "ruby",
    "tree_sitter_ruby:language",
    _kinds(
        function="method singleton_method",
        module="module",
        variable="assignment",
        class_="class",
    ),
    _words("""body_statement singleton_class call argument_list do_block block block_body if unless
        then else begin"""),
    optional_tokens=_words("( ) ; then"),
)
_KOTLIN = Language(
    "kotlin",
    "tree_sitter_kotlin:language",
    _kinds(
        function="function_declaration",
        type="type_alias",
        variable="property_declaration enum_entry",
        class_="class_declaration object_declaration",
    ),
    _words("class_body enum_class_body companion_object"),
    optional_tokens=_words(";"),
)
_SWIFT = Language(
    "swift",
    "tree_sitter_swift:language",
    _kinds(
        function="function_declaration protocol_function_declaration init_declaration",
        type="protocol_declaration typealias_declaration",
        variable="property_declaration protocol_property_declaration enum_entry",
        class_="class_declaration",
    ),
    _words("class_body enum_class_body protocol_body"),
    optional_tokens=_words(";"),
)
_PHP = Language(
    "php",
    "tree_sitter_php:language_php",
    _kinds(
        function="function_definition method_declaration",
        type="interface_declaration trait_declaration enum_declaration",
        variable="const_element property_element enum_case",
        class_="class_declaration",
    ),
    _words("""namespace_definition compound_statement if_statement declaration_list
        enum_declaration_list const_declaration property_declaration"""),
    _words("const_declaration property_declaration"),
)
_SHELL = Language(
    "shell",
    "tree_sitter_bash:language",
    _kinds(function="function_definition", variable="variable_assignment"),
    _words("declaration_command compound_statement if_statement elif_clause else_clause list"),
    _words("declaration_command"),
    _words(";"),
)
# These have symbols and fingerprints, but kb knows neither their imports nor their habits. They
# came after the first anchors were stored, so within a folder they still compare by content.
LATER_LANGUAGES = (_KOTLIN, _SWIFT, _PHP, _SHELL)

_BY_EXTENSION = {
    extension: language
    for language, extensions in (
        (_PYTHON, "py pyi pyw"),
        (_JAVASCRIPT, "js jsx mjs cjs"),
        (_TYPESCRIPT, "ts mts cts"),
        (_TSX, "tsx"),
        (_GO, "go"),
        (_RUST, "rs"),
        (_JAVA, "java"),
        (_C, "c"),
        # A `.h` file may be either, and the C++ grammar reads both.
        (_CPP, "h cc cpp cxx c++ hh hpp hxx"),
        (_CSHARP, "cs"),
        (_RUBY, "rb rake gemspec"),
        (_KOTLIN, "kt kts"),
        (_SWIFT, "swift"),
        (_PHP, "php"),
        (_SHELL, "sh bash"),
    )
    for extension in extensions.split()
}


def language_of(path: str) -> Language | None:
    _, dot, extension = path.rpartition(".")
    return _BY_EXTENSION.get(extension.lower()) if dot else None


def is_later_language(path: str) -> bool:
    return language_of(path) in LATER_LANGUAGES


@cache
def parser_for(language: Language) -> "Parser":
    import tree_sitter

    module, _, function = language.grammar.partition(":")
    return tree_sitter.Parser(tree_sitter.Language(getattr(import_module(module), function)()))


def family(language: str) -> str:
    """One name for languages whose files share code."""
    return {"typescript": "javascript", "cpp": "c"}.get(language, language)
