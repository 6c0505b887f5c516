"""A risk model's answers for rows of evidence."""

from collections.abc import Mapping

import numpy as np

from sdp_hook.predictors.additive import Floats
from sdp_hook.predictors.risk import Cuts, RiskModel
from sdp_hook.scoring.assessment import risks
from sdp_hook.training.risk.samples import Column, Samples

FLAGGED_SHARES = (0.2, 0.09)  # of commits, or of a scan's files: medium or above, and high


def predict(model: RiskModel, samples: Samples) -> Floats:
    contributions = model.curves.contributions(samples.table(model.curves.features))
    return risks(model, contributions, samples["test"], samples["inert"])


def per_commit(samples: Samples, values: Column) -> Column:
    """The largest value among each commit's files."""
    return np.array([values[rows].max() for rows in samples.groups("commit")], values.dtype)


def cuts_for_commits(sources: Samples, file_risks: Floats, commits: Mapping[str, int]) -> Cuts:
    """Cuts that flag fixed shares of all `commits`, as a mean over the repositories."""
    peaks = per_commit(sources, file_risks)
    names = [sources["repository"][rows[0]].decode() for rows in sources.groups("commit")]
    shares = np.array([1 / commits[name] for name in names]) / len(set(names))
    order = np.argsort(-peaks, kind="stable")
    cuts = np.interp(FLAGGED_SHARES, np.cumsum(shares[order]), peaks[order])
    return Cuts(*cuts.round(3).clip(0.001).tolist())
