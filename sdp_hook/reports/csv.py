"""One row per file, safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Callable

from sdp_hook.reports.escaping import plain
from sdp_hook.scoring.report import FileReport, Report

_COLUMNS: dict[str, Callable[[FileReport], object]] = {
    "path": lambda file: file.path,
    "line": lambda file: file.line,
    "function": lambda file: file.function,
    "risk": lambda file: file.risk,
    "level": lambda file: file.level,
    "density": lambda file: file.density,
    "faults_delme": lambda file: file.faults.delme,
    "faults_nelme": lambda file: file.faults.nelme,
    "defective_score": lambda file: file.defective.score,
    "defective": lambda file: file.defective.verdict,
    "language": lambda file: file.language,
    "test": lambda file: file.test,
    "lines": lambda file: file.lines,
    "added": lambda file: file.added,
    "deleted": lambda file: file.deleted,
    "changes": lambda file: file.past and file.past.changes,
    "fixes": lambda file: file.past and file.past.fixes,
    "authors": lambda file: file.past and file.past.authors,
    "reasons": lambda file: "; ".join(reason.text for reason in file.reasons),
    "advice": lambda file: "; ".join(advice.text for advice in file.advice),
}
# Where the decimal mark is a comma, a spreadsheet also starts a cell after each semicolon.
_FORMULA_START = re.compile(r'(?:^|(?<=;))(?=[\s"]*[-=+@\uff0b\uff0d\uff1d\uff20])')


def render(report: Report, top: int | None = None) -> str:
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(["rank", *_COLUMNS])
    for rank, file in enumerate(report.files[:top], 1):
        writer.writerow([rank, *(safe_cell(read(file)) for read in _COLUMNS.values())])
    return table.getvalue()


def safe_cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.6g}"
    return _FORMULA_START.sub("'", plain(value)) if isinstance(value, str) else value
