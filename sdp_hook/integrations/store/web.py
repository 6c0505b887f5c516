"""A store that a web server publishes, for reading."""

import io
from contextlib import suppress
from typing import Any, NoReturn
from urllib.parse import SplitResult

import aiohttp
from fsspec.implementations.http import HTTPFileSystem

from sdp_hook.integrations.store import StoreError

_CLIENT = {
    "timeout": aiohttp.ClientTimeout(connect=10, sock_read=30),
    "trust_env": True,  # HTTPS_PROXY and ~/.netrc
}
_FAILURES: tuple[tuple[type[Exception], str], ...] = (
    (aiohttp.ClientSSLError, "its certificate is not trusted; name its authority in SSL_CERT_FILE"),
    (TimeoutError, "it did not answer in time; check the URL and the network"),
    (aiohttp.ClientConnectorError, "it cannot be reached; check the URL and the network"),
    (aiohttp.ClientPayloadError, "the transfer was cut short; try again"),
)


class _Full(Exception):
    pass


class _LimitedBuffer(io.BytesIO):
    """Ends a download at the limit: a server need not honour a range."""

    def __init__(self, limit: int) -> None:
        super().__init__()
        self._limit = limit

    def write(self, chunk: Any) -> int:
        written = super().write(chunk[: self._limit - self.tell()])
        if self.tell() == self._limit:
            raise _Full
        return written


class Site:
    """The URL's user, password and query go with every request."""

    def __init__(self, url: SplitResult, name: str, seconds: float) -> None:
        self.name = name
        self._url = url
        self._seconds = seconds
        self._files = HTTPFileSystem(client_kwargs=_CLIENT)

    def read(self, key: str, limit: int) -> bytes | None:
        url = self._url._replace(path=f"{self._url.path.rstrip('/')}/{key}").geturl()
        buffer = _LimitedBuffer(limit)
        try:
            with suppress(_Full):
                self._files.get_file(url, buffer, timeout=self._seconds)
        except FileNotFoundError:
            return None
        except Exception as error:
            # The library's own words quote the URL with its secrets.
            raise StoreError(f"cannot read {self.name}: {_cause(error)}") from None
        return buffer.getvalue()

    def write(self, key: str, content: bytes) -> NoReturn:
        raise StoreError(f"{self.name} can only be read")

    create = write


def _cause(error: Exception) -> str:
    if isinstance(error, aiohttp.ClientResponseError):
        remedy = "; check the URL and its credentials" if error.status in (401, 403) else ""
        return f"the server answered {error.status}{remedy}"
    known = (cause for kind, cause in _FAILURES if isinstance(error, kind))
    return next(known, f"the transfer failed ({type(error).__name__}); try again")
