"""Downloads one URL. Whoever calls this has already asked for approval."""

import time
import urllib.error
import urllib.request
import zlib
from http.client import HTTPException, HTTPResponse
from pathlib import PurePosixPath
from urllib.parse import quote, unquote, urlsplit, urlunsplit

from kbgit.features.ingest.readers.document import MAX_FILE_BYTES, Blob, Unreadable, too_large

_SILENCE_SECONDS = 30
_TOTAL_SECONDS = 300
_SAVE_IT = "check the URL, or save the page from a browser and ingest the file"


def without_credentials(url: str) -> str:
    """The URL as it may be shown and stored."""
    scheme, separator, rest = url.partition("://")
    host, slash, path = rest.partition("#")[0].partition("/")
    return scheme + separator + host.rpartition("@")[2] + slash + path


def download(url: str, limit: int = MAX_FILE_BYTES) -> Blob:
    origin = without_credentials(url)
    try:
        with _opener().open(_request(origin), timeout=_SILENCE_SECONDS) as response:
            name = PurePosixPath(unquote(urlsplit(response.url).path)).name
            return Blob(
                name or urlsplit(origin).netloc + ".",
                origin,
                _body(response, limit),
                response.headers.get_content_type(),
                response.headers.get_content_charset() or "",
            )
    except urllib.error.HTTPError as error:
        error.close()
        if "infinite loop" in str(error.reason):
            raise Unreadable("the server redirects in a loop", _SAVE_IT) from None
        raise Unreadable(f"HTTP {error.code} {error.reason}", _SAVE_IT) from None
    except (OSError, HTTPException, ValueError, zlib.error) as error:
        reason = getattr(error, "reason", error)
        raise Unreadable(f"the download failed: {reason}", _SAVE_IT) from None


def _request(url: str) -> urllib.request.Request:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https"):
        raise Unreadable("only http and https URLs are fetched", "download it, and ingest the file")
    path, query = (quote(part, safe="%/:=&?~+!$,;'@()*[]") for part in (parts.path, parts.query))
    address = urlunsplit((parts.scheme, parts.netloc, path, query, ""))
    return urllib.request.Request(address, headers={"User-Agent": "kbgit"})


def _opener() -> urllib.request.OpenerDirector:
    """Unlike the default one, it follows no redirect to ftp: or file:."""
    opener = urllib.request.OpenerDirector()
    for handler in (
        urllib.request.ProxyHandler(),
        urllib.request.UnknownHandler(),
        urllib.request.HTTPHandler(),
        urllib.request.HTTPSHandler(),
        urllib.request.HTTPCookieProcessor(),  # Some sites redirect until a cookie comes back.
        urllib.request.HTTPDefaultErrorHandler(),
        urllib.request.HTTPRedirectHandler(),
        urllib.request.HTTPErrorProcessor(),
    ):
        opener.add_handler(handler)
    return opener


def _body(response: HTTPResponse, limit: int) -> bytes:
    expected = response.length
    if expected is not None and expected > limit:
        raise too_large(limit)
    deadline = time.monotonic() + _TOTAL_SECONDS
    data = bytearray()
    while len(data) <= limit and (chunk := response.read1(1 << 16)):
        data += chunk
        if time.monotonic() > deadline:
            raise TimeoutError(f"it took more than {_TOTAL_SECONDS} s")
    if expected is not None and len(data) < expected:
        raise ConnectionError(f"it was cut off after {len(data)} of {expected} bytes")
    if len(data) <= limit and response.headers.get("Content-Encoding") in ("gzip", "deflate"):
        data = bytearray(zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(data, limit + 1))
    if len(data) > limit:
        raise too_large(limit)
    return bytes(data)
