"""Which of several sets of columns a table can serve."""

from collections.abc import Sequence

from sdp_hook.terminal import warn
from sdp_hook.training.tables.table import Table

Columns = tuple[str, ...]

_NEARLY = 0.75  # a table with this share of a set was surely meant to have all of it


def matching(table: Table, options: Sequence[Columns]) -> list[Columns]:
    """The complete sets. With none, the error names what the nearest set lacks."""
    lacking = {columns: table.lacks(columns) for columns in options}
    share = {columns: 1 - len(lacking[columns]) / len(columns) for columns in options}
    complete = [columns for columns in lacking if not lacking[columns]]
    if not complete:
        nearest = max(options, key=lambda columns: (share[columns], -len(columns)))
        raise table.lack_error(lacking[nearest])
    for columns in lacking:
        if _NEARLY <= share[columns] < 1:
            names = ", ".join(lacking[columns])
            warn(f"{table.origin} lacks {names}, so the {len(columns)}-column model is left out")
    return complete
