import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_estimator

import heatfold
from heatfold import DiffusionMap, SpectralClassifier, SpectralRegressor


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


@pytest.mark.filterwarnings("ignore::heatfold.HeatfoldWarning")
@pytest.mark.parametrize("kind", [SpectralRegressor, SpectralClassifier, DiffusionMap])
def test_scikit_learn_checks(kind):
    results = check_estimator(kind(), on_fail=None, on_skip=None)
    assert len(results) > 40
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


def test_values_and_derivatives_of_a_harmonic(regressor, queries):
    x, y, _ = queries.T
    gradient = np.column_stack([y, x, 0 * x]) - 2 * (x * y)[:, None] * queries
    values, std = regressor.predict(queries, return_std=True)
    assert rms(values - x * y) < 0.01
    assert 0.015 < np.median(std) < 0.03
    assert rms(regressor.gradient(queries) - gradient) < 0.04
    assert rms(regressor.laplacian(queries) + 6 * x * y) < 0.4
    traces = np.trace(regressor.hessian(queries), axis1=1, axis2=2)
    assert_allclose(traces, regressor.laplacian(queries), atol=1e-8)
    assert regressor.gradient_std(queries).shape == (200, 3)
    assert (regressor.summary_.points, regressor.summary_.labels) == (3000, 300)


def test_several_targets_have_their_own_axis(spectrum, cloud, queries):
    model = SpectralRegressor(spectrum=spectrum).fit(cloud[:300], cloud[:300, :2])
    assert_allclose(model.predict(queries), queries[:, :2], atol=0.01)
    tangential = np.eye(3)[:2] - queries[:, :2, None] * queries[:, None, :]
    assert_allclose(model.gradient(queries), tangential, atol=0.1)


def test_classes_and_probabilities(cloud, queries):
    def side(points):
        return np.where(points[:, 2] > 0, "north", "south")

    model = SpectralClassifier().fit(cloud[:200], side(cloud[:200]), unlabeled=cloud[200:])
    assert model.score(queries, side(queries)) > 0.93
    assert_allclose(model.predict_proba(queries).sum(axis=1), 1)
    assert model.gradient(queries).shape == (200, 2, 3)


def test_diffusion_map_turns_a_sphere_into_a_sphere(cloud, queries):
    embedding = DiffusionMap(3, time=0.25).fit(cloud)
    assert_allclose(embedding.eigenvalues_, 2, rtol=0.01)
    radii = np.linalg.norm(embedding.transform(queries), axis=1)
    assert_allclose(radii, np.sqrt(3) * np.exp(-0.5), rtol=0.02)
    sizes = np.linalg.norm(embedding.gradient(queries), axis=(1, 2))
    assert_allclose(sizes, np.sqrt(6) * np.exp(-0.5), rtol=0.05)


def test_grid_search_shares_a_spectrum(spectrum, labelled):
    model = SpectralRegressor(spectrum=spectrum, regularization=1e-4)
    assert clone(model).spectrum is spectrum
    search = GridSearchCV(model, {"time": [0.2, 5.0]}, cv=3).fit(*labelled)
    assert search.best_params_ == {"time": 0.2}
    assert search.best_score_ > 0.98


def test_unlabeled_points_pass_through_a_pipeline(cloud, labelled, queries):
    X, y = labelled
    with sklearn.config_context(enable_metadata_routing=True):
        last = SpectralRegressor(kernel="heat").set_fit_request(unlabeled=True)
        steps = [("shift", FunctionTransformer(lambda X: X + 10)), ("fit", last)]
        pipeline = Pipeline(steps, transform_input=["unlabeled"]).fit(X, y, unlabeled=cloud[300:])
    assert (last.summary_.points, last.summary_.components) == (3000, 1)
    assert rms(pipeline.predict(queries) - queries[:, 0] * queries[:, 1]) < 0.01


def test_pickle_keeps_every_bit(regressor, queries):
    copy = pickle.loads(pickle.dumps(regressor))
    assert_array_equal(copy.predict(queries, True), regressor.predict(queries, True))


def test_batches_equal_one_batch(spectrum, labelled, queries):
    X, y = labelled
    whole = SpectralRegressor(spectrum=spectrum).partial_fit(X, y)
    parts = SpectralRegressor(spectrum=spectrum).partial_fit(X[:100], y[:100])
    parts = pickle.loads(pickle.dumps(parts)).partial_fit(X[100:], y[100:])
    assert_allclose(parts.predict(queries), whole.predict(queries), atol=1e-8)
    assert rms(parts.predict(queries) - queries[:, 0] * queries[:, 1]) < 0.01
    assert not hasattr(SpectralRegressor(), "partial_fit")


def test_far_queries_are_flagged(regressor):
    with pytest.warns(heatfold.HeatfoldWarning, match="far") as caught:
        regressor.predict([[30.0, 0, 0]])
    assert caught[0].filename == __file__


def test_bad_input_is_named(labelled):
    X, y = labelled
    with pytest.raises(ValueError, match="y contains NaN"):
        SpectralRegressor().fit(X, np.r_[np.nan, y[1:]])
    with pytest.raises(heatfold.InputError, match="ridge"):
        SpectralRegressor(filter="lasso").fit(X, y)
    with pytest.raises(heatfold.InputError, match="unlabeled has 2 columns"):
        SpectralRegressor().fit(X, y, unlabeled=X[:, :2])
    with pytest.raises(ValueError, match="same order"):
        table = pd.DataFrame(X, columns=["a", "b", "c"])
        SpectralRegressor().fit(table, y, unlabeled=table[["b", "a", "c"]])
