"""Splits CSV, TSV, ARFF and xlsx files into a header and numbered rows of cells."""

import io
import re
import shlex
import sys
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes
lazy import openpyxl

from sdp_hook.listings import HEADER_ROWS, TableError, lines_of, split_table
from sdp_hook.training.tables.cells import METRIC_KEYS, Cell, name_key

SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".arff", ".xlsx", ".xlsm")
MAX_BYTES = 512 << 20
STDIN = Path("-")

_JSON_ROWS = re.compile(rb'\s*\[?\s*\{\s*"')
_ARFF_DATA = re.compile(r"\s*@data\s*(%.*)?", re.IGNORECASE | re.DOTALL)
_ARFF_SYNTAX = re.compile(r"""['"%{]""")
_ARFF_SEPARATOR = re.compile(r"\s*,\s*|\s+")

Row = tuple[int, Sequence[Cell]]  # with its number as an editor or a spreadsheet shows it


class NoMetricsError(TableError):
    """A file that is not a table of metrics at all."""


@dataclass(frozen=True)
class Grid:
    header: list[str]
    rows: Sequence[Row]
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
    lines = lines_of(str(text))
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
    if not (table := split_table(lines, str(path), _metrics_named)):
        raise _no_header(path)
    return Grid(table.header, table.rows, "." if table.separator == "," else None)


def _arff_grid(path: Path, lines: Sequence[str], start: int) -> Grid:
    """A row's weight is dropped. A sparse row leaves out zeros, and each label's first value."""
    attributes = [
        _arff_words(path, number, line)[1:]
        for number, line in enumerate(lines[:start], 1)
        if line.lstrip().lower().startswith("@attribute")
    ]
    if not _metrics_named(header := [words[0] if words else "" for words in attributes]):
        raise _no_header(path)
    omitted = ["".join(words[2:3]) if words[1:2] == ["{"] else "0" for words in attributes]
    rows = []
    for number, line in enumerate(lines[start + 1 :], start + 2):
        words = _arff_words(path, number, line)
        if len(words) > 3 and words[-3::2] == ["{", "}"]:
            del words[-3:]
        is_sparse = line.lstrip().startswith("{")
        rows.append((number, _dense(path, number, words[1:-1], omitted) if is_sparse else words))
    return Grid(header, rows, ".")


def _arff_words(path: Path, number: int, line: str) -> list[str]:
    """As in Weka, white space separates values just as commas do."""
    if not _ARFF_SYNTAX.search(line):  # the usual row, which this splits far faster
        return _ARFF_SEPARATOR.split(line.strip())
    lexer = shlex.shlex(line, posix=True, punctuation_chars="{}")
    lexer.whitespace, lexer.commenters, lexer.escapedquotes = " \t\r\n,", "%", "'\""
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError as error:
        raise TableError(f"{path}, row {number} has an unclosed quote") from error


def _dense(path: Path, number: int, pairs: list[str], omitted: list[str]) -> list[str]:
    cells = {str(column): cell for column, cell in enumerate(omitted)}
    cells |= zip(pairs[::2], pairs[1::2], strict=False)
    if len(pairs) % 2 or len(cells) > len(omitted):
        raise TableError(
            f"{path}, row {number}: a sparse row holds pairs of a column, "
            f"from 0 to {len(omitted) - 1}, and a value"
        )
    return list(cells.values())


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
    named = [_metrics_named(row) for row in rows[:HEADER_ROWS]]
    if not named:
        return Grid([], [])
    start = named.index(max(named))
    header = [str(name) for name in rows[start]]
    # A sheet does not store the empty cells at the end of a row.
    fitted = ((row + [""] * len(header))[: len(header)] for row in rows[start + 1 :])
    return Grid(header, list(enumerate(fitted, start + 2)))
