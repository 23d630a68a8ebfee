"""Chooses the Anthropic SDK's client: for Anthropic or a gateway, for Bedrock, or for Vertex AI."""

import os
import re
from importlib.util import find_spec
from typing import TYPE_CHECKING

from kbgit.llm.call import Options, is_loopback, is_same_server, own_key
from kbgit.llm.errors import Unavailable

if TYPE_CHECKING:
    from anthropic import Anthropic, AnthropicBedrock, AnthropicVertex
    from httpx2 import Client

_ANTHROPIC = "https://api.anthropic.com"


def check_provider(options: Options) -> None:
    """Raise `Unavailable` if the provider lacks a credential or a package. It looks up nothing."""
    if options.provider == "bedrock":
        _require_package("botocore", "bedrock")  # It decodes the stream, whatever the credential.
    elif options.provider == "vertex":
        if not os.environ.get("CLOUD_ML_REGION"):
            raise Unavailable("Vertex AI needs a region", "set CLOUD_ML_REGION, such as to global")
        if not own_key():
            _require_package("google.auth", "vertex")
        elif not os.environ.get("ANTHROPIC_VERTEX_PROJECT_ID"):  # A token names no project.
            raise Unavailable("Vertex AI needs a project", "set ANTHROPIC_VERTEX_PROJECT_ID")
    elif not any(_credentials(options)):
        raise Unavailable(
            f"the anthropic back end has no API key for {_base_url(options)}",
            "set KB_API_KEY, or ANTHROPIC_API_KEY for the server that it belongs to,"
            " or run `kb config backend claude-code`",
        )


def open_client(
    options: Options, http: "Client"
) -> "Anthropic | AnthropicBedrock | AnthropicVertex":
    """Return the SDK's client. With no KB_API_KEY, a cloud's client finds its own credentials."""
    import anthropic  # Takes two seconds.

    endpoint, key = options.endpoint or None, own_key() or None
    if options.provider == "bedrock":
        return anthropic.AnthropicBedrock(api_key=key, base_url=endpoint, http_client=http)
    if options.provider == "vertex":
        return anthropic.AnthropicVertex(access_token=key, base_url=endpoint, http_client=http)
    key, token = _credentials(options)
    return anthropic.Anthropic(
        api_key=key, auth_token=token, base_url=_base_url(options), http_client=http
    )


def foreign_headers(options: Options) -> list[str]:
    """Return the headers that the SDK would take from the environment for another server."""
    if not options.endpoint or is_same_server(options.endpoint, _gateway() or _ANTHROPIC):
        return []
    lines = os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "").split("\n")
    return [line.partition(":")[0].strip() for line in lines if ":" in line]


def _credentials(options: Options) -> tuple[str | None, str | None]:
    """Return the API key or else the bearer token that belongs to the server in use."""
    if key := own_key():
        return key, None
    server, gateway = _base_url(options), _gateway()
    token = os.environ.get("ANTHROPIC_AUTH_TOKEN", "").strip()
    if token and is_same_server(server, gateway):
        return None, token
    is_its_server = is_same_server(server, gateway or _ANTHROPIC)
    is_local_proxy = is_loopback(server) and not gateway
    if is_its_server or is_local_proxy:
        return os.environ.get("ANTHROPIC_API_KEY", "").strip() or None, None
    return None, None


def _gateway() -> str:
    return os.environ.get("ANTHROPIC_BASE_URL", "").strip()


def _base_url(options: Options) -> str:
    """Return the server's address. The SDK adds the API's path, so an endpoint loses its own."""
    endpoint = re.sub(r"/v1(/messages)?/?$", "", options.endpoint)
    return endpoint or _gateway() or _ANTHROPIC


def _require_package(module: str, extra: str) -> None:
    if not (find_spec(module.partition(".")[0]) and find_spec(module)):
        raise Unavailable(
            f"the provider {extra} needs a package that is not installed",
            f"install kb again with its `{extra}` extra, as 'kbgit[{extra}] @ git+URL'",
        )
