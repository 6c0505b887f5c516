"""How each kind of shipped model is fitted. The strict experiments call this too."""

from typing import Any

from metrics_extractors.source.measure import METRICS_VERSION
from sdp_hook.predictors import fusion
from sdp_hook.predictors.faults import ENSEMBLES, FaultModel
from sdp_hook.predictors.model_file import Array, ModelFile
from sdp_hook.training.datasets.dataset import Dataset
from sdp_hook.training.estimators import FaultCountRegressor, GradedFusionClassifier
from sdp_hook.training.estimators.export import fault_arrays, fusion_arrays
from sdp_hook.training.estimators.faults import damped_ensemble


def fit_counts(regressor: Any, data: Dataset, seed: int) -> FaultCountRegressor:
    pipeline = FaultCountRegressor(regressor, size_column=data.size_column, random_state=seed)
    return pipeline.fit(data.X, data.faults, data.release)


def fit_ensembles(data: Dataset, seed: int) -> dict[str, FaultCountRegressor]:
    return {name: fit_counts(damped_ensemble(act), data, seed) for name, act in ENSEMBLES.items()}


def fit_fusion(data: Dataset, seed: int) -> GradedFusionClassifier:
    classifier = GradedFusionClassifier(size_column=data.size_column, random_state=seed)
    return classifier.fit(data.X, data.faults > 0)


def fit_model(kind: str, data: Dataset, seed: int) -> ModelFile:
    if kind == fusion.KIND:
        arrays = fusion_arrays(fit_fusion(data, seed))
    else:
        arrays = fault_arrays(fit_ensembles(data, seed))
    meta = {"feature_version": METRICS_VERSION, "features": list(data.features), "seed": seed}
    return ModelFile(kind, meta, arrays)


def model_scores(model: ModelFile, data: Dataset) -> Array:
    """One number for each row: the fused score, or the mean of the two ensembles' counts."""
    if model.kind == fusion.KIND:
        return fusion.FusionModel.from_file(model).predict(data.X)
    counts: Array = FaultModel.from_file(model).predict(data.X).mean(axis=1)
    return counts
