"""From features to risk: the steps that changes, scans and backtests share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sdp_hook.features import Features
from sdp_hook.predictors.additive import Floats, sigmoid
from sdp_hook.predictors.risk import RiskModel
from sdp_hook.report import FileReport

READING_OVERHEAD = 10  # opening a file costs about as much as reading this many lines


class Assessment(NamedTuple):
    risk: float
    contributions: Features  # to the log-odds, against a typical file; none if there is no code


def risks(model: RiskModel, contributions: Floats, test: ArrayLike, inert: ArrayLike) -> Floats:
    """`inert` marks rows without code to be wrong: the curves are not fitted on those."""
    log_odds = model.curves.log_odds(contributions) + np.where(test, model.test_shift, 0)
    return np.where(inert, model.inert, np.maximum(sigmoid(log_odds), model.inert))


def only_deletes(removed: ArrayLike, test: ArrayLike, inert: ArrayLike) -> NDArray[np.bool_]:
    """Changes to source files that remove code and write none. They have curves of their own."""
    return np.asarray(removed, bool) & np.asarray(inert, bool) & ~np.asarray(test, bool)


def assess(
    model: RiskModel, rows: Sequence[Features], tests: Sequence[bool], inert: Sequence[bool]
) -> list[Assessment]:
    if not rows:
        return []
    curves = model.curves
    contributions = curves.contributions(curves.table(rows))
    rounded = risks(model, contributions, tests, inert).round(6).tolist()
    return [
        Assessment(risk, {} if is_inert else dict(zip(curves.features, shares, strict=True)))
        for risk, shares, is_inert in zip(rounded, contributions.tolist(), inert, strict=True)
    ]


def assess_change(
    model: RiskModel, rows: Sequence[Features], tests: Sequence[bool], inert: Sequence[bool]
) -> list[Assessment]:
    """A test counts as faulty when the fix of a bug in the same change has to alter it too.

    For a test the curves give that chance if there is such a bug, so it is scaled by the latter's.
    """
    assessments = assess(model, rows, tests, inert)
    if of_deletions := model.for_deletions():
        removed = [row["removed"] for row in rows]
        for at in np.flatnonzero(only_deletes(removed, tests, inert)).tolist():
            (assessments[at],) = assess(of_deletions, [rows[at]], [False], [False])
    found = list(zip(assessments, tests, strict=True))
    of_bug = max(model.any_faulty([each.risk for each, test in found if not test]), model.inert)
    return [
        each._replace(risk=round(each.risk * of_bug, 6)) if test else each for each, test in found
    ]


def overall_risk(model: RiskModel, files: Sequence[FileReport]) -> float:
    """Tests add nothing to the risk of the code that they test."""
    sources = sorted(file.risk for file in files if not file.test)
    return round(max([model.any_faulty(sources), *(file.risk for file in files)]), 6)


def density(risk: float, lines: int) -> float:
    return round(risk / (lines + READING_OVERHEAD), 10)
