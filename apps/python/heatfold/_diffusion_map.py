"""Diffusion coordinates."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import validate_data

from . import _core
from ._base import Array, CloudEstimator, warn


class DiffusionMap(ClassNamePrefixFeaturesOutMixin, TransformerMixin, CloudEstimator):
    """The lowest eigenfunctions of a cloud's Laplacian, each damped by exp(-time * eigenvalue).

    Parameters
    ----------
    n_components : int
        The number of coordinates. The constant function is left out.
    time : float, optional
        In squared units of X. By default the last coordinate is damped by 1/e.
    dimension : int, optional
        The intrinsic dimension of the cloud, which is otherwise estimated.
    spectrum : LearntSpectrum, optional
        A ready spectrum, of more than `n_components` modes.
    geographic : bool, optional
        Whether X is latitude and longitude in degrees. By default, if its two columns are so named.
    verbose : bool
        Whether `fit` shows its progress.

    Attributes
    ----------
    spectrum_ : LearntSpectrum
    time_ : float
    eigenvalues_ : array
        The Laplacian's, one for each coordinate.
    """

    spectrum_: _core.LearntSpectrum
    time_: float
    _field: _core.Field
    _n_features_out: int

    def __init__(
        self,
        n_components: int = 2,
        *,
        time: float | None = None,
        dimension: int | None = None,
        spectrum: _core.LearntSpectrum | None = None,
        geographic: bool | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.time = time
        self.dimension = dimension
        self.spectrum = spectrum
        self.geographic = geographic
        self.verbose = verbose

    def fit(
        self, X: ArrayLike, y: Any = None, unlabeled: ArrayLike | None = None
    ) -> "DiffusionMap":
        """Learn the geometry of X, and of more points `unlabeled`. y is ignored."""
        count = self.n_components
        if not isinstance(self.n_components, Integral) or count < 1:
            raise _core.InputError(f"n_components is {count!r}; it must be a positive integer")
        numbers = validate_data(self, X, dtype=np.float64, order="C", ensure_min_samples=2)
        self._choose_coordinates()
        spectrum = self.spectrum
        with self._progress():
            if spectrum is None:
                cloud = self._cloud(numbers, unlabeled)
                laplacian = _core.Laplacian(cloud, dimension=self.dimension)
                warn(laplacian.warnings)
                spectrum = _core.learn_spectrum(laplacian, count + 1)
            time = _core.default_diffusion_time(spectrum, count) if self.time is None else self.time
            self._field = _core.diffusion_coordinates(spectrum, count, time)
        self.spectrum_, self.time_ = spectrum, time
        self.eigenvalues_ = spectrum.eigenvalues[1 : count + 1].copy()
        self._n_features_out = count
        return self

    def transform(self, X: ArrayLike) -> Array:
        """The diffusion coordinates of any points on or near the cloud."""
        points = self._queries(X)
        return self._field(points)

    def gradient(self, X: ArrayLike) -> Array:
        """Their gradients along the manifold, of shape (rows, components, coordinates)."""
        points = self._queries(X)
        slopes = self._field.gradient(points)
        if self._schema.geographic:
            slopes = _core.geographic_gradients(points, slopes)
        return slopes.reshape(len(points), self._n_features_out, self.n_features_in_)

    def __getstate__(self) -> dict[str, Any]:
        # The field repeats the spectrum's cloud, and is quick to make again.
        return {key: value for key, value in super().__getstate__().items() if key != "_field"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if hasattr(self, "spectrum_"):
            count = self._n_features_out
            self._field = _core.diffusion_coordinates(self.spectrum_, count, self.time_)
