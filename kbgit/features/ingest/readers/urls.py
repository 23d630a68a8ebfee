"""How a URL is shown and stored."""


def without_credentials(url: str) -> str:
    """Return the URL without its user name, password and fragment."""
    scheme, separator, rest = url.partition("://")
    host, slash, path = rest.partition("#")[0].partition("/")
    return scheme + separator + host.rpartition("@")[2] + slash + path
