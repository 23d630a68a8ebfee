"""Writes Word's equations (Office Math) as LaTeX, which keeps their meaning in plain text."""

from xml.etree.ElementTree import Element

# Each {name} is the part of the element with that tag.
_TEMPLATES = {
    "f": r"\frac{{{num}}}{{{den}}}",
    "sSup": "{e}^{{{sup}}}",
    "sSub": "{e}_{{{sub}}}",
    "sSubSup": "{e}_{{{sub}}}^{{{sup}}}",
    "sPre": "{{}}_{{{sub}}}^{{{sup}}}{e}",
    "rad": r"\sqrt[{deg}]{{{e}}}",
    "func": "{fName} {e}",
    "limLow": "{e}_{{{lim}}}",
    "limUpp": "{e}^{{{lim}}}",
    "bar": r"\overline{{{e}}}",
    "nary": "{sign}_{{{sub}}}^{{{sup}}} {e}",
    "acc": r"\overset{{{sign}}}{{{e}}}",
}
_PARTS = ("num", "den", "e", "sub", "sup", "deg", "fName", "lim")
_DEFAULT_SIGNS = {"nary": "∫", "acc": "^"}


def as_latex(element: Element) -> str:
    """Return an equation, or a part of one, as LaTeX. An unknown construct gives its text."""
    name = local_name(element)
    if name == "t":
        return element.text or ""
    if name == "del" or name.endswith("Pr"):  # Deleted under tracked changes, or only formatting.
        return ""
    if name in _TEMPLATES:
        return _filled(name, element)
    if name == "d":
        inside = _setting(element, "sepChr", "|").join(_each(element, "e"))
        return _setting(element, "begChr", "(") + inside + _setting(element, "endChr", ")")
    if name == "m":
        rows = (" & ".join(_each(row, "e")) for row in element.findall("{*}mr"))
        return r"\begin{matrix}" + r" \\ ".join(rows) + r"\end{matrix}"
    if name == "eqArr":
        return r" \\ ".join(_each(element, "e"))
    return "".join(map(as_latex, element))


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _filled(name: str, element: Element) -> str:
    parts = {part: "".join(_each(element, part)) for part in _PARTS}
    if name == "f" and _setting(element, "type", "") == "noBar":
        return rf"{{{parts['num']} \atop {parts['den']}}}"
    sign = _setting(element, "chr", _DEFAULT_SIGNS.get(name, ""))
    text = _TEMPLATES[name].format(sign=sign, **parts)
    return text.replace("_{}", "").replace("^{}", "").replace(r"\sqrt[]", r"\sqrt")


def _each(element: Element, part: str) -> list[str]:
    return [as_latex(child) for child in element.findall(f"{{*}}{part}")]


def _setting(element: Element, name: str, default: str) -> str:
    found = element.find(f"{{*}}{local_name(element)}Pr/{{*}}{name}")
    if found is None:
        return default
    return next(iter(found.attrib.values()), default)
