"""Errors of fitted models, and studies of error against labels and regularization."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._regressor import SpectralRegressor

if TYPE_CHECKING:
    from typing_extensions import Unpack


class StudyOptions(TypedDict, total=False):
    """The keywords of both studies. A study covers every combination of those that take lists."""

    dimension: int | Sequence[int]
    ambient: int | Sequence[int]
    basis: str
    cloud_points: int
    curved: float
    kernel: str
    time: float
    matern: _core.Matern
    exponent: float
    last_level: int
    target: str
    smoothness: float | Sequence[float]
    noise: float
    filter: str | Sequence[str]
    norm_order: float | Sequence[float]
    gradient: bool
    repeats: int
    seed: int


def _listed(values: Any) -> list[Any]:
    return list(np.atleast_1d(values).tolist())


def _study_options(manifold: str, given: StudyOptions) -> _core.StudyOptions:
    rest: dict[str, Any] = dict(given)
    if unknown := rest.keys() - StudyOptions.__annotations__.keys():
        raise TypeError(f"a study has no option {', '.join(sorted(unknown))}")
    options = _core.StudyOptions()
    options.manifold = manifold
    options.dimensions = _listed(rest.pop("dimension", []))
    options.ambient = _listed(rest.pop("ambient", []))
    options.smoothness = _listed(rest.pop("smoothness", []))
    options.set_filters(_listed(rest.pop("filter", [])))
    options.set_norms(_listed(rest.pop("norm_order", 0)), rest.pop("gradient", False))
    for name, value in rest.items():
        setattr(options, name, value)
    return options


def rate_study(
    manifold: str = "sphere",
    labels: Sequence[int] = (),
    *,
    schedule: str = "theory",
    decay: float | None = None,
    **options: "Unpack[StudyOptions]",
) -> _core.Study:
    """Error against the number of `labels`, with slopes beside the theory's: `heatfold rates`.

    The regularization follows the `schedule`, "theory" or "best", or else labels ** -decay.
    """
    return _core.rate_study(_study_options(manifold, options), _listed(labels), schedule, decay)


def curve_study(
    manifold: str = "sphere",
    labels: int | Sequence[int] = (),
    *,
    regularizations: Sequence[float] = (),
    **options: "Unpack[StudyOptions]",
) -> _core.Study:
    """Measured and predicted error against regularization, for every filter: `heatfold curve`."""
    study = _study_options(manifold, options)
    return _core.curve_study(study, _listed(labels), _listed(regularizations))


def evaluate(
    regressor: SpectralRegressor,
    X: ArrayLike,
    y: ArrayLike,
    *,
    gradients: ArrayLike | None = None,
    norm_order: float | Sequence[float] = (),
    time: float | None = None,
    output: int = 0,
) -> _core.ModelErrors:
    """The errors of one target of a fitted model against true values y, and true `gradients`.

    Norms are those of the model's own kernel, or of the heat kernel at `time`.
    """
    points = regressor._queries(X)
    slopes = np.empty((0, 0)) if gradients is None else gradients
    orders = _listed(norm_order)
    return _core.evaluate_model(regressor.model_, points, y, slopes, orders, time, output)


def forecast(
    regressor: SpectralRegressor, factors: Sequence[float] = (1, 2, 4, 10), *, output: int = 0
) -> _core.Forecast:
    """Estimate noise and smoothness, and from them the error at multiples of the labels."""
    check_is_fitted(regressor)
    return _core.forecast(regressor.model_, _listed(factors), output)
