"""An additive logistic model: the log-odds are a sum of one piecewise-linear curve per feature."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sdp_hook.predictors.model_file import ModelFile

Floats = NDArray[np.float64]


def compress(values: ArrayLike) -> Floats:
    """The scale on which the curves are straight between knots: logarithmic for large counts."""
    return np.arcsinh(np.asarray(values, np.float64))


def sigmoid(log_odds: ArrayLike) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-np.asarray(log_odds, np.float64).clip(-30, 30)))
    return chances


class AdditiveModel(NamedTuple):
    features: tuple[str, ...]
    knots: Floats  # a row per feature, on the compressed scale
    heights: Floats  # the curve at each knot, centred so that a typical row gets 0
    intercept: float

    def table(self, rows: Sequence[Mapping[str, float]]) -> Floats:
        values = [[row[name] for name in self.features] for row in rows]
        return np.array(values, np.float64).reshape(len(rows), len(self.features))

    def contributions(self, table: ArrayLike) -> Floats:
        """Each feature's share of each row's log-odds. The curves are flat past their ends."""
        curves = zip(compress(table).T, self.knots, self.heights, strict=True)
        return np.array([np.interp(*curve) for curve in curves]).T

    def log_odds(self, contributions: Floats) -> Floats:
        # Summed in column order, so that a row's score does not depend on its batch.
        return self.intercept + np.cumsum(contributions, axis=1)[:, -1]

    def predict(self, table: ArrayLike) -> Floats:
        return sigmoid(self.log_odds(self.contributions(table)))

    def to_file(self) -> ModelFile:
        arrays = {
            "knots": self.knots,
            "heights": self.heights,
            "intercept": np.array(self.intercept),
        }
        return ModelFile("additive", {"features": list(self.features)}, arrays)

    @classmethod
    def from_file(cls, model: ModelFile) -> Self:
        features = model.features()
        knots = model.array("knots", len(features), None)
        model.require((np.diff(knots) >= 1e-9).all(), "its knots are out of order")
        return cls(features, knots, model.array("heights", *knots.shape), model.number("intercept"))
