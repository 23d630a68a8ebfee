import gzip

import pytest

from kbgit.features.ingest.readers.document import Unreadable
from kbgit.features.ingest.readers.urls import without_credentials
from kbgit.features.ingest.readers.web import download
from tests.support.website import website  # noqa: F401


def test_a_redirect_is_followed_and_gzip_is_unpacked(website):  # noqa: F811
    website.pages["/caf%C3%A9%20a"] = 302, {"Location": "/new.md"}, b""
    website.pages["/new.md"] = 200, {"Content-Encoding": "gzip"}, gzip.compress(b"Moved here.")
    blob = download(f"{website.url}/café a#top")
    assert (blob.name, blob.origin, blob.data) == (
        "new.md",
        f"{website.url}/café a",
        b"Moved here.",
    )


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ((503, {}, b""), "HTTP 503"),
        ((302, {"Location": "/a"}, b""), "redirects in a loop"),
        ((200, {"Content-Length": "999999999"}, b""), "larger than the limit"),
        ((200, {}, b"x" * 2000), "larger than the limit"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b"x" * 9000)), "larger than the limit"),
        ((200, {"Content-Length": "500"}, b"half"), "cut off"),
    ],
)
def test_a_failed_download_names_its_cause(website, page, cause):  # noqa: F811
    website.pages["/a"] = page
    with pytest.raises(Unreadable, match=cause):
        download(f"{website.url}/a", limit=1000)


def test_a_redirect_cannot_reach_a_local_file(website, tmp_path):  # noqa: F811
    (tmp_path / "private.txt").write_text("private")
    website.pages["/a"] = 302, {"Location": (tmp_path / "private.txt").as_uri()}, b""
    with pytest.raises(Unreadable, match="not allowed"):
        download(f"{website.url}/a")


def test_the_body_of_a_redirect_is_not_read(website):  # noqa: F811
    website.pages["/a"] = 302, {"Location": "/b", "Content-Length": "999999999"}, b""
    website.pages["/b"] = 200, {"Content-Type": "Text/Markdown; charset=koi8-r"}, b"Here."
    blob = download(f"{website.url}/a", limit=1000)
    assert (blob.data, blob.media_type, blob.charset) == (b"Here.", "text/markdown", "koi8-r")


def test_credentials_are_no_part_of_an_origin():
    assert without_credentials("https://me:pw@example.com/a@b") == "https://example.com/a@b"
