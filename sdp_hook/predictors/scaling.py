"""From raw metrics to a learner's inputs."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sdp_hook.predictors.model_file import Array, ModelFile

MIN_SPREAD = 1e-9

_BLOCK_ROWS = 512  # keeps the intermediate arrays in the processor's cache
_DIGITS = 9


def signed_log(values: Array) -> Array:
    logs: Array = np.sign(values) * np.log1p(np.abs(values))
    return logs


class Scaling(NamedTuple):
    """Fills gaps, holds each metric to its training range, then scales its logarithm."""

    fill: Array
    low: Array
    high: Array
    centre: Array
    spread: Array

    @classmethod
    def from_file(cls, model: ModelFile) -> Scaling:
        width = len(model.features())
        scaling = cls(*(model.array(name, width) for name in cls._fields))
        model.require((scaling.spread >= MIN_SPREAD).all(), "a column's spread is not positive")
        return scaling

    def bound(self, table: Array) -> Array:
        bounded: Array = np.clip(np.where(np.isnan(table), self.fill, table), self.low, self.high)
        return bounded

    def scale(self, bounded: Array) -> Array:
        scaled: Array = (signed_log(bounded) - self.centre) / self.spread
        return scaled


def predict_in_blocks(predict: Callable[[Array], Array], table: Any, width: int) -> Array:
    """Rounds the results, since BLAS orders its sums differently for each size of batch."""
    rows = np.asarray(table, dtype=np.float64)
    if rows.shape == (0,):
        rows = rows.reshape(0, width)
    if rows.ndim != 2 or rows.shape[1] != width:
        raise ValueError(f"expected a table with {width} columns, not the shape {rows.shape}")
    starts = range(0, max(len(rows), 1), _BLOCK_ROWS)
    return np.concatenate([predict(rows[i : i + _BLOCK_ROWS]) for i in starts]).round(_DIGITS)
