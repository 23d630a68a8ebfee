"""Downloads one URL. Whoever calls this has already asked for approval."""

import time
from contextlib import closing
from pathlib import PurePosixPath

import httpx2

from kbgit.features.ingest.readers.document import MAX_FILE_BYTES, Blob, Unreadable, too_large
from kbgit.features.ingest.readers.urls import without_credentials

_SCHEMES = ("http", "https")
_MOST_REDIRECTS = 10
_SILENCE_SECONDS = 30
_TOTAL_SECONDS = 300
_SAVE_IT = "check the URL, or save the page from a browser and ingest the file"


def download(url: str, limit: int = MAX_FILE_BYTES) -> Blob:
    """Return what is at `url`. Raises `Unreadable` if that fails or is over `limit` bytes."""
    origin = without_credentials(url)
    if origin.partition(":")[0].lower() not in _SCHEMES:
        raise Unreadable("only http and https URLs are fetched", "download it, and ingest the file")
    try:
        with (
            httpx2.Client(headers={"User-Agent": "kbgit"}, timeout=_SILENCE_SECONDS) as client,
            closing(_follow_redirects(client, origin)) as response,
        ):
            if not response.is_success:
                raise Unreadable(f"HTTP {response.status_code} {response.reason_phrase}", _SAVE_IT)
            data = _read_body(response, limit)
    # The library raises the last two for proxy settings that it cannot use.
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError, ImportError) as error:
        raise Unreadable(f"the download failed: {error}", _SAVE_IT) from None
    # The dot keeps a host's ending, such as `.org`, from being taken for a file's suffix.
    name = PurePosixPath(response.url.path).name or f"{response.url.host}."
    media_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    return Blob(name, origin, data, media_type, response.charset_encoding or "")


def _follow_redirects(client: httpx2.Client, url: str) -> httpx2.Response:
    """Return the last response, unread. The library would read each redirect's body, unlimited."""
    request = client.build_request("GET", url)
    for _ in range(_MOST_REDIRECTS + 1):
        response = client.send(request, stream=True)
        if response.next_request is None:
            return response
        response.close()
        request = response.next_request
        if request.url.scheme not in _SCHEMES:
            raise Unreadable(f"a redirect to {request.url.scheme}: is not allowed", _SAVE_IT)
    raise Unreadable("the server redirects in a loop", _SAVE_IT)


def _read_body(response: httpx2.Response, limit: int) -> bytes:
    """Return the unpacked body, and stop as soon as it is too large or has taken too long."""
    if int(response.headers.get("Content-Length", 0)) > limit:
        raise too_large(limit)
    deadline = time.monotonic() + _TOTAL_SECONDS
    data = bytearray()
    try:
        for chunk in response.iter_bytes():
            data += chunk
            if len(data) > limit:
                raise too_large(limit)
            if time.monotonic() > deadline:
                raise TimeoutError(f"it took more than {_TOTAL_SECONDS} s")
    except httpx2.RemoteProtocolError:
        raise ConnectionError(f"it was cut off after {len(data)} bytes") from None
    return bytes(data)
