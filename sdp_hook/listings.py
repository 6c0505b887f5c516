"""Lists that people keep in a spreadsheet or export from a tracker."""

import csv
from collections.abc import Collection, Iterator
from typing import NamedTuple

from metrics_extractors.errors import UserError

_SEPARATORS = "\t,;"


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # by the column's name in lower case


def table_rows(text: str, origin: str, columns: Collection[str]) -> list[Row] | None:
    """The rows below the first line that names one of `columns`; None if no line does."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    for start, line in enumerate(lines):
        separator = max(_SEPARATORS, key=line.count)
        header = [cell.strip().strip('"').strip().lower() for cell in line.split(separator)]
        if any(name in columns for name in header):
            return list(_rows(lines, start + 1, separator, header, origin))
    return None


def _rows(
    lines: list[str], start: int, separator: str, header: list[str], origin: str
) -> Iterator[Row]:
    ended = (f"{line}\n" for line in lines[start:])
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and [cell.lower() for cell in cells] != header:
                yield Row(line, dict(zip(header, cells + [""] * len(header), strict=False)))
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"{origin}, row {line}: {error}; look for an unclosed quote") from error
