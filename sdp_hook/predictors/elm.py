"""The forward pass of an extreme learning machine (Bal and Kumar 2018, equations 1 to 4)."""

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
    """One machine or, with their hidden nodes side by side, the mean of several."""

    activation: str
    input_weights: Array  # (features, nodes)
    biases: Array
    output_weights: Array
    intercept: float

    @classmethod
    def from_file(cls, model: ModelFile, name: str, activation: str) -> "Machine":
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
