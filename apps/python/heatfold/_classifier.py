"""Classification on a point cloud."""

from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from . import _core
from ._base import Array
from ._supervised import PARAMETERS, SpectralEstimator, target_names

Classifier = TypeVar("Classifier", bound="SpectralClassifier")


class SpectralClassifier(ClassifierMixin, SpectralEstimator):
    __doc__ = "Classification with kernels of the manifold on which the points lie." + PARAMETERS

    classes_: NDArray[Any]

    def fit(
        self: Classifier,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        unlabeled: ArrayLike | None = None,
    ) -> Classifier:
        """Fit the classes y.

        `unlabeled` are more points, which shape the geometry. A weight of 2 equals a repeated row.
        """
        numbers, labels = validate_data(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(labels)
        self.classes_, indices = np.unique(labels, return_inverse=True)
        self._choose_coordinates()
        self._schema.targets = target_names(y)
        self._schema.classes = [str(name) for name in self.classes_]
        self._flat = False
        self._fit_model(numbers, indices.astype(np.float64), sample_weight, unlabeled)
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        """The probability of each of `classes_`."""
        scores = self._evaluate(self._queries(X)).values
        return self.model_.probabilities_of_scores(scores)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likeliest class."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def _adopt(self, model: _core.Model) -> None:
        super()._adopt(model)
        self.classes_ = np.array(model.schema.classes or range(model.outputs))
        # A file keeps classes as text. Those that were numbers become numbers again.
        for kind in (int, float):
            with suppress(ValueError, OverflowError):
                numbers = self.classes_.astype(kind)
                if np.array_equal(numbers.astype(str), self.classes_):
                    self.classes_ = numbers
                    break
