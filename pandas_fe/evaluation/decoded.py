"""A fitted model as a scorer should see it: predicting in the original labels and units."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

Values = NDArray[Any]


class _Decoded(BaseEstimator):  # type: ignore[misc]
    def __init__(self, model: Any, decode: Callable[[Values], Values]) -> None:
        self.model = model
        self.decode = decode

    def predict(self, X: Any) -> Values:
        return self.decode(self.model.predict(X))


class DecodedRegressor(RegressorMixin, _Decoded):  # type: ignore[misc]
    pass


class DecodedClassifier(ClassifierMixin, _Decoded):  # type: ignore[misc]
    """Scorers expect `classes_` sorted, with a column of scores for each in that order."""

    @property
    def classes_(self) -> Values:
        return np.sort(self.decode(self.model.classes_))

    @property
    def _order(self) -> NDArray[np.intp]:
        return np.argsort(self.decode(self.model.classes_))

    @available_if(lambda self: hasattr(self.model, "predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Values:
        return np.asarray(self.model.predict_proba(X))[:, self._order]

    @available_if(lambda self: hasattr(self.model, "decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Values:
        scores = np.asarray(self.model.decision_function(X))
        if scores.ndim == 2:
            return scores[:, self._order]
        return scores if self._order[0] == 0 else -scores
