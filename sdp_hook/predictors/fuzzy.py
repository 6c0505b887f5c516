"""The fusion paper's Mamdani system: eight rules join three classifiers' probabilities."""

from itertools import product
from typing import NamedTuple

import numpy as np

from sdp_hook.predictors.model_file import Array

# What naive Bayes, the network and the tree say (True is defective), and what follows from it.
RULES = {votes: sum(votes) >= 2 for votes in product((False, True), repeat=3)}

Ramp = tuple[float, float]  # between these, a membership goes from one end to the other


class FuzzySystem(NamedTuple):
    clean: Ramp  # an input's membership of "clean" falls from 1 to 0
    defective: Ramp  # and that of "defective" rises from 0 to 1
    output: Ramp  # the output's two sets cross over

    def infer(self, probabilities: Array) -> Array:
        """The centroid for each row of three probabilities, with min for AND and max for OR."""
        membership = {
            False: np.interp(probabilities, self.clean, (1, 0)),
            True: np.interp(probabilities, self.defective, (0, 1)),
        }
        strength = {verdict: np.zeros(len(probabilities)) for verdict in (False, True)}
        for votes, verdict in RULES.items():
            fired = np.minimum.reduce([membership[vote][:, i] for i, vote in enumerate(votes)])
            strength[verdict] = np.maximum(strength[verdict], fired)
        return self._centroid(strength[False][:, None], strength[True][:, None])

    def score(self, probabilities: Array) -> Array:
        """The centroid, stretched from the range that it can reach to [0, 1]."""
        centroids = self.infer(np.vstack([np.zeros(3), np.ones(3), probabilities]))
        scores: Array = np.interp(centroids[2:], centroids[:2], (0, 1))
        return scores

    def _centroid(self, clean: Array, defective: Array) -> Array:
        """Exact, since the union of the two clipped sets is linear between these corners."""
        start, end = self.output
        fixed = np.broadcast_to([0, start, (start + end) / 2, end, 1], (len(clean), 5))
        cuts = start + (end - start) * np.hstack([clean, 1 - clean, defective, 1 - defective])
        x = np.sort(np.hstack([fixed, cuts]), axis=1)
        rise = np.clip((x - start) / (end - start), 0, 1)
        y = np.maximum(np.minimum(1 - rise, clean), np.minimum(rise, defective))
        x0, x1, y0, y1 = x[:, :-1], x[:, 1:], y[:, :-1], y[:, 1:]
        area = ((x1 - x0) * (y0 + y1)).sum(axis=1) / 2
        moment = ((x1 - x0) * (x0 * (2 * y0 + y1) + x1 * (y0 + 2 * y1))).sum(axis=1) / 6
        centroid: Array = moment / area
        return centroid


# The paper's Table 2 swaps the two names: its worked examples need "high means defective".
PUBLISHED = FuzzySystem(clean=(0.45, 0.5), defective=(0.45, 0.5), output=(0.45, 0.5))


def graded(crossover: float) -> FuzzySystem:
    """Memberships that never saturate together, so that the output can rank.

    It rises strictly with the median probability, and is 0.5 where that equals `crossover`.
    """
    return FuzzySystem(clean=(crossover, 1), defective=(0, crossover), output=(0.475, 0.525))
