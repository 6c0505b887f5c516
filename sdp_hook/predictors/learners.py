"""The papers' learners, in NumPy: an extreme learning machine, and the fusion's classifiers."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sdp_hook.predictors.model_file import Array, ModelFile


def sigmoid(values: Array) -> Array:
    # Unlike exp, tanh cannot overflow.
    result: Array = 0.5 + 0.5 * np.tanh(0.5 * values)
    return result


def satlins(values: Array) -> Array:
    """The symmetric saturating linear function."""
    result: Array = np.clip(values, -1.0, 1.0)
    return result


ACTIVATIONS: dict[str, Callable[[Array], Array]] = {"sigmoid": sigmoid, "satlins": satlins}


class Machine(NamedTuple):
    """One machine or, with their hidden nodes side by side, the mean of several.

    Bal and Kumar 2018, equations 1 to 4.
    """

    activation: str
    input_weights: Array  # (features, nodes)
    biases: Array
    output_weights: Array
    intercept: float

    @classmethod
    def from_file(cls, model: ModelFile, name: str, activation: str) -> Machine:
        weights = model.array(f"{name}.input_weights", len(model.features()), None)
        return cls(
            activation,
            weights,
            model.array(f"{name}.biases", weights.shape[1]),
            model.array(f"{name}.output_weights", weights.shape[1]),
            model.number(f"{name}.intercept"),
        )

    def predict(self, inputs: Array) -> Array:
        hidden = ACTIVATIONS[self.activation](inputs @ self.input_weights + self.biases)
        outputs: Array = hidden @ self.output_weights + self.intercept
        return outputs


_MAX_TREES = 1000
_MAX_DEPTH = 64
_MAX_NETWORK_NODES = 4096


class NaiveBayes(NamedTuple):
    """Gaussian, so its log odds are a quadratic in each input."""

    square: Array
    linear: Array
    constant: float

    @classmethod
    def from_file(cls, model: ModelFile) -> NaiveBayes:
        width = len(model.features())
        square, linear = model.array("bayes.square", width), model.array("bayes.linear", width)
        return cls(square, linear, model.number("bayes.constant"))

    def predict(self, inputs: Array) -> Array:
        return sigmoid(inputs**2 @ self.square + inputs @ self.linear + self.constant)


class Networks(NamedTuple):
    """The mean of several networks with two ReLU layers each."""

    layers: tuple[tuple[Array, Array], ...]  # weights (network, in, out); biases (network, 1, out)

    @classmethod
    def from_file(cls, model: ModelFile) -> Networks:
        layers, count, width = [], None, len(model.features())
        for index, outputs in enumerate((None, None, 1)):
            weights = model.array(f"networks.weights{index}", count, width, outputs)
            count, _, width = weights.shape
            model.require(count * width <= _MAX_NETWORK_NODES, "its networks are too large")
            layers.append((weights, model.array(f"networks.biases{index}", count, 1, width)))
        return cls(tuple(layers))

    def predict(self, inputs: Array) -> Array:
        for weights, biases in self.layers[:-1]:
            inputs = np.maximum(inputs @ weights + biases, 0)
        weights, biases = self.layers[-1]
        mean: Array = sigmoid(inputs @ weights + biases)[:, :, 0].mean(axis=0)
        return mean


class Trees(NamedTuple):
    """The mean of several decision trees, with all their nodes in one list."""

    roots: Array
    feature: Array
    threshold: Array
    children: Array  # (node, 2): where to go up to the threshold, and above; a leaf stays put
    probability: Array
    depth: int

    @classmethod
    def from_file(cls, model: ModelFile) -> Trees:
        feature = model.array("trees.feature", None, integer=True)
        nodes = len(feature)
        trees = cls(
            model.array("trees.roots", None, integer=True),
            feature,
            model.array("trees.threshold", nodes),
            model.array("trees.children", nodes, 2, integer=True),
            model.array("trees.probability", nodes),
            int(model.number("trees.depth", 0, _MAX_DEPTH)),
        )
        model.require(len(trees.roots) <= _MAX_TREES, "it has too many trees")
        for values, highest in (
            (trees.roots, nodes - 1),
            (trees.children, nodes - 1),
            (trees.feature, len(model.features()) - 1),
            (trees.probability, 1),
        ):
            model.require(values.min() >= 0 and values.max() <= highest, "its trees are broken")
        return trees

    def predict(self, inputs: Array) -> Array:
        # scikit-learn's trees see single-precision inputs.
        cells = inputs.astype(np.float32).astype(np.float64).ravel()
        row_starts = np.arange(len(inputs)) * inputs.shape[1]
        nodes = np.repeat(self.roots[:, None], len(inputs), axis=1)
        for _ in range(self.depth):
            above = cells.take(self.feature.take(nodes) + row_starts) > self.threshold.take(nodes)
            nodes = self.children.take(2 * nodes + above)
        mean: Array = self.probability.take(nodes).mean(axis=0)
        return mean
