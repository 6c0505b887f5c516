"""A table of raw metrics as JSON."""

from collections.abc import Sequence

from sdp_hook.reports.escaping import json_text


def as_json(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """A list of objects, one a line."""
    lines = ",".join(f"\n{json_text(dict(zip(columns, row, strict=True)))}" for row in rows)
    return f"[{lines}\n]\n"
