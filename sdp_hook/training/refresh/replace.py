"""Puts new models in place, and says how each compares with the one it takes over from."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from sdp_hook.predictors.catalog import ModelFolders, find_model
from sdp_hook.predictors.model_file import SUFFIX, ModelError, ModelFile, write_model
from sdp_hook.terminal import inert, warn
from sdp_hook.training.datasets.dataset import Dataset
from sdp_hook.training.papers.measures import Measures
from sdp_hook.training.refresh.build import build_models, describe, quality
from sdp_hook.training.refresh.collect import collect
from sdp_hook.training.refresh.recipes import model_scores

_HEADINGS = {"auc": "AUC", "mcc": "MCC", "completeness": "completeness"}


def refresh_models(
    paths: Sequence[Path], out: Path, *, target: str | None = None, seed: int = 0, jobs: int = -1
) -> str:
    """Gives the comparison. Nothing is written until every model has been fitted."""
    datasets = collect(paths, target)
    out.mkdir(parents=True, exist_ok=True)
    models = build_models(datasets, seed, jobs)
    sections = [_compare(model, datasets[kind], out) for kind, model in models.items()]
    for kind, model in models.items():
        write_model(out / f"{kind}{SUFFIX}", model)
    return "\n".join(sections)


def _compare(new: ModelFile, data: Dataset, out: Path) -> str:
    facts, measured = new.meta["training_data"], new.meta["quality"]
    if measured["auc"] < measured["size_auc"] - 0.01:
        warn(f"the new {new.kind} model ranks worse than size alone; it needs more or better rows")
    tables = len(facts["tables"])
    lines = [
        f"{inert(str(out / (new.kind + SUFFIX)))}: {len(data):,} rows, {facts['faulty_rows']:,} "
        f"faulty, from {tables} table{'s' * (tables != 1)}",
        _line("new", measured, measured["method"]),
        _line("old", *_old_quality(new, data, out)),
        _line("size", {"auc": measured["size_auc"]}, "ranking by size alone"),
    ]
    return "\n".join(lines) + "\n"


def _old_quality(new: ModelFile, data: Dataset, out: Path) -> tuple[Measures, str]:
    folders = ModelFolders(out)
    which = "the replaced model" if new.kind + SUFFIX in folders else "the prebuilt model"
    try:
        old = find_model(new.kind, folders)
        if old.features() != data.features:
            return {}, f"{which} uses other columns"
        if old.meta.get("training_data") == describe(data) and (recorded := _recorded(old)):
            return recorded, f"{which}, as measured when it was fitted on the same rows"
        scores = model_scores(old, data)
    except ModelError:
        return {}, f"{which} could not be read"
    return quality(new.kind, data, scores), f"{which} on these rows; flattered if it has seen some"


def _recorded(model: ModelFile) -> Measures:
    recorded = model.meta.get("quality")
    items = recorded.items() if isinstance(recorded, dict) else ()
    return {name: value for name, value in items if isinstance(value, float)}


def _line(label: str, measures: Mapping[str, float], note: str) -> str:
    figures = (
        f"{title} {measures[key]:.3f}" for key, title in _HEADINGS.items() if key in measures
    )
    return f"  {label:<5} {'  '.join(figures):<29}  {note}"
