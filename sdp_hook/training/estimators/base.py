"""What the estimators share."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted, validate_data

from sdp_hook.predictors.model_file import Array


class TableEstimator(BaseEstimator):
    _accepts_missing = False

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self._accepts_missing
        return tags

    def _training_rows(self, X: Any, y: Any, **checks: Any) -> tuple[Array, Array]:
        X, y = validate_data(self, X, y, **self._checks(), **checks)
        return X, y

    def _new_rows(self, X: Any) -> Array:
        check_is_fitted(self)
        rows: Array = validate_data(self, X, reset=False, **self._checks())
        return rows

    def _checks(self) -> dict[str, Any]:
        finite = "allow-nan" if self._accepts_missing else True
        return {"dtype": np.float64, "ensure_all_finite": finite}


def seeded_clone(estimator: Any, random: np.random.RandomState) -> Any:
    """An unfitted copy whose randomness, at any depth, comes from `random`."""
    names = [name for name in estimator.get_params() if name.endswith("random_state")]
    return clone(estimator).set_params(**{name: random.randint(2**31 - 1) for name in names})
