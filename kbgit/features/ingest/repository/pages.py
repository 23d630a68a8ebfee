"""The pages that need no model: from signatures, docstrings, comments and manifests."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from kbgit.features.compile.drafts import Draft
from kbgit.features.compile.language.sentences import sentences, split_line
from kbgit.features.ingest.repository.graph import as_code
from kbgit.features.ingest.repository.guide_text import sections_of
from kbgit.features.ingest.repository.manifests import Manifest
from kbgit.features.ingest.repository.mapping import RepoMap
from kbgit.features.ingest.repository.outline import Entry, opening
from kbgit.features.ingest.repository.triage import role
from kbgit.wiki.change import counted
from kbgit.wiki.writing import inert

Mention = Callable[[str], str]  # A file, as a link to its page if it has one.

_DEFINITIONS = 15
_ANCHORED = 10
_CAVEATS = 8
_SUMMARY_CHARS = 238
_OVERVIEW_STARTS = 15
_OVERVIEW_FOLDERS = 30
_OVERVIEW_FILES = 60
_PICTURE = re.compile(r"!\[[^\]]*\](?:\([^)]*\)|\[[^\]]*\])")
_LINK = re.compile(r"\[([^\[\]]*)\](?:\([^)]*\)|\[[^\]]*\])")
_USAGE = re.compile(r"\Ausage:.*\n\n", re.IGNORECASE)
_GUIDE_NAMES = ("readme", "usage", "guide", "quickstart", "install", "contributing")
_GUIDE_FOLDER = re.compile(r"(^|/)(docs?|documentation|guides?|manual|tutorials?|book)(/|$)")
# Histories, legal texts, and the instructions for agents that `kb import` reads.
_NO_GUIDE = re.compile(
    r"(^|/)(change(s|logs?)|history|news|release.?notes|licen[sc]e[\w-]*|copying|notice|authors"
    r"|contributors|code.of.conduct|(claude|agents|gemini)(\.local)?)(\.\w+$|/)",
    re.IGNORECASE,
)
_SPELLINGS = {"cpp": "C++", "csharp": "C#", "javascript": "JavaScript", "typescript": "TypeScript"}


def file_page(repo: RepoMap, path: str, purpose: str, mention: Mention) -> Draft:
    outline = repo.outlines[path]
    main = repo.main_entries(path, _DEFINITIONS)
    summary = purpose or _summary(repo, path, main)
    intro = [*filter(None, outline.doc.split("\n\n"))] or [summary]
    if how := repo.entry_points.get(path):
        intro.append(f"This file {how}.")
    users = sorted(repo.users.get(path, ()), key=lambda p: -len(repo.users.get(p, ())))
    stem = posixpath.splitext(posixpath.basename(path))[0].strip("_")
    tests = sorted(repo.tests.get(path, ()), key=lambda p: stem not in posixpath.basename(p))
    caveats = sorted(outline.caveats, key=lambda caveat: not caveat[1][:2].isupper())[:_CAVEATS]
    body = _sections(
        "\n\n".join(map(_paragraph, intro)),
        {
            "Main definitions": [_definition(repo, path, entry) for entry in main],
            "Notes in the code": [_caveat(name, text) for name, text in caveats],
            "Place in the project": [
                _listed("Used by", map(mention, users)),
                _listed("Uses", map(mention, repo.imports.get(path, ()))),
                _listed("Tested in", map(as_code, tests), 3),
                _listed("Reads the environment variables", map(as_code, outline.variables)),
            ],
        },
    )
    refs = tuple(f"{path}#{entry.name}" for entry in main[:_ANCHORED]) or (path,)
    return Draft(title=path, type="implementation", summary=summary, body=body, refs=refs)


def environment_page(repo: RepoMap, path: str, manifest: Manifest) -> Draft | None:
    sections = {
        "Requires": list(map(as_code, manifest.requires)),
        "Dependencies": list(map(as_code, manifest.dependencies)),
        "Optional extras": [
            _listed(f"{as_code(name)} adds", map(as_code, items), len(items))
            for name, items in manifest.extras.items()
        ],
        "For development": list(map(as_code, dict.fromkeys(manifest.development))),
        "Commands": [_command(name, str(runs)) for name, runs in manifest.commands.items()],
    }
    if not any(sections.values()):
        return None
    needs = [*manifest.requires, *manifest.dependencies]
    summary = _listed("Needs", needs, 6) or _listed("Provides", manifest.commands, 6)
    intro = f"The {manifest.kind} environment of {inert(repo.name)}, as `{path}` declares it."
    title = f"{manifest.kind} environment ({path})"
    body = _sections(intro, sections)
    return Draft(title=title, type="environment", summary=summary or intro, body=body, refs=(path,))


def _command(name: str, runs: str) -> str:
    steps = map(_exact_code, runs.split("\n"))
    return f"{as_code(name)} runs {', then '.join(steps)}"


def _exact_code(text: str) -> str:
    """Return the text as code, with its backticks, which mean something to a shell."""
    if "`" not in text:
        return as_code(text)
    ticks = "`" * (max(map(len, re.findall("`+", text))) + 1)
    return f"{ticks} {' '.join(text.split())} {ticks}"


def variables_page(repo: RepoMap, files: Iterable[str], mention: Mention) -> Draft | None:
    readers: dict[str, list[str]] = defaultdict(list)
    for path in files:
        for name in repo.outlines[path].variables:
            readers[name].append(path)
    if not readers:
        return None
    rows = [
        _listed(f"`{name}` is read in", map(mention, readers[name])) for name in sorted(readers)
    ]
    intro = f"The variables that the code of {inert(repo.name)} reads by name, and where it does."
    return Draft(
        title=f"Environment variables of {repo.name}",
        type="environment",
        summary=_listed("The code reads", sorted(readers), 8),
        body=_sections(intro, {"Variables": rows}),
    )


def overview_page(repo: RepoMap, summaries: Mapping[str, str], mention: Mention) -> Draft:
    """`summaries` are those of the file pages."""
    described = (m.description for p, m in repo.manifests.items() if "/" not in p)
    about = next(filter(None, described), "") or _readme_opening(repo)
    languages = sorted({repo.outlines[path].language for path in summaries} - {""})
    spelled = (_SPELLINGS.get(name, name.title()) for name in languages)
    intro = f"{inert(about)}\n\n" + _listed("Written in", spelled)
    central = sorted(summaries, key=lambda path: -len(repo.users.get(path, ())))[:10]
    starts = list(repo.entry_points.items())[:_OVERVIEW_STARTS]
    sections = {
        "Entry points": [f"{mention(path)} {how}." for path, how in starts],
        "Most used files": [f"{mention(path)}: {inert(summaries[path])}" for path in central],
        "Files": _folder_rows(repo, list(summaries), mention),
    }
    summary = about or f"The map of {repo.name}: its entry points and its files."
    body = _sections(intro.strip(), sections)
    return Draft(title=f"Overview of {repo.name}", type="overview", summary=summary, body=body)


def _folder_rows(repo: RepoMap, paths: list[str], mention: Mention) -> list[str]:
    """In a large project only a sample, since the map has every file and the page must be read."""
    folders: dict[str, list[str]] = defaultdict(list)
    # Files that nothing imports come first, because no other page links to them.
    for path in sorted(paths, key=lambda path: bool(repo.users.get(path))):
        folders[posixpath.dirname(path) or "."].append(path)
    shown = sorted(sorted(folders, key=lambda name: -len(folders[name]))[:_OVERVIEW_FOLDERS])
    share = len(paths) if len(paths) <= _OVERVIEW_FILES else _OVERVIEW_FILES // len(shown)
    rows = [_listed(f"`{name}`:", map(mention, folders[name]), share) for name in shown]
    if left := len(folders) - len(shown):
        rows.append(f"And {counted(left, 'smaller folder')}.")
    return rows


def guides(repo: RepoMap) -> list[str]:
    """The READMEs, the other prose at the top and the documentation, the main README first."""
    return sorted(
        filter(_is_guide, repo.outlines),
        key=lambda path: (path.count("/"), not path.lower().startswith("readme"), len(path), path),
    )


def _is_guide(path: str) -> bool:
    folder, name = posixpath.split(path.lower())
    stem, suffix = posixpath.splitext(name)
    if role(path) not in ("", "support", "example") or _NO_GUIDE.search(path):
        return False
    if suffix in ("", ".txt"):
        return stem in _GUIDE_NAMES
    is_in_place = not folder or stem in _GUIDE_NAMES or bool(_GUIDE_FOLDER.search(folder))
    return is_in_place and suffix in (".md", ".markdown", ".mdx", ".rst")


def _readme_opening(repo: RepoMap) -> str:
    main = [path for path in guides(repo)[:1] if "/" not in path]
    sections = (s for path in main for s in sections_of(path, repo.tree.text(path)[:6000]))
    text = "\n\n".join(section.text for section in sections)
    plain = _LINK.sub(r"\1", _PICTURE.sub("", text))
    prose = (s for s in sentences(plain) if s[0].isalpha() and s.endswith(".") and len(s) > 25)
    return opening(next(prose, ""))


def _summary(repo: RepoMap, path: str, main: list[Entry]) -> str:
    """What `kb why` shows: the file's own docstring, then its chief definitions while they fit."""
    outline = repo.outlines[path]
    doc = opening(_USAGE.sub("", outline.doc), _SUMMARY_CHARS - 2)
    chief = [entry for entry in main if entry.kind != "variable"] or main
    summary, untold = _with_gists(doc, chief)
    label = "Defines" if untold == chief else "Also defines"
    names = _listed(label, (f"`{entry.name}`" for entry in untold), 3, with_count=False)
    if len(summary + names) < _SUMMARY_CHARS:
        summary = f"{summary} {names}".strip()
    imports = _listed("Brings together", map(as_code, repo.imports.get(path, ())), 3)
    return summary or imports or f"A script of {outline.lines} lines."


