"""Fitting the additive model: penalised logistic regression on ramps of fixed sign."""

from collections.abc import Mapping

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import brentq, lsq_linear

from sdp_hook.backtest.samples import Column, Samples
from sdp_hook.predictors.additive import AdditiveModel, Floats, compress, sigmoid

_QUANTILES = (0.01, 0.2, 0.45, 0.7, 0.88, 0.99)
_STEPS = 25
_TOLERANCE = 1e-4


def fit_additive(
    samples: Samples,
    directions: Mapping[str, int],
    weights: Floats,
    penalty: float,
    prior: AdditiveModel | None = None,
) -> AdditiveModel:
    """Fits `faulty`. Each feature's curve may only rise, or only fall, as `directions` says.

    `penalty` draws the curves towards those of `prior`, or else towards flat ones.
    """
    values = compress(samples.table(list(directions)))
    knots = prior.knots if prior else np.array([_knots(column) for column in values.T])
    signs = np.array(list(directions.values()))[:, None]
    ramps = np.clip((values[:, :, None] - knots[:, :-1]) / np.diff(knots), 0, 1) * signs
    weights = weights / weights.mean()
    means = np.average(ramps, axis=0, weights=weights)
    ramps -= means
    start = np.maximum(np.diff(prior.heights) * signs, 0) if prior else np.zeros(means.shape)
    intercept, rises = _newton(
        ramps.reshape(len(values), -1), samples["faulty"], weights, penalty, start.ravel()
    )
    rises = rises.reshape(means.shape)
    heights = np.pad(np.cumsum(rises * signs, axis=1), ((0, 0), (1, 0)))
    heights -= (rises * means).sum(axis=1, keepdims=True)
    # Rounding hides the last bits, which differ between processors.
    return AdditiveModel(tuple(directions), knots.round(6), heights.round(5), round(intercept, 5))


def fit_shift(curves: AdditiveModel, samples: Samples, weights: Floats) -> float:
    """What to add to the log-odds for the mean risk to come true. It takes both outcomes."""
    log_odds = curves.log_odds(curves.contributions(samples.table(curves.features)))
    shift = brentq(lambda by: weights @ (sigmoid(log_odds + by) - samples["faulty"]), -40, 40)
    return round(float(shift), 3)


def _knots(values: Floats) -> Floats:
    """At quantiles of the values above the least, since most counts are mostly zero."""
    low = np.quantile(values, _QUANTILES[0])
    above = values[values > low]
    upper = np.quantile(above, _QUANTILES[1:], method="lower") if len(above) else above
    knots = np.unique(np.round([low, *upper], 4))
    unused = values.max() + 1 + np.arange(len(_QUANTILES) - len(knots))
    return np.concatenate([knots, unused])


def _newton(
    ramps: Floats, faulty: Column, weights: Floats, penalty: float, prior: Floats
) -> tuple[float, Floats]:
    """Newton's method, where each step is a least-squares problem with non-negative rises."""
    design = np.column_stack([np.ones(len(ramps)), ramps])
    ridge = np.r_[1e-6, np.full(ramps.shape[1], penalty)]
    lower = np.r_[-np.inf, np.zeros(ramps.shape[1])]
    rate = (weights @ faulty + 0.5) / (weights.sum() + 1)
    start = np.r_[np.log(rate / (1 - rate)), prior]
    solution = start.copy()
    for _ in range(_STEPS):
        chance = sigmoid(design @ solution)
        scaled = design * np.sqrt(weights * chance * (1 - chance))[:, None]
        root = cholesky(scaled.T @ scaled + np.diag(ridge))
        slope = design.T @ (weights * (faulty - chance)) - ridge * (solution - start)
        target = root @ solution + solve_triangular(root, slope, trans="T")
        step = lsq_linear(root, target, (lower, np.inf), method="bvls").x - solution
        solution += step / max(np.abs(design @ step).mean(), 1)  # damped while far off
        if np.abs(step).max() < _TOLERANCE:
            break
    return float(solution[0]), np.maximum(solution[1:], 0)
