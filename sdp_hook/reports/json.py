"""The report as JSON, for programs."""

import json
from dataclasses import fields
from functools import cache
from typing import Any

from sdp_hook.scoring.report import Report

SCHEMA = 1


@cache
def _public_fields(kind: type) -> list[str]:
    return [field.name for field in fields(kind) if field.name != "excerpts"]


def plain(value: Any) -> dict[str, Any]:
    """A dataclass's fields, for `json.dumps(default=...)`."""
    return {name: getattr(value, name) for name in _public_fields(type(value))}


def render(report: Report, top: int | None = None) -> str:
    """One line, so that reports can follow each other as JSON Lines."""
    document = {"schema": SCHEMA} | plain(report) | {"files": report.files[:top]}
    # JSON's own escape keeps a CI runner from reading a path as a command.
    return json.dumps(document, default=plain, allow_nan=False).replace("##", "#\\u0023") + "\n"
