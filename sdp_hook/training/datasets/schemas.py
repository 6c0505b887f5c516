"""The sets of columns that a model can be trained on."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from metrics_extractors.source.columns import FILE_PROMISE_COLUMNS, NASA_COLUMNS, PROMISE_COLUMNS
from sdp_hook.predictors import faults, fusion
from sdp_hook.training.datasets.dataset import Dataset
from sdp_hook.training.tables.names import ECLIPSE_CHANGE_COLUMNS, ECLIPSE_CODE_COLUMNS
from sdp_hook.training.tables.table import Table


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
