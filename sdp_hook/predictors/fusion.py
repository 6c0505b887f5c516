"""Whether a function looks defective: three classifiers joined by the fuzzy rules."""

from typing import Any, NamedTuple

import numpy as np

from metrics_extractors.source.columns import NASA_COLUMNS
from sdp_hook.predictors.fuzzy import FuzzySystem, graded
from sdp_hook.predictors.learners import NaiveBayes, Networks, Trees
from sdp_hook.predictors.model_file import Array, ModelFile
from sdp_hook.predictors.scaling import MIN_SPREAD, Scaling, predict_in_blocks

KIND = "defective"
THRESHOLD = 0.5
# From this score up, a repository's function is flagged. NASA's functions, which THRESHOLD suits,
# are far larger. `train --corpus` prints how well the flags go with a scan's levels.
FUNCTION_CUT = 0.12


class Taper(NamedTuple):
    """Fades out functions smaller than nearly every defective one in the training data.

    Most of NASA's sets were cleaned of trivial functions, so the classifiers only guess there.
    """

    column: int  # of the size; -1 fades nothing
    full_size: float

    def apply(self, probabilities: Array, bounded: Array) -> Array:
        if self.column < 0:
            return probabilities
        share = np.clip(bounded[:, [self.column]] / self.full_size, 0, 1)
        faded: Array = probabilities * share**2
        return faded


class FusionModel(NamedTuple):
    features: tuple[str, ...]
    scaling: Scaling
    classifiers: tuple[NaiveBayes, Networks, Trees]
    taper: Taper
    system: FuzzySystem
    threshold: float = THRESHOLD  # a score from here up is a verdict of defective

    @classmethod
    def from_file(cls, model: ModelFile) -> FusionModel:
        features = model.features()
        model.require(model.kind == KIND, "it does not judge functions")
        measurable = features == NASA_COLUMNS
        model.require(measurable, "its features are not the function metrics sdp-hook measures")
        taper = Taper(
            int(model.number("size_column", -1, len(features) - 1)),
            model.number("full_size", MIN_SPREAD),
        )
        classifiers = NaiveBayes.from_file(model), Networks.from_file(model), Trees.from_file(model)
        system = graded(model.number("crossover", MIN_SPREAD, 1 - MIN_SPREAD))
        return cls(features, Scaling.from_file(model), classifiers, taper, system)

    def predict(self, table: Any) -> Array:
        """A score in [0, 1] for each row. Columns follow `features`; NaN is missing."""
        return predict_in_blocks(self._predict_block, table, len(self.features))

    def _predict_block(self, table: Array) -> Array:
        bounded = self.scaling.bound(table)
        inputs = self.scaling.scale(bounded)
        probabilities = np.column_stack([each.predict(inputs) for each in self.classifiers])
        return self.system.score(self.taper.apply(probabilities, bounded))
