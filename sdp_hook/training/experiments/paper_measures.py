"""How good predictions are: the measures, and the figures that the two papers print for them."""

import math
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from sdp_hook.backtest.measures import auc, recall_at
from sdp_hook.predictors.model_file import Array

PRED_LEVEL = 0.3
EFFORT = 0.2  # the share of all code that a reviewer reads

Measures = dict[str, float]


def ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else math.nan


class Confusion(NamedTuple):
    tn: int
    fp: int
    fn: int
    tp: int

    @classmethod
    def of(cls, actual: Array, verdicts: Array) -> Confusion:
        return cls(*map(int, np.bincount(2 * actual.astype(int) + verdicts, minlength=4)))

    def mcc(self) -> float:
        tn, fp, fn, tp = self
        margins = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
        return (tp * tn - fp * fn) / math.sqrt(margins) if margins else 0.0

    def measures(self) -> Measures:
        """The fusion paper's nine, in the order of its Table 10."""
        tn, fp, fn, tp = self
        specificity, sensitivity = ratio(tn, tn + fp), ratio(tp, tp + fn)
        return {
            "accuracy": ratio(tn + tp, sum(self)),
            "specificity": specificity,
            "sensitivity": sensitivity,
            "PPV": ratio(tp, tp + fp),
            "NPV": ratio(tn, tn + fn),
            "FPR": 1 - specificity,
            "FNR": 1 - sensitivity,
            "LR+": ratio(sensitivity, 1 - specificity),
            "LR-": ratio(1 - sensitivity, specificity),
        }


def count_errors(actual: Array, predicted: Array) -> Measures:
    """The ELM paper's equations 5 to 8."""
    relative = np.abs(predicted - actual) / (actual + 1)
    return {
        "AAE": float(np.abs(predicted - actual).mean()),
        "ARE": float(relative.mean()),
        "Pred(0.3)": float(100 * (relative <= PRED_LEVEL).mean()),
        "completeness": ratio(predicted.sum(), actual.sum()),
    }


def fault_percentile_average(faults: Array, scores: Array) -> float:
    """The share of all faults in the top m rows, averaged over m (Weyuker et al. 2010)."""
    return ratio(rankdata(scores) @ faults, len(faults) * faults.sum())


def effort_recall(faults: Array, scores: Array, size: Array) -> float:
    """The share of faults met in the first fifth of the code, read by score per unit of size."""
    effort = np.maximum(size, 1)
    # Rounding keeps ties, so that a ranking with no opinion scores one fifth.
    return recall_at(EFFORT, (scores / effort).round(12), faults, effort)


def ranking_measures(faults: Array, scores: Array, verdicts: Array, size: Array) -> Measures:
    return {
        "AUC": auc(scores, faults > 0),
        "MCC": Confusion.of(faults > 0, verdicts).mcc(),
        "FPA": fault_percentile_average(faults, scores),
        "recall@20%": effort_recall(faults, scores, size),
    }


# Bal and Kumar's Tables 5 and 6: Friedman's statistic and its p-value.
PRINTED_FRIEDMAN = {
    ("PROMISE", "AAE"): (10.1, 0.038),
    ("PROMISE", "ARE"): (10.0, 0.04),
    ("Eclipse", "AAE"): (14.24, 0.0065),
    ("Eclipse", "ARE"): (13.28, 0.0099),
    ("inter-release", "AAE"): (12.57, 0.013),
    ("inter-release", "ARE"): (11.08, 0.025),
}
# The fusion paper's Tables 3 to 9, from which its Table 10 follows.
PRINTED_CONFUSION = {
    ("naive Bayes", "training"): Confusion(1948, 258, 193, 107),
    ("naive Bayes", "testing"): Confusion(872, 73, 106, 22),
    ("network", "training"): Confusion(2100, 106, 244, 56),
    ("network", "testing"): Confusion(905, 40, 112, 16),
    ("tree", "training"): Confusion(2073, 133, 101, 199),
    ("tree", "testing"): Confusion(887, 58, 102, 26),
    ("fusion", "testing"): Confusion(935, 10, 86, 42),
}


def printed_errors() -> pd.DataFrame:
    """Bal and Kumar's Tables 2 to 4, indexed by dataset and measure, with a column per model."""
    with files("sdp_hook.training.experiments").joinpath("printed_errors.tsv").open("rb") as file:
        return pd.read_csv(file, sep="\t", index_col=["dataset", "measure"]).drop(columns="table")
