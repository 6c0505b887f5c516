"""A table of metrics whose columns are found by name."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from sdp_hook.listings import TableError
from sdp_hook.predictors.model_file import Array
from sdp_hook.training.tables.cells import (
    IDENTIFIERS,
    METRIC_KEYS,
    OUTCOMES,
    Cell,
    decimal_mark,
    is_missing,
    name_key,
    parse_number,
    parse_outcome,
)
from sdp_hook.training.tables.formats import Grid, Row, read_grid

_TOTALS = frozenset({"total", "totals", "grandtotal", "sum"})


def read_table(path: Path | str) -> Table:
    """Reads CSV, TSV, ARFF or xlsx, whatever the file is called."""
    return Table(str(path), read_grid(Path(path)))


class Table:
    def __init__(self, origin: str, grid: Grid) -> None:
        self.origin = origin
        self._keys = [name_key(name) for name in grid.header]
        self._width = max(i for i, key in enumerate(self._keys, 1) if key)
        self._metrics = [i for i, key in enumerate(self._keys) if key in METRIC_KEYS]
        self._rows = [row for row in grid.rows if self._is_data(row, grid.header)]
        cells = {row[i] for _, row in self._rows for i in self._metrics}
        self._decimal = decimal_mark(cells) or grid.decimal
        if len(self) > 1 and self._ends_in_totals():
            self._rows.pop()
        if not self._rows:
            raise TableError(f"{origin} has a header but no rows")

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def row_numbers(self) -> list[int]:
        return [number for number, _ in self._rows]

    def lacks(self, names: Sequence[str]) -> list[str]:
        """Those of the columns that are absent, or hold no value at all."""
        return [name for name in names if all(map(is_missing, self._cells(name)))]

    def numbers(self, names: Sequence[str]) -> Array:
        """The named columns side by side, with NaN for missing values."""
        if lacking := self.lacks(names):
            raise self.lack_error(lacking)
        table = np.column_stack([self._parse(name, self._cells(name)) for name in names])
        for index in np.flatnonzero(np.isnan(table).all(axis=1)):
            raise TableError(f"{self.origin}, row {self._rows[index][0]} has no metrics; remove it")
        return table

    def lack_error(self, names: Sequence[str]) -> TableError:
        columns = f"column{'s' if len(names) > 1 else ''} {', '.join(names)}"
        return TableError(f"{self.origin} lacks the {columns}; add or fill in what is missing")

    def outcome(self, name: str | None = None) -> Array:
        """Fault counts, from the named column or the likeliest one. Unknown ones are NaN."""
        if name and name_key(name) in METRIC_KEYS:
            raise TableError(f"{name} is a metric, so it cannot be the outcome; check --target")
        candidates = [name] if name else OUTCOMES
        for candidate in candidates:
            if not self.lacks([candidate]):
                return self._parse(candidate, self._cells(candidate), parse_outcome)
        if any(map(self._columns, candidates)):  # it is there, but nobody has filled it in yet
            return np.full(len(self), np.nan)
        raise TableError(
            f"{self.origin} has no outcomes in a column called {name or 'bug or defective'}; "
            "add one, or name yours with --target"
        )

    def recorded_from(self) -> list[str]:
        """For what `--record` wrote, the repository or table behind each row. Else nothing."""
        if not self._columns("record_format"):
            return []
        return list(map(str, self._cells("repository") or self._cells("table")))

    def identifiers(self) -> dict[str, list[str]]:
        """The columns that say which row is which. Of PROMISE's two `name`s, the class varies."""
        found = {name: self._columns(name)[::-1] for name in IDENTIFIERS}
        return {
            name: list(map(str, max(columns, key=lambda cells: len(set(cells)))))
            for name, columns in found.items()
            if columns
        }

    def _is_data(self, row: Row, header: list[str]) -> bool:
        """False for an empty row, a repeated header, a comment or a code fence."""
        number, cells = row
        if all(cell == "" for cell in cells) or cells == header:
            return False
        if not any(cells[1:]) and str(cells[0]).startswith(("#", "```")):
            return False
        if len(cells) < self._width or any(cell != "" for cell in cells[len(header) :]):
            raise TableError(
                f"{self.origin}, row {number} has {len(cells)} cells under {self._width} names; "
                "look for a stray separator, an unclosed quote or a note"
            )
        return True

    def _ends_in_totals(self) -> bool:
        """A class may be called Total, so the row must also add up."""
        if name_key(next(cell for cell in self._rows[-1][1] if cell != "")) not in _TOTALS:
            return False
        matches = 0
        for i in self._metrics:
            with suppress(TableError):
                values = self._parse(self._keys[i], [row[i] for _, row in self._rows])
                matches += math.isclose(np.nansum(values[:-1]), values[-1]) or np.isnan(values[-1])
        return 2 * matches > len(self._metrics)

    def _columns(self, name: str) -> list[list[Cell]]:
        places = (i for i, key in enumerate(self._keys) if key == name_key(name))
        return [[row[i] for _, row in self._rows] for i in places]

    def _cells(self, name: str) -> list[Cell]:
        columns = self._columns(name)
        if any(column != columns[0] for column in columns[1:]):
            raise TableError(f"{self.origin} has two different columns called {name}; remove one")
        return columns[0] if columns else []

    def _parse(
        self,
        name: str,
        cells: list[Cell],
        parse: Callable[[Cell, str | None], float] = parse_number,
    ) -> Array:
        values = {}
        for cell in dict.fromkeys(cells):
            try:
                values[cell] = parse(cell, self._decimal)
            except ValueError as error:
                place = f"{self.origin}, row {self._rows[cells.index(cell)][0]}, column {name}"
                raise TableError(f"{place}: {str(cell)[:40]!r} {error}") from error
        return np.array([values[cell] for cell in cells])
