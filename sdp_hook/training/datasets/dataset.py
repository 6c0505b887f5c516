"""Labelled rows, the columns that they may have, and splits that keep identical rows together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from metrics_extractors.source.columns import FILE_PROMISE_COLUMNS, NASA_COLUMNS, PROMISE_COLUMNS
from sdp_hook.predictors import faults, fusion
from sdp_hook.predictors.model_file import Array
from sdp_hook.training.tables.cells import ECLIPSE_CHANGE_COLUMNS, ECLIPSE_CODE_COLUMNS
from sdp_hook.training.tables.table import Table

_BY_ROW = ("X", "faults", "size", "release")
_LEAST_PROJECTS = 10  # with fewer, a fold of whole projects says more about them than the model


@dataclass(frozen=True)
class Dataset:
    name: str
    features: tuple[str, ...]
    X: Array
    faults: Array
    size: Array  # of each row's code: the baseline, and the effort of reading it
    release: Array  # the name of the table that each row came from
    size_column: int | None = None  # where `X` holds the size, if it does

    def __len__(self) -> int:
        return len(self.faults)

    @property
    def project(self) -> Array:
        releases, index = np.unique(self.release, return_inverse=True)
        names: Array = np.array([project_of(release) for release in releases])[index]
        return names

    def rows(self, chosen: Array) -> Dataset:
        parts: dict[str, Any] = {name: getattr(self, name)[chosen] for name in _BY_ROW}
        return replace(self, **parts)

    def columns(self, features: tuple[str, ...]) -> Dataset:
        """The size column must be among them."""
        size = None if self.size_column is None else features.index(self.features[self.size_column])
        X = self.X[:, [self.features.index(name) for name in features]]
        return replace(self, features=features, X=X, size_column=size)

    def without(self, test: Dataset) -> Dataset:
        """Drops the rows whose metrics also occur in `test`."""
        twins = twin_numbers(np.vstack([self.X, test.X]))
        return self.rows(~np.isin(twins[: len(self)], twins[len(self) :]))

    def split(self, held_out: Array) -> tuple[Dataset, Dataset]:
        """The rows to train on, and those held out."""
        test = self.rows(held_out)
        return self.rows(~held_out).without(test), test


def project_of(release: str) -> str:
    """`ant-1.7`, `pbeans2` and `xerces-init` are releases of ant, pbeans and xerces."""
    return re.sub(r"[-_ ]?(v?\d[\d.]*|init)$", "", release, flags=re.IGNORECASE) or release


def join(name: str, parts: Sequence[Dataset]) -> Dataset:
    """Instance-level fusion: the rows of several datasets with the same columns."""
    joined: dict[str, Any] = {
        key: np.concatenate([getattr(part, key) for part in parts]) for key in _BY_ROW
    }
    return replace(parts[0], name=name, **joined)


def twin_numbers(X: Array) -> Array:
    """A number for each row, shared by rows with identical metrics."""
    numbers: dict[bytes, int] = {}
    return np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in X + 0.0])


def strict_folds(data: Dataset, count: int, seed: int) -> Array:
    """Each row's fold. Identical rows share one, and faulty rows are dealt out evenly."""
    twins = twin_numbers(data.X)
    faulty = np.bincount(twins, data.faults) > 0
    shuffled = np.random.default_rng(seed).permutation(len(faulty))
    order = shuffled[np.argsort(faulty[shuffled], kind="stable")]
    folds: Array = (np.argsort(order) % count)[twins]
    return folds


def project_folds(data: Dataset, count: int) -> Array | None:
    """Folds of whole projects, or None when too few of them have faults of their own."""
    project = np.unique(data.project, return_inverse=True)[1]
    twins = twin_numbers(data.X)
    own = np.bincount(twins)[twins] == 1
    faulty, clean = (
        np.bincount(project, own & each) for each in (data.faults > 0, data.faults == 0)
    )
    if ((faulty > 0) & (clean > 0)).sum() < _LEAST_PROJECTS:
        return None
    order = np.argsort(-np.minimum(faulty, clean), kind="stable")
    folds: Array = np.argsort(order)[project] % count
    return folds


@dataclass(frozen=True)
class Schema:
    kind: str  # of the model that it trains
    features: tuple[str, ...]
    size: str  # the column that ranks rows for the "size alone" baseline
    scales_with: str | None  # the column by which the model tells how much code a row has

    def dataset(self, table: Table, target: str | None = None, name: str = "") -> Dataset:
        X, counts = table.numbers(self.features), table.outcome(target)
        name = name or Path(table.origin).stem
        # A record may hold one commit's few rows, which make no release of their own.
        release = np.array(table.recorded_from() or [name] * len(X))
        size = np.nan_to_num(X[:, self.features.index(self.size)]).clip(0)
        column = self.features.index(self.scales_with) if self.scales_with else None
        data = Dataset(name, self.features, X, counts, size, release, column)
        return data.rows(~np.isnan(counts))


FILE_CLASSES = Schema(faults.FILE_KIND, FILE_PROMISE_COLUMNS, "loc", "loc")
PROMISE = Schema(faults.TABLE_KIND, PROMISE_COLUMNS, "loc", "loc")
ECLIPSE_CHANGE = Schema(faults.TABLE_KIND, ECLIPSE_CHANGE_COLUMNS, "linesAddedUntil", None)
ECLIPSE_CODE = Schema(faults.TABLE_KIND, ECLIPSE_CODE_COLUMNS, *["numberOfLinesOfCode"] * 2)
# Tokens tell a trivial function better than lines, which comments and layout inflate.
NASA = Schema(fusion.KIND, NASA_COLUMNS, "loc_total", "halstead_length")

SCHEMAS = (FILE_CLASSES, PROMISE, ECLIPSE_CHANGE, ECLIPSE_CODE, NASA)
