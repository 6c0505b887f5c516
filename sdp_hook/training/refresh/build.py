"""Fits each model on all its rows, and measures it on rows that a refit did not see."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from sdp_hook.predictors import fusion
from sdp_hook.predictors.model_file import Array, ModelFile
from sdp_hook.training.datasets.dataset import Dataset, project_folds, strict_folds
from sdp_hook.training.papers.measures import Confusion, Measures, ratio
from sdp_hook.training.refresh.recipes import fit_model, model_scores
from sdp_hook.training.risk.measures import auc
from sdp_hook.training.tasks import Task, run_tasks

FOLDS = 5


def build_models(datasets: Mapping[str, Dataset], seed: int, jobs: int) -> dict[str, ModelFile]:
    plans = {kind: _plan_folds(data, seed) for kind, data in datasets.items()}
    tasks: dict[tuple[str, int | None], Task] = {}
    for kind, data in datasets.items():
        tasks[kind, None] = (fit_model, kind, data, seed)
        for fold in range(FOLDS):
            tasks[kind, fold] = (_held_out_scores, kind, data, plans[kind][1] == fold, seed)
    results = run_tasks("Training", tasks, jobs)
    models = {}
    for kind, data in datasets.items():
        (method, folds), scores = plans[kind], np.zeros(len(data))
        for fold in range(FOLDS):
            scores[folds == fold] = results[kind, fold]
        recorded = {"method": method, **quality(kind, data, scores)}
        facts = {"training_data": describe(data), "quality": recorded}
        models[kind] = replace(results[kind, None], meta=results[kind, None].meta | facts)
    return models


def quality(kind: str, data: Dataset, scores: Array) -> Measures:
    faulty = data.faults > 0
    if kind == fusion.KIND:
        measures = {"auc": auc(scores, faulty), "size_auc": auc(data.size, faulty)}
        measures["mcc"] = Confusion.of(faulty, scores >= fusion.THRESHOLD).mcc()
    else:
        measures = {"auc": _release_auc(data, scores), "size_auc": _release_auc(data, data.size)}
        measures["completeness"] = ratio(scores.sum(), data.faults.sum())
    return {name: round(value, 4) for name, value in measures.items()}


def describe(data: Dataset) -> dict[str, Any]:
    content = np.column_stack([data.X, data.faults]).astype("<f8")
    return {
        "tables": sorted(set(data.release.tolist())),
        "rows": len(data),
        "faulty_rows": int((data.faults > 0).sum()),
        "sha256": hashlib.sha256(content.tobytes()).hexdigest(),
    }


def _release_auc(data: Dataset, scores: Array) -> float:
    """Classes are ranked within a release, so that is where they are compared."""
    releases = [data.release == name for name in np.unique(data.release)]
    areas = np.array([auc(scores[rows], data.faults[rows] > 0) for rows in releases])
    return auc(scores, data.faults > 0) if np.isnan(areas).all() else float(np.nanmean(areas))


def _plan_folds(data: Dataset, seed: int) -> tuple[str, Array]:
    if (folds := project_folds(data, FOLDS)) is not None:
        return f"{FOLDS}-fold cross-validation across projects", folds
    return f"{FOLDS}-fold cross-validation", strict_folds(data, FOLDS, seed)


def _held_out_scores(kind: str, data: Dataset, held_out: Array, seed: int) -> Array:
    train, test = data.split(held_out)
    return model_scores(fit_model(kind, train, seed), test)
