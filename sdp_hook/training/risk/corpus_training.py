"""`train --corpus`: fit on the train split, and report on the test split."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from sdp_hook.predictors.catalog import ModelFolders, find_model
from sdp_hook.predictors.model_file import SUFFIX, ModelFile, model_bytes, write_model
from sdp_hook.predictors.risk import CHANGE_KIND, SCAN_KIND
from sdp_hook.scoring.model_set import PAPER_KINDS, load_models
from sdp_hook.terminal import inert
from sdp_hook.training.risk.corpus import Member, read_corpus
from sdp_hook.training.risk.mining import Evidence, Plan, join_evidence, mine_corpus
from sdp_hook.training.risk.quality import change_figures, scan_figures, summarise
from sdp_hook.training.risk.risk_models import build_risk_models
from sdp_hook.wording import count

_FIGURES = {CHANGE_KIND: change_figures, SCAN_KIND: scan_figures}
_ROW = "  {name:<56}{mean:6.3f}  {low:6.3f} {high:6.3f}  {min:6.3f} {max:6.3f}  {count:12}"


def train_on_corpus(
    corpus: Path, out: Path, *, commits: int, seed: int, clones: Path | None, jobs: int
) -> str:
    """Writes both risk models, and gives their measured quality as text."""
    members = read_corpus(corpus)
    out.mkdir(parents=True, exist_ok=True)
    papers = tuple(find_model(kind, ModelFolders(out)) for kind in PAPER_KINDS)
    evidence = mine_corpus(members, Plan(papers, commits, seed, clones and clones.resolve()), jobs)
    return fit_and_measure(members, evidence, papers, out, seed)


def fit_and_measure(
    members: Sequence[Member],
    evidence: Mapping[str, Evidence],
    papers: tuple[ModelFile, ...],
    out: Path,
    seed: int,
) -> str:
    training = join_evidence(
        [evidence[member.name] for member in members if member.split == "train"]
    )
    held_out = {member: evidence[member.name] for member in members if member.split == "test"}
    facts = {
        "repositories": list(training.commits),
        "first_commits": list(training.first_commits),
        "commits": sum(training.commits.values()),
        "changed_files": len(training.changes),
        "scanned_files": len(training.scans),
        "seed": seed,
    }
    models = [
        _with_quality(model, held_out)
        for model in build_risk_models(training, papers, facts).values()
    ]
    for model in models:
        write_model(out / f"{model.kind}{SUFFIX}", model)
    return "\n".join(_describe(out, model) for model in models)


def _with_quality(model: ModelFile, held_out: Mapping[Member, Evidence]) -> ModelFile:
    models = load_models(model.kind, {model.kind + SUFFIX: model_bytes(model)})
    figures = {member: _FIGURES[model.kind](models, rows) for member, rows in held_out.items()}
    measured = {member: found for member, found in figures.items() if found}
    quality = {
        "method": "means over held-out repositories, with 95% bootstrap intervals and the range",
        "repositories": [member.name for member in measured],
        "measures": summarise(measured.values()),
        "kinds": {
            kind: summarise(found for member, found in measured.items() if member.kind == kind)
            for kind in sorted({member.kind for member in measured} - {""})
        },
    }
    return replace(model, meta=model.meta | {"quality": quality})


def _describe(out: Path, model: ModelFile) -> str:
    facts, quality = model.meta["training_data"], model.meta["quality"]
    fitted = count(len(facts["repositories"]), "repository", "repositories")
    lines = [f"{inert(str(out / (model.kind + SUFFIX)))}: fitted on {fitted}"]
    if not quality["measures"]:
        lines.append("  not measured: no repository of the test split has enough fixes")
        return "\n".join(lines) + "\n"
    for kind, measures in [("all", quality["measures"]), *quality["kinds"].items()]:
        title = f"held-out repositories: {inert(kind)}"
        lines += ["", f"  {title:<56}  mean   95% interval          range  repositories"]
        lines += [_ROW.format(name=name, **figures) for name, figures in measures.items()]
    return "\n".join(lines) + "\n"
