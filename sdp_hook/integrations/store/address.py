"""From the URL that a user typed to the store it names."""

import re
from pathlib import Path
from urllib.parse import SplitResult, urlsplit
lazy from urllib.request import url2pathname

from metrics_extractors.errors import needs_extra
from sdp_hook.integrations.store import Store, StoreError
from sdp_hook.integrations.store.folder import Folder

TRANSFER_SECONDS = 120.0

# One letter is a Windows drive. A slash too few is a mistyped URL, not a folder called `s3:`.
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+:+(?:/+|[a-z0-9]+://)|(?:s3|https?):", re.IGNORECASE)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def open_store(url: str, *, writing: bool = False, seconds: float = TRANSFER_SECONDS) -> Store:
    """Contacts nothing yet. `seconds` limits each transfer."""
    if not (url := url.strip()):
        raise StoreError("the store's URL is empty; if it comes from a variable, that is not set")
    if not _SCHEME.match(url):
        return Folder(Path(url).expanduser())
    if url.lower().startswith("file:"):
        return Folder(_file_url_path(url))
    name = without_secrets(url)
    parts = _checked_parts(url, name)
    if parts.scheme == "s3":
        with needs_extra("store"):
            from sdp_hook.integrations.store.s3 import Bucket
        return Bucket(parts, name, seconds)
    if writing:
        raise StoreError(f"{name} can only be read; write to the folder or s3:// URL behind it")
    with needs_extra("store"):
        from sdp_hook.integrations.store.web import Site
    return Site(parts, name, seconds)


def without_secrets(url: str) -> str:
    """Drops the user, password and query, even where a password holds `/`, `?` or `@`."""
    if not (scheme := _SCHEME.match(url := url.strip())):
        return url
    rest = url[scheme.end() :]
    if re.match(r"[^/]*[:@]", rest) and "@" in rest:
        hidden, _, rest = rest.rpartition("@")
        rest = "..." if re.search(r"\?[^/]*=", hidden) else rest  # that @ was inside the query
    return scheme[0] + re.split(r"[?#]", rest)[0].rstrip("/")


def _file_url_path(url: str) -> Path:
    """All of it is the path: `url2pathname` would take a host, a query and a fragment from it."""
    path = re.sub(r"(?i)^file:(//localhost(?=/)|//)?", "", url)
    path = path.replace("?", "%3F").replace("#", "%23")
    return Path(url2pathname(f"//{path}" if path.startswith("/") else path))


def _checked_parts(url: str, name: str) -> SplitResult:
    if url.lower().startswith("s3:") and re.match(r"s3:/*[^/]*[:@]|.*\?", url, re.IGNORECASE):
        raise StoreError(
            "an s3:// URL holds only a bucket and a path; set the rest in AWS_ACCESS_KEY_ID, "
            "AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL"
        )
    try:
        parts = urlsplit(url)
        if not parts.hostname or parts.port == 0 or parts.fragment:
            raise ValueError
    except ValueError:
        remedy = "check it, and percent-encode any password"
        raise StoreError(f"{name} is not a valid URL; {remedy}") from None
    if parts.scheme not in ("s3", "https", "http"):
        raise StoreError(f"{name} is no kind of store; give a folder, an s3:// or an https:// URL")
    if parts.scheme == "http" and parts.hostname not in _LOOPBACK:
        raise StoreError(f"{name} is plain HTTP, which others can alter on the way; use https://")
    return parts
