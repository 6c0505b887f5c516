"""Everything behind one file's score."""

from dataclasses import dataclass

from metrics_extractors.errors import UserError
from metrics_extractors.history.changes import Change
from metrics_extractors.history.view import Partner
from sdp_hook.predictors.additive import sigmoid
from sdp_hook.predictors.risk import Cuts
from sdp_hook.scoring.report import FileReport, Report
from sdp_hook.scoring.scorer import Scorer


@dataclass(frozen=True, slots=True)
class Explanation:
    report: Report
    file: FileReport
    cuts: Cuts
    start: float  # the risk before any factor: that of a file which is average in every way
    partners: list[Partner]


def explain_file(scorer: Scorer, change: Change, path: str) -> Explanation:
    """The file's change if it has one, or else the file as it stands."""
    report = scorer.check(change, [path]) if path in change.paths else None
    if report and (report.files or report.skipped):
        models, parents = scorer.change_models, change.parents
    else:
        report = scorer.scan(change.tree.commit, [path])
        models, parents = scorer.scan_models, (report.head,) if report.head else change.parents
    for entry in report.skipped:
        if entry.path == path:
            raise UserError(f"{path} is not scored: {entry.reason}")
    if not (file := next((file for file in report.files if file.path == path), None)):
        raise UserError(f"{path or '.'} is a folder; name one file, or use `sdp-hook scan`")
    names = {factor.feature for factor in file.factors}
    model = (
        models.without_history
        if names == set(models.without_history.curves.features)
        else models.with_history
    )
    history = scorer.history(parents, change.tree)
    partners = history.partners(file.old_path or path) if history else []
    shift = model.test_shift if file.test else 0
    return Explanation(
        report, file, model.cuts, float(sigmoid(model.curves.intercept + shift)), partners
    )
