"""Shared models and recorded predictions, in a folder, in S3 or behind HTTPS."""

from typing import Protocol

from metrics_extractors.errors import UserError


class StoreError(UserError):
    """Its message never holds credentials."""


class Store(Protocol):
    """Files by key, such as `models/latest.json`. A file appears whole or not at all."""

    name: str  # safe to print

    def read(self, key: str, limit: int) -> bytes | None:
        """At most `limit` bytes, or None if there is no such file."""

    def write(self, key: str, content: bytes) -> None: ...

    def create(self, key: str, content: bytes) -> bool:
        """Writes unless the file exists. Of concurrent callers, exactly one gets True."""
