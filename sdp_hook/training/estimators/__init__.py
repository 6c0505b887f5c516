"""The papers' models as scikit-learn estimators."""

from sdp_hook.training.estimators.elm import ELMEnsembleRegressor, ELMRegressor
from sdp_hook.training.estimators.faults import FaultCountRegressor
from sdp_hook.training.estimators.fusion import FuzzyFusionClassifier, GradedFusionClassifier
from sdp_hook.training.estimators.preprocessing import smoter

__all__ = [
    "ELMEnsembleRegressor",
    "ELMRegressor",
    "FaultCountRegressor",
    "FuzzyFusionClassifier",
    "GradedFusionClassifier",
    "smoter",
]
