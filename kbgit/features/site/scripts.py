"""Joins the site's JavaScript modules into one script.

A browser refuses modules in a page that is opened from disk. So each module becomes a function
that returns its exports, and each import reads from an earlier one. The modules use only
`import { a, b } from`, `import * as Name from`, `export const` and `export function`.
"""

import re
from collections.abc import Mapping
from graphlib import TopologicalSorter

_IMPORT = re.compile(r'^import (?:\* as )?(\w+|\{[^}]*\}) from "\./([\w.-]+)";', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:const|function|async function) (\w+))", re.MULTILINE)


def join_modules(modules: Mapping[str, str]) -> str:
    """Return a script that runs each of `modules`, by file name, after those that it imports."""
    imports = {
        name: [imported for _, imported in _IMPORT.findall(source)]
        for name, source in modules.items()
    }
    order = TopologicalSorter(imports).static_order()
    functions = [_as_function(name, modules[name]) for name in order]
    return "\n".join(['"use strict";', "const kbModules = {};", *functions])


def _as_function(name: str, source: str) -> str:
    exported = ", ".join(export for _, export in _EXPORT.findall(source))
    body = _IMPORT.sub(r'const \1 = kbModules["\2"];', source)
    body = _EXPORT.sub(r"\1", body)
    return f'kbModules["{name}"] = (() => {{\n{body}return {{ {exported} }};\n}})();\n'
