"""The shapes of what the index returns. Hooks import this for type checking only."""

from typing import TypedDict


class Card(TypedDict):
    """What is known of a page without reading it."""

    path: str
    name: str
    title: str
    type: str
    summary: str  # or the start of the text, if the page has none
    text: str  # the first statement
    tags: list[str]
    aliases: list[str]
    refs: list[str]
    anchors: list[str]
    applies_to: list[str]
    repositories: list[str]  # the marks of those that it is about; see `base/repositories.py`
    commands: list[str]
    guard: bool
    headings: list[str]
    status: str
    pinned: bool
    created: str
    updated: str
    dates: dict[str, str]  # `verified`, `updated` and `created`, as the page has them
    stated_by: str
    effectiveness: str
    repeated: int  # in how many further sessions the user said it again
    disputed: bool
    rivals: list[str]  # the names of the pages that it contradicts
    contested: str  # what it says that they contradict
    is_current: bool
    is_trusted: bool
    injectable: bool
    generated: bool  # from a repository's files
    digest: str
    gist: str  # a digest of what it says; see `wiki/derived.py`
    is_answer: bool  # whether it holds only while the pages that it cites do
    basis: list[str]  # of an answer: the gists of those pages when it was written
    rests_on: list[str]  # of an answer: their paths


class Recalled(Card):
    """A page chosen for a prompt or a file."""

    score: float
    sure: bool  # where the match is doubtful, a title costs less than a page
    heading: str
    excerpt: str
    linked: dict[str, Card]  # the pages that the excerpt or the summary links to, by name
    matched: int  # how many of the prompt's terms
    vault: str


class Passage(TypedDict):
    """A paragraph, list item, table or code block, without its citations."""

    heading: str
    start_line: int
    end_line: int
    text: str
