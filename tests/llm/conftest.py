import pytest

from kbgit.llm.call import Call
from kbgit.wiki.model import TEXT, record
from tests.support.model_server import ModelServer


@pytest.fixture
def server():
    with ModelServer() as started:
        yield started


@pytest.fixture
def call():
    return Call("compile", "Be brief.", "Say hello.", record(word=TEXT))


@pytest.fixture
def elsewhere():
    """A second server, which is not the one that the user's client is set up for."""
    with ModelServer() as started:
        yield started
