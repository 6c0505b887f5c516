"""Splits CSV, TSV, ARFF and xlsx files into a header and numbered rows of cells."""

import csv
import io
import re
import sys
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from metrics_extractors.errors import UserError
from sdp_hook.training.tables.cells import Cell
from sdp_hook.training.tables.names import METRIC_KEYS, name_key

SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".arff", ".xlsx", ".xlsm")
MAX_BYTES = 512 << 20
STDIN = Path("-")

_HEADER_ROWS = 100  # how far down a header is looked for
_JSON_ROWS = re.compile(rb'\s*\[?\s*\{\s*"')
_ARFF_DATA = re.compile(r"\s*@data\s*(%.*)?", re.IGNORECASE | re.DOTALL)
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ARFF_ATTRIBUTE = re.compile(rf"\s*@attribute\s+({_QUOTED}|[^\s{{]+)", re.IGNORECASE)
_ARFF_CELL = re.compile(rf"(?:^|,)\s*({_QUOTED}|[^,%]*)\s*(?:%.*)?")

Row = tuple[int, list[Cell]]  # with its number as an editor or a spreadsheet shows it


class TableError(UserError):
    """A table that cannot be read, or lacks what is asked of it."""


class NoMetricsError(TableError):
    """A file that is not a table of metrics at all."""


@dataclass(frozen=True)
class Grid:
    header: list[str]
    rows: list[Row]
    decimal: str | None = None  # the mark to assume when the numbers do not show it


def read_grid(path: Path) -> Grid:
    with nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise TableError(f"{path} is over the {MAX_BYTES >> 20} MiB limit for a table; split it")
    if content.startswith(b"PK\x03\x04"):
        return _workbook_grid(path, content)
    if _JSON_ROWS.match(content):
        raise NoMetricsError(f"{path} is JSON; give the table as CSV, TSV, ARFF or xlsx")
    if (text := from_bytes(content).best()) is None:
        raise NoMetricsError(f"{path} is not text or xlsx; save it as CSV in UTF-8")
    lines = io.StringIO(str(text).removeprefix("\ufeff"), newline="").readlines()
    start = next((i for i, line in enumerate(lines) if _ARFF_DATA.fullmatch(line)), None)
    return _delimited_grid(path, lines) if start is None else _arff_grid(path, lines, start)


def _metrics_named(cells: Iterable[object]) -> int:
    return len(METRIC_KEYS.intersection(map(name_key, cells)))


def _no_header(path: Path) -> NoMetricsError:
    return NoMetricsError(
        f"{path} has no header that names metrics; it needs columns such as wmc and loc, or "
        "loc_total, as `sdp-hook metrics` writes them with --level class or --level function"
    )


def _delimited_grid(path: Path, lines: Sequence[str]) -> Grid:
    """The header is the line, and the separator the one, that names the most metrics."""
    options = [(i, mark) for i in range(min(len(lines), _HEADER_ROWS)) for mark in ",;\t|"]
    named = [_metrics_named(lines[i].split(mark, 10_000)) for i, mark in options]
    if not any(named):
        raise _no_header(path)
    start, separator = options[named.index(max(named))]
    (_, header), *rows = _split_lines(path, lines, start, separator)
    return Grid([str(name) for name in header], rows, "." if separator == "," else None)


def _split_lines(path: Path, lines: Sequence[str], start: int, separator: str) -> Iterator[Row]:
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    number = start + 1
    try:
        for cells in reader:
            spans_lines = start + reader.line_num > number
            if spans_lines and any(cell.count(separator) >= len(cells) - 1 for cell in cells):
                raise csv.Error("one cell holds what looks like another row")
            yield number, [cell.strip() for cell in cells]
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise TableError(f"{path}, row {number}: {error}; look for an unclosed quote") from error


def _arff_grid(path: Path, lines: Sequence[str], start: int) -> Grid:
    attributes = filter(None, map(_ARFF_ATTRIBUTE.match, lines[:start]))
    header = [_unquoted(attribute[1]) for attribute in attributes]
    if not _metrics_named(header):
        raise _no_header(path)
    rows: list[Row] = []
    for number, line in enumerate(map(str.strip, lines[start + 1 :]), start + 2):
        if line.startswith("{"):
            raise TableError(f"{path}, row {number}: sparse ARFF is not read; save it dense")
        rows.append((number, [_unquoted(cell.strip()) for cell in _ARFF_CELL.findall(line)]))
    return Grid(header, rows, ".")


def _unquoted(text: str) -> str:
    quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if quoted else text


def _workbook_grid(path: Path, content: bytes) -> Grid:
    grids = {name: _sheet_grid(rows) for name, rows in _read_sheets(path, content).items()}
    named = {name: _metrics_named(grid.header) for name, grid in grids.items()}
    if not any(named.values()):
        raise _no_header(path)
    best = [name for name in named if 2 * named[name] > max(named.values())]
    if len(best) > 1:
        raise TableError(f"{path} has metrics on the sheets {', '.join(best)}; save each alone")
    return grids[best[0]]


def _read_sheets(path: Path, content: bytes) -> dict[str, list[list[Cell]]]:
    import openpyxl

    try:
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        if sum(member.file_size for member in members) > MAX_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_BYTES >> 20} MiB")
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            return {sheet.title: _sheet_rows(sheet) for sheet in book.worksheets}
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise TableError(f"{path} is not a readable xlsx file ({error}); save it as CSV") from error


def _sheet_rows(sheet: Any) -> list[list[Cell]]:
    sheet.reset_dimensions()  # some programs record too few rows
    return [[_sheet_cell(value) for value in row] for row in sheet.iter_rows(values_only=True)]


def _sheet_cell(value: object) -> Cell:
    if isinstance(value, float):
        return value
    return "" if value is None else str(value).strip()


def _sheet_grid(rows: list[list[Cell]]) -> Grid:
    named = [_metrics_named(row) for row in rows[:_HEADER_ROWS]]
    if not named:
        return Grid([], [])
    start = named.index(max(named))
    header = [str(name) for name in rows[start]]
    # A sheet does not store the empty cells at the end of a row.
    fitted = ((row + [""] * len(header))[: len(header)] for row in rows[start + 1 :])
    return Grid(header, list(enumerate(fitted, start + 2)))
