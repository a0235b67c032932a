"""What the estimators share: turning scikit-learn's inputs into the library's."""

import warnings
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from inspect import currentframe
from itertools import takewhile
from traceback import walk_stack
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from . import _core
from ._progress import progress

Array = NDArray[np.float64]


class HeatfoldWarning(UserWarning):
    """Something about the data that may make a result less sound."""


def warn(messages: Iterable[str]) -> None:
    """Warn at the nearest caller outside this package."""
    for message in messages:
        frames = (frame.f_globals.get("__package__") for frame, _ in walk_stack(currentframe()))
        inside = len(list(takewhile(lambda package: package == __package__, frames)))
        warnings.warn(message, HeatfoldWarning, stacklevel=inside + 1)


class CloudEstimator(BaseEstimator):
    """An estimator whose X are points, perhaps given by latitude and longitude."""

    geographic: bool | None
    verbose: bool

    # The names of the columns of X, if it had any, and how they make points.
    _columns: list[str]
    _schema: _core.Schema
    # A model from a file picks its columns out of a data frame by name, as the command does.
    _picks_columns = False

    def _progress(self) -> AbstractContextManager[None]:
        return progress() if self.verbose else nullcontext()

    def _choose_coordinates(self) -> None:
        """Set the schema, once scikit-learn has recorded the features of X."""
        self._picks_columns = False
        self._columns = list(getattr(self, "feature_names_in_", []))
        self._schema = _core.Schema()
        self._schema.coordinates = self._columns
        if len(self._columns) == 2 and self.geographic is not False:
            self._schema = _core.schema_of_columns(self._columns, planar=False)
        if self.geographic:
            if self.n_features_in_ != 2:
                raise _core.InputError("with geographic=True, X must be latitude and longitude")
            self._schema.geographic = True
            self._schema.coordinates = self._schema.coordinates or ["latitude", "longitude"]

    def _placed(self, numbers: Array) -> Array:
        if not self._schema.geographic:
            return numbers
        return _core.points_of(numbers, self._columns, self._schema, 2)

    def _cloud(self, numbers: Array, unlabeled: ArrayLike | None) -> Array:
        """The points of the checked X, followed by the unlabelled ones."""
        if unlabeled is None:
            return self._placed(numbers)
        if hasattr(unlabeled, "columns") and self._columns:
            validate_data(self, unlabeled, reset=False, skip_check_array=True)
        more = check_array(
            unlabeled, dtype=np.float64, ensure_min_samples=0, input_name="unlabeled"
        )
        if more.shape[1] != numbers.shape[1]:
            raise _core.InputError(
                f"unlabeled has {more.shape[1]} columns, but X has {numbers.shape[1]}"
            )
        return self._placed(np.concatenate([numbers, more]))

    def _is_ready(self, X: Any) -> bool:
        """Whether X may skip scikit-learn's checks, which take longer than a small prediction."""
        return (
            type(X) is np.ndarray
            and X.dtype == np.float64
            and X.shape[1:] == (getattr(self, "n_features_in_", None),)
            and X.size > 0
            and not hasattr(self, "feature_names_in_")
            and bool(np.isfinite(X).all())
        )

    def _queries(self, X: Any) -> Array:
        """New rows as points of the fitted cloud's space."""
        if self._is_ready(X):
            return self._placed(X)
        check_is_fitted(self)
        if self._picks_columns and hasattr(X, "select_dtypes"):
            table = X.select_dtypes("number")
            names = list(table.columns) if all(isinstance(n, str) for n in table.columns) else []
            numbers = table.to_numpy(dtype=np.float64, na_value=np.nan)
            return _core.points_of(numbers, names, self._schema, self.n_features_in_)
        return self._placed(validate_data(self, X, reset=False, dtype=np.float64, order="C"))
