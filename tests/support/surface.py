"""Lists what programs can rely on: signatures, result fields, errors, flags and settings.

`python -m tests.support.surface` prints the list, which each release records.
"""

import dataclasses
import inspect
import typing

import kbgit
from kbgit.cli.app import load_command
from kbgit.cli.registry import COMMANDS


def surface():
    """Return one line for each promise. Additions to kb add lines, and change none."""
    lines = []
    for name in kbgit.__all__:
        exported = getattr(kbgit, name)
        if issubclass(exported, Exception):
            lines.append(f"{name} exits {exported.exit_code}")
        else:
            lines += _class_lines(name, exported)
    for name in COMMANDS:
        lines += _command_lines(name)
    return sorted(set(lines))


def _class_lines(name, cls):
    yield from _field_lines(name, cls)
    for method_name, method in inspect.getmembers(cls, inspect.isroutine):
        if method_name.startswith("_"):
            continue
        label = f"{name}.{method_name}"
        for position, parameter in enumerate(inspect.signature(method).parameters.values()):
            if parameter.name == "self":
                continue
            yield f"{label}({parameter.name})"
            if parameter.kind != parameter.KEYWORD_ONLY:
                yield f"{label}({parameter.name}) is argument {position}"
            if parameter.default is not parameter.empty:
                yield f"{label}({parameter.name}) defaults to {parameter.default!r}"
        yield f"{label}()"
        if name == "Vault":
            yield from _field_lines(f"{label}()", typing.get_type_hints(method)["return"])


def _field_lines(label, annotation, parents=()):
    """Yield a line with the public attributes of each dataclass within `annotation`."""
    for inner in typing.get_args(annotation):
        yield from _field_lines(label, inner, parents)
    if not dataclasses.is_dataclass(annotation) or annotation in parents:
        return
    fields = typing.get_type_hints(annotation)
    for name in {*fields, *dir(annotation)}:
        # Of the values nested in a result, the manual promises the fields and not the methods.
        is_nested_method = parents and inspect.isroutine(getattr(annotation, name, None))
        if not name.startswith("_") and not is_nested_method:
            yield f"{label}.{name}"
            yield from _field_lines(f"{label}.{name}", fields.get(name), (*parents, annotation))


def _command_lines(name):
    yield f"kb {name}"
    for parameter in load_command(name).params:
        for flag in (*parameter.opts, *parameter.secondary_opts):
            if flag.startswith("-"):
                yield f"kb {name} {flag}"
                for choice in getattr(parameter.type, "choices", ()):
                    yield f"kb {name} {flag} {choice}"


if __name__ == "__main__":
    print("\n".join(surface()))
