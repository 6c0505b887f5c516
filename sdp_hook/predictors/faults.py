"""Expected faults per class, from the two ensembles of extreme learning machines."""

from typing import Any, NamedTuple

import numpy as np

from metrics_extractors.source.columns import FILE_PROMISE_COLUMNS
from sdp_hook.predictors.learners import Machine
from sdp_hook.predictors.model_file import Array, ModelFile
from sdp_hook.predictors.scaling import MIN_SPREAD, Scaling, predict_in_blocks

FILE_KIND = "faults"
TABLE_KIND = "faults-table"
ENSEMBLES = {"delme": "sigmoid", "nelme": "satlins"}


class Exposure(NamedTuple):
    """How much room a class has for faults. The ensembles predict faults per unit of it.

    It is 0 for an empty class, 1 for a typical one, and grows as the square root of large sizes.
    """

    column: int  # of the size; -1 gives every class the same exposure
    typical_size: float

    def of(self, bounded: Array) -> Array:
        if self.column < 0:
            return np.ones(len(bounded))
        size = np.maximum(bounded[:, self.column], 0) / self.typical_size
        exposure: Array = size * np.sqrt(1.5 / (size + 0.5))
        return exposure


class Ensemble(NamedTuple):
    machine: Machine
    rate_range: Array  # the lowest and highest rate given to a training row
    correction: float  # undoes the inflation that SMOTER causes

    def rates(self, inputs: Array) -> Array:
        rates: Array = np.clip(self.machine.predict(inputs), *self.rate_range) * self.correction
        return rates


class FaultModel(NamedTuple):
    features: tuple[str, ...]
    scaling: Scaling
    exposure: Exposure
    ensembles: tuple[Ensemble, ...]

    @classmethod
    def from_file(cls, model: ModelFile) -> FaultModel:
        features = model.features()
        model.require(model.kind in (FILE_KIND, TABLE_KIND), "it does not predict fault counts")
        measurable = model.kind == TABLE_KIND or features == FILE_PROMISE_COLUMNS
        model.require(measurable, "its features are not the class metrics that sdp-hook measures")
        exposure = Exposure(
            int(model.number("size_column", -1, len(features) - 1)),
            model.number("typical_size", MIN_SPREAD),
        )
        ensembles = tuple(_read_ensemble(model, name) for name in ENSEMBLES)
        return cls(features, Scaling.from_file(model), exposure, ensembles)

    def predict(self, table: Any) -> Array:
        """DELME's and NELME's count for each row. Columns follow `features`; NaN is missing."""
        return predict_in_blocks(self._predict_block, table, len(self.features))

    def _predict_block(self, table: Array) -> Array:
        bounded = self.scaling.bound(table)
        inputs, exposure = self.scaling.scale(bounded), self.exposure.of(bounded)
        return np.column_stack([ensemble.rates(inputs) * exposure for ensemble in self.ensembles])


def _read_ensemble(model: ModelFile, name: str) -> Ensemble:
    rate_range = model.array(f"{name}.rate_range", 2)
    model.require(0 <= rate_range[0] <= rate_range[1], f"{name}.rate_range is not a range")
    machine = Machine.from_file(model, name, ENSEMBLES[name])
    return Ensemble(machine, rate_range, model.number(f"{name}.correction", 0))
