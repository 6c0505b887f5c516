"""A table of raw metrics as CSV or JSON."""

import csv
import io
from collections.abc import Sequence

from sdp_hook.reports.csv import safe_cell
from sdp_hook.reports.escaping import json_text


def as_csv(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(columns)
    # Numbers keep all their digits.
    writer.writerows([v if type(v) in (int, float) else safe_cell(v) for v in row] for row in rows)
    return table.getvalue()


def as_json(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """A list of objects, one a line."""
    lines = ",".join(f"\n{json_text(dict(zip(columns, row, strict=True)))}" for row in rows)
    return f"[{lines}\n]\n"
