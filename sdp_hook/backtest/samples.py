"""Labelled rows of features, held as columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sdp_hook.predictors.additive import Floats

Column = NDArray[Any]


@dataclass(frozen=True)
class Samples:
    columns: dict[str, Column]

    @classmethod
    def from_rows(cls, rows: Sequence[Mapping[str, Any]]) -> Self:
        return cls(
            {name: np.array([row[name] for row in rows]) for name in rows[0]} if rows else {}
        )

    @classmethod
    def join(cls, parts: Iterable[Samples]) -> Self:
        filled = [part for part in parts if len(part)]
        names = filled[0].columns if filled else ()
        return cls({name: np.concatenate([part[name] for part in filled]) for name in names})

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __getitem__(self, name: str) -> Column:
        return self.columns[name] if name in self.columns or len(self) else np.zeros(0, np.bool_)

    def where(self, chosen: Column) -> Self:
        return type(self)({name: column[chosen] for name, column in self.columns.items()})

    def with_columns(self, **columns: ArrayLike) -> Self:
        size = len(self)
        added = {name: np.broadcast_to(values, size) for name, values in columns.items()}
        return type(self)(self.columns | added)

    def table(self, names: Sequence[str]) -> Floats:
        return np.column_stack([self[name] for name in names]).astype(np.float64)

    def groups(self, name: str) -> list[Column]:
        """The row numbers of each distinct value of a column."""
        order = np.argsort(self[name], kind="stable")
        starts = np.unique(self[name][order], return_index=True)[1]
        return np.split(order, starts[1:]) if len(order) else []
