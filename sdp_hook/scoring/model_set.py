"""The models that one report needs, found and checked."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from metrics_extractors.git.trees import Tree, TreeReader
from sdp_hook.features import glossary
from sdp_hook.features.history_inputs import Moment
from sdp_hook.features.of_change import ExaminedChange, ExaminedFile
from sdp_hook.features.paper_scores import PaperModels, PaperScores
from sdp_hook.features.workspace import Workspace
from sdp_hook.predictors.additive import AdditiveModel
from sdp_hook.predictors.catalog import REPOSITORY_FOLDER, Overrides, find_model, local_overrides
from sdp_hook.predictors.model_file import MAX_BYTES, SUFFIX, ModelFile
from sdp_hook.predictors.risk import CHANGE_KIND, SCAN_KIND, RiskModel, variant_name
from sdp_hook.scoring.risks import Assessment, assess_change

PAPER_KINDS = ("faults", "defective")


class Models(NamedTuple):
    file: ModelFile
    with_history: RiskModel
    without_history: RiskModel
    lines: AdditiveModel | None  # finds the place within a change
    frozen: PaperModels  # the copies that feed the risk model
    shown: PaperModels  # the ones behind the report's `faults` and `defective`

    def variant(self, moment: Moment | None) -> RiskModel:
        return self.with_history if moment and moment.is_informative else self.without_history

    def reading(self, features: set[str]) -> RiskModel:
        """The variant whose inputs these are."""
        variants = (self.with_history, self.without_history)
        known = filter(None, (*variants, *(each.for_deletions() for each in variants)))
        return next((each for each in known if set(each.curves.features) == features), variants[0])

    def shown_scores(self, file: ExaminedFile) -> PaperScores:
        is_frozen = self.shown is self.frozen
        return file.papers if is_frozen else self.shown.score(file.edit.new, file.edit.touched)

    def assess(self, change: ExaminedChange) -> list[Assessment]:
        return assess_change(
            self.variant(change.moment),
            [file.features for file in change.files],
            [file.edit.test for file in change.files],
            [not len(file.edit.written) for file in change.files],
        )


def workspace_overrides(workspace: Workspace, model: Path | Overrides | None) -> Overrides:
    """The repository's own model files, behind those of `model`: a folder, or files by name."""
    tree, repository = workspace.settings_tree, workspace.repository
    # A sparse checkout may leave the folder out, and the reader then asks the index.
    is_on_disk = tree.commit is None and not repository.is_sparse
    if is_on_disk and not isinstance(model, Mapping):
        return local_overrides(model, repository.root)
    given = local_overrides(model) if isinstance(model, Path) else model or {}
    if is_on_disk:
        return {**local_overrides(None, repository.root), **given}
    return {**tree_overrides(workspace.reader, tree, REPOSITORY_FOLDER), **given}


def tree_overrides(reader: TreeReader, tree: Tree, folder: str) -> dict[str, bytes]:
    """The model files in a folder of a commit."""
    names = (kind + SUFFIX for kind in (CHANGE_KIND, SCAN_KIND, *PAPER_KINDS))
    found = {name: reader.read_path(tree, f"{folder}/{name}", MAX_BYTES + 1) for name in names}
    return {name: content for name, content in found.items() if content is not None}


def load_models(kind: str, overrides: Overrides | None) -> Models:
    file = find_model(kind, overrides)
    frozen = PaperModels(*map(file.part, PAPER_KINDS))
    # The prebuilt risk models hold the prebuilt paper models, so those need not be read again.
    current = tuple(find_model(p, overrides) for p in PAPER_KINDS) if overrides else frozen.files
    shown = frozen if current == frozen.files else PaperModels(*current)
    lines = AdditiveModel.from_file(file.part("lines")) if kind == CHANGE_KIND else None
    with_history, without_history = (
        RiskModel.from_file(file.part(variant_name(known))) for known in (True, False)
    )
    for model, history in ((with_history, True), (without_history, False)):
        for curves in filter(None, (model.curves, model.deletions)):
            _check_features(file, curves, glossary.measured(scan=not lines, history=history))
    if lines:
        _check_features(file, lines, glossary.OF_LINE)
    return Models(file, with_history, without_history, lines, frozen, shown)


def _check_features(
    file: ModelFile, curves: AdditiveModel, measured: Collection[glossary.Feature]
) -> None:
    """A stored model of any release scores as long as its inputs are measured."""
    names = {feature.name for feature in measured}
    unknown = [name for name in curves.features if name not in names]
    file.require(not unknown, f"it needs {', '.join(unknown[:3])}, which sdp-hook does not measure")