def _with_gists(doc: str, entries: list[Entry]) -> tuple[str, list[Entry]]:
    """Return `doc` followed by what fits of the entries' docstrings, and the entries left out."""
    summary = _sentence(doc) if doc else ""
    untold = list(entries)
    for entry in entries[:4]:
        if not entry.doc or entry.doc == doc:
            continue
        longer = f"{summary} {gist(entry)}".strip()
        if len(longer) <= _SUMMARY_CHARS:
            summary = longer
            untold.remove(entry)
    return summary, untold


def gist(entry: Entry) -> str:
    """The first sentence of its docstring, with its name."""
    told = _sentence(opening(split_line(entry.doc)[0], 150))
    if told.lstrip("`").startswith(f"{entry.name} "):
        return told
    return f"`{entry.name}`: {told}"


def _sentence(text: str) -> str:
    if text.endswith("…"):
        return text
    return text.rstrip(".:") + "."


def _caveat(symbol: str, text: str) -> str:
    if symbol:
        return f"In `{symbol}`: {_paragraph(text)}"
    return _paragraph(text)


def _definition(repo: RepoMap, path: str, entry: Entry) -> str:
    members = [
        as_code(member.name.rpartition(".")[2])
        for member in repo.outlines[path].entries
        if member.public and member.name.rpartition(".")[0] == entry.name
    ]
    signature = entry.signature.replace("( ", "(").replace(", )", ")").replace(" )", ")")
    row = as_code(signature)
    about = " ".join(filter(None, [inert(entry.doc), _listed("Has", members, 12)]))
    return f"{row}: {about}" if about else row


def _listed(label: str, items: Iterable[str], most: int = 8, with_count: bool = True) -> str:
    """Return a sentence that lists at most `most` of the items, or "" if there are none."""
    names = list(items)
    if not names:
        return ""
    sentence = f"{label} {', '.join(names[:most])}"
    if len(names) <= most:
        return f"{sentence}."
    if with_count:
        return f"{sentence} and {len(names) - most} more."
    return f"{sentence} and others."


def _paragraph(text: str) -> str:
    """Quoted text that cannot open a heading, a fence or a list."""
    return inert(text).lstrip("#~>=-+* ").replace("```", "`")


def _sections(intro: str, sections: Mapping[str, list[str]]) -> str:
    lists = (
        f"## {heading}\n\n" + "\n".join(f"- {row}" for row in rows if row)
        for heading, rows in sections.items()
        if any(rows)
    )
    return "\n\n".join(filter(None, [intro, *lists]))
