"""Chooses the section of a page in the packs where its type alone does not decide that."""

import re

from kbgit.features.packs.scope import BUILD_AND_TEST, CONVENTIONS, LESSONS, PLACES, SECTIONS
from kbgit.wiki.page import Page
from kbgit.wiki.stems import stems

_BUILDING = "build test lint install setup verify typecheck compile dev"
_NAMES_A_COMMAND = re.compile(r"`[\w./-]+ [^`]+`|(?i:\brun\b)")
_INSTRUCTIONS = ("tenet", "process", "workflow", "environment", "pattern")


def section_for_type(page_type: str, kind: str) -> str:
    # An included pack may bring a type that this kind of pack has no section for.
    for sections in (SECTIONS[kind], SECTIONS["installed"]):
        for heading, types in sections.items():
            if page_type in types:
                return heading
    return "More"


def section_for_page(page: Page, kind: str) -> str:
    section = section_for_type(page.type, kind)
    if kind == "project" and section in PLACES and not page.is_trusted:
        # As in the brief, only what a person said, wrote or accepted can be a rule.
        return LESSONS
    if kind == "onboard" and page.type in _INSTRUCTIONS:
        if _says_how_to_build(page):
            return BUILD_AND_TEST
        return CONVENTIONS
    return section


def _says_how_to_build(page: Page) -> bool:
    if page.type == "environment":
        return True
    if not set(stems(_BUILDING)) & set(stems(" ".join((page.title, *page.tags)))):
        return False
    # "Write the test first" is about tests, but does not help a newcomer to run them.
    return bool(_NAMES_A_COMMAND.search(f"{page.title} {page.summary or page.body}"))
