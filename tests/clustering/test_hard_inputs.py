"""Inputs that break other implementations, in every mode."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import coo_array, csc_matrix, csr_array
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning

from kkm_teach import KernelKMeans
from kkm_teach.derivation.partitions import same_partition
from kkm_teach.derivation.scatter import within_scatter
from kkm_teach.kernels import Gaussian

pytestmark = pytest.mark.filterwarnings("error")
MODES = {
    "lloyd": {},
    "hartigan": {"algorithm": "hartigan"},
    "nystroem": {"approximation": "nystroem"},
    "fourier": {"approximation": "fourier"},
}
TRIPLES = [0, 0, 0, 1, 1, 1]


@pytest.fixture(params=MODES)
def make(request):
    return lambda k, **more: KernelKMeans(k, **{"random_state": 0} | MODES[request.param] | more)


def column(values):
    return np.array(values, dtype=float)[:, None]


SIX = column([0, 1, 2, 10, 11, 12])


@pytest.mark.parametrize("seed", range(10))
def test_five_pairs_on_any_seed(make, seed):
    X = column([0, 1, 10, 11, 20, 21, 30, 31, 40, 41])
    assert same_partition(make(5, gamma=0.01, random_state=seed).fit(X).labels_, np.arange(10) // 2)


@pytest.mark.parametrize("start", [[0, 1, 2, 1], [0, 0, 0, 0]])
def test_an_empty_cluster_is_refilled(make, start):
    assert set(make(3, gamma=0.01, init=start).fit(column([0, 1, 10, 12])).labels_) == {0, 1, 2}


def test_more_clusters_than_rows_is_an_error(make):
    with pytest.raises(ValueError, match="n_samples=6 should be >= n_clusters=7"):
        make(7).fit(SIX)


def test_labels_and_model_agree_after_an_early_stop(make):
    X = load_iris().data
    with pytest.warns(ConvergenceWarning, match="did not converge"):
        model = make(3, gamma=1, max_iter=1, init="random").fit(X)
    assert np.array_equal(model.predict(X), model.labels_)
    assert model.inertia_ == pytest.approx(within_scatter(Gaussian(gamma=1)(X), model.labels_))


def test_a_point_on_a_cell_wall_keeps_its_label():
    X = column([0, 2, 3, 3])
    for start in ([0, 0, 1, 1], [1, 1, 0, 0]):
        model = KernelKMeans(2, kernel="linear", init=start).fit(X)
        assert model.labels_.tolist() == model.predict(X).tolist() == start


@pytest.mark.parametrize("approximation", [None, "nystroem"])
def test_the_centroids_own_norm_counts(approximation):
    model = KernelKMeans(2, kernel="linear", approximation=approximation)
    model.fit(column([1, 2, 3, 101, 102, 103]))
    assert same_partition(model.labels_, TRIPLES)
    assert model.inertia_ == pytest.approx(4)


def test_inertia_is_the_objective(make):
    assert make(1, gamma=1).fit(column([0, 10])).inertia_ == pytest.approx(1)


@pytest.mark.parametrize("seed", range(5))
def test_a_row_of_no_weight_is_never_a_seed(make, seed):
    X = column([0, 1, 10, 11, 1000])
    model = make(2, gamma=0.1, random_state=seed).fit(X, sample_weight=[1, 1, 1, 1, 0])
    assert same_partition(model.labels_[:4], [0, 0, 1, 1])
    assert model.inertia_ == pytest.approx(0.190, abs=5e-4)
    assert 4 not in model.medoid_indices_
    assert np.array_equal(model.predict(X), model.labels_)


@pytest.mark.parametrize("weights", [[1, 1, -1, 1, 1, 1], [0] * 6, [1, np.nan, 1, 1, 1, 1], [1, 1]])
def test_bad_weights_are_refused(make, weights):
    with pytest.raises(ValueError, match="weight"):
        make(2).fit(SIX, sample_weight=weights)


def test_the_callers_arrays_are_neither_written_nor_kept(make):
    X, weights, start = SIX.copy(), np.ones(6), np.array([0, 1, 0, 1, 0, 1])
    for array in (X, weights, start):
        array.flags.writeable = False
    model = make(2, init=start).fit(X, sample_weight=weights)
    before = model.transform(SIX)
    X.flags.writeable = True
    X[:] = -5
    assert np.array_equal(model.transform(SIX), before)


@pytest.mark.parametrize("gamma", [0.1, None])
def test_far_from_the_origin(make, gamma):
    near, far = (make(2, gamma=gamma).fit(SIX + offset) for offset in (0, 1.7e9))
    assert same_partition(far.labels_, TRIPLES)
    assert far.inertia_ == pytest.approx(near.inertia_, rel=1e-9)


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("approximation", [None, "nystroem"])
def test_groups_that_are_far_from_each_other_keep_their_own_detail(approximation, form):
    X = np.vstack([SIX, SIX + 1.7e12])
    model = KernelKMeans(4, gamma=0.1, approximation=approximation, random_state=0).fit(form(X))
    assert same_partition(model.labels_, np.arange(12) // 3)
    assert model.inertia_ == pytest.approx(within_scatter(Gaussian(gamma=0.1)(X), model.labels_))


@pytest.mark.parametrize("unit", [1e-200, 1e-9, 1000, 1e200])
def test_the_default_width_follows_the_units(make, unit):
    assert same_partition(make(2).fit(SIX * unit).labels_, TRIPLES)


def test_a_width_that_makes_the_identity_gets_a_warning(make):
    with pytest.warns(UserWarning, match="nearly the identity"):
        make(2, gamma=1).fit(SIX * 1000)


@pytest.mark.parametrize(("values", "k"), [([0, 0, 0, 5, 5, 5], 3), ([1, 1, 1, 1], 2)])
def test_fewer_distinct_rows_than_clusters(make, values, k):
    X = column(values)
    with pytest.warns(ConvergenceWarning, match="fewer distinct"):
        model = make(k).fit(X)
    assert same_partition(model.labels_, values)
    assert model.inertia_ == pytest.approx(0, abs=1e-12)
    assert np.array_equal(model.predict(X), model.labels_)
    assert model.transform(X).shape == (len(X), k) and len(model.medoid_indices_) == k


def test_fewer_distinct_rows_in_a_precomputed_kernel():
    K = Gaussian(1)([0, 0, 0, 5, 5, 5])
    with pytest.warns(ConvergenceWarning, match="fewer distinct"):
        model = KernelKMeans(3, kernel="precomputed", random_state=0).fit(K)
    assert model.inertia_ == pytest.approx(0, abs=1e-12)
    assert np.array_equal(model.predict(K), model.labels_)


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_what_is_not_a_kernel_is_refused_by_name(form):
    x, model = column([0, 1, 10, 11]), KernelKMeans(2, kernel="precomputed")
    for K, cause in [
        (abs(x - x.T), "holds distances"),
        (np.triu(Gaussian(5)(x)), "not symmetric"),
        (np.ones((4, 3)), "square"),
    ]:
        with pytest.raises(ValueError, match=cause):
            model.fit(form(K))
    with pytest.raises(ValueError, match="holds distances"):
        KernelKMeans(2, kernel=lambda X, Z: abs(X - Z.T)).fit(x)


@pytest.mark.parametrize("algorithm", ["lloyd", "hartigan"])
def test_a_cycle_ends_and_is_not_called_convergence(algorithm):
    model = KernelKMeans(2, kernel="sigmoid", gamma=1, coef0=0, init=[0, 1], algorithm=algorithm)
    with pytest.warns(Warning) as caught:
        model.fit(column([1, 2]))
    assert any("labels cycle" in str(warning.message) for warning in caught)
    assert model.n_iter_ < 5
    assert np.array_equal(model.predict(column([1, 2])), model.labels_)


@pytest.mark.parametrize("form", [np.asarray, csr_array, pd.DataFrame])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_missing_value_is_named_by_row_and_column(make, bad, form):
    X = np.column_stack([np.ones(5), [0, 1, bad, 10, 11]])
    with pytest.raises(ValueError, match="row 2, column 1"):
        make(2).fit(form(X))
    with pytest.raises(ValueError, match="row 2, column 1"):
        make(2).fit(form(np.nan_to_num(X, posinf=0))).predict(form(X))


def test_medoids_stand_in_for_centres(make):
    model = make(2, gamma=0.05).fit(SIX)
    assert sorted(model.medoid_indices_) == [1, 4]
    assert model.labels_[model.medoid_indices_].tolist() == [0, 1]
    assert np.array_equal(model.transform(SIX).argmin(axis=0), model.medoid_indices_)


FORMS = {
    **{
        dtype: lambda X, dtype=dtype: X.astype(dtype)
        for dtype in ("u1", "i2", "i8", "f2", "f4", ">f8", "O")
    },
    "fortran": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "list": np.ndarray.tolist,
    "frame": pd.DataFrame,
    "nullable": lambda X: pd.DataFrame(X).astype("Int64"),
    "csc": csc_matrix,
    "coo": lambda X: coo_array(X.astype("u1")),
}


@pytest.mark.parametrize("form", FORMS)
def test_dtype_and_layout_change_nothing(make, form):
    X = np.random.default_rng(0).integers(0, 256, (60, 3)).astype(float)
    plain, other = make(3).fit(X), make(3).fit(FORMS[form](X))
    assert np.array_equal(plain.labels_, other.labels_)
    assert np.array_equal(plain.labels_, other.predict(FORMS[form](X)))
    assert other.inertia_ == pytest.approx(plain.inertia_)


@pytest.mark.parametrize("settings", [{"kernel": "linear"}, {"kernel": "poly", "gamma": 1}])
def test_overflow_is_an_error_and_not_a_result(settings):
    with pytest.raises(ValueError, match="overflow"):
        KernelKMeans(2, **settings).fit(SIX * 1e200)


def test_copies_that_the_start_parts_end_together(make):
    X = column([0, 0, 0, 5, 5, 5])
    with pytest.warns(ConvergenceWarning, match="fewer distinct"):
        model = make(3, init=[0, 1, 2, 0, 1, 2]).fit(X)
    assert same_partition(model.labels_, TRIPLES)
    assert np.array_equal(model.predict(X), model.labels_)


@pytest.mark.parametrize("seed", range(8))
def test_copies_in_a_precomputed_kernel_cost_no_cluster(seed):
    x = column([0, 1, 2, 2])
    model = KernelKMeans(3, kernel="precomputed", init="spectral", random_state=seed).fit(x @ x.T)
    assert same_partition(model.labels_, [0, 1, 2, 2])


@pytest.mark.parametrize("approximation", [None, "nystroem"])
@pytest.mark.parametrize("far", [1e9, 1e20])
def test_a_wild_outlier_does_not_swamp_the_linear_objective(far, approximation):
    X = np.vstack([SIX, [[far]]])
    model = KernelKMeans(3, kernel="linear", approximation=approximation, random_state=0).fit(X)
    assert same_partition(model.labels_, [*TRIPLES, 2])
    assert model.inertia_ == pytest.approx(4) == pytest.approx(-model.score(X))


@pytest.mark.parametrize("kernel", ["rbf", "linear", "graph"])
def test_a_sparse_matrix_with_one_column_far_from_the_origin(kernel):
    rng, groups = np.random.default_rng(0), np.arange(300) % 3
    X = (rng.random((300, 5000)) < 0.001) * rng.random((300, 5000)) / 10
    X[np.arange(300), groups], X[:, -1] = 5, 1.7e9
    labels = KernelKMeans(3, kernel=kernel, random_state=0).fit(csr_array(X)).labels_
    assert same_partition(labels, groups)


@pytest.mark.parametrize(
    "X",
    [
        np.ma.masked_equal(column([0, 1, -999, 10]), -999),
        pd.DataFrame({"x": [0, 1, pd.NA, 10]}),
        np.array([["2020"], ["2021"], ["NaT"], ["2030"]], "datetime64[D]"),
    ],
)
def test_other_kinds_of_missing_value(X):
    with pytest.raises(ValueError, match="missing value .* row 2, column 0"):
        KernelKMeans(2).fit(X)


def test_a_width_that_makes_the_kernel_constant_gets_a_warning():
    with pytest.warns(UserWarning, match="rounding swamps"):
        KernelKMeans(2, gamma=1e-13).fit(SIX)
