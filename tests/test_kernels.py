from fractions import Fraction
from itertools import product
from math import exp

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise
from sklearn.preprocessing import KernelCenterer

from kkm_teach.arrays import exact
from kkm_teach.derivation.example import POINTS
from kkm_teach.kernels import (
    Gaussian,
    Linear,
    NoFeatureMap,
    Polynomial,
    Sigmoid,
    centre,
    centre_new,
    multi_indices,
    normalise,
    squared_distances,
)

VALID = [Linear(), Polynomial(1), Polynomial(2, 0), Polynomial(3, 0.5, 2), Gaussian(1.5)]
every_kernel = pytest.mark.parametrize("kernel", [*VALID, Sigmoid()], ids=repr)


@st.composite
def two_point_sets(draw):
    rng, m = np.random.default_rng(draw(st.integers(0, 2**32 - 1))), draw(st.integers(1, 3))
    return [rng.normal(size=(draw(st.integers(1, 7)), m)) for _ in range(2)]


@pytest.mark.parametrize(
    "kernel, metric, options",
    [
        (Linear(), "linear", {}),
        (Polynomial(3, 0.5, 2), "poly", {"degree": 3, "coef0": 0.5, "gamma": 2}),
        (Gaussian(gamma=0.3), "rbf", {"gamma": 0.3}),
        (Gaussian(2), "rbf", {"gamma": 1 / 8}),
        (Sigmoid(0.7, -1), "sigmoid", {"gamma": 0.7, "coef0": -1}),
    ],
)
@given(two_point_sets())
def test_values_match_scikit_learn(kernel, metric, options, sets):
    for points in (sets, sets[:1]):
        theirs = pairwise.pairwise_kernels(*points, metric=metric, **options)
        np.testing.assert_allclose(kernel(*points), theirs, atol=1e-12)


@pytest.mark.parametrize("kernel", VALID, ids=repr)
@given(two_point_sets())
def test_inner_products_of_features_are_the_kernel(kernel, sets):
    F = kernel.features(sets[0])
    np.testing.assert_allclose(F @ F.T, kernel(sets[0]), atol=1e-10)


def test_quadratic_features_by_hand():
    root = np.sqrt(2)
    assert np.allclose(Polynomial(2).features([[2, 3]]), [[1, 2 * root, 3 * root, 4, 6 * root, 9]])
    assert np.allclose(Polynomial(2, coef0=0).features([[2, 3]]), [[4, 6 * root, 9]])


def test_a_cut_off_gaussian_series_by_hand():
    assert np.allclose(
        Gaussian(1).features([-1, 1], order=2),
        exp(-0.5) * np.array([[1, -1, 0.5**0.5], [1, 1, 0.5**0.5]]),
    )


@pytest.mark.parametrize("m, degree", list(product((1, 2, 4), (0, 1, 3))))
def test_multi_indices_are_all_the_monomials_lowest_degree_first(m, degree):
    found = multi_indices(m, degree)
    assert sorted(found) == [a for a in product(range(degree + 1), repeat=m) if sum(a) <= degree]
    assert found == sorted(found, key=sum)


def test_sigma_and_gamma_describe_the_same_width():
    assert (Gaussian(0.5).gamma, Gaussian(gamma=2).sigma) == (2, 0.5)
    assert Gaussian(1)([0], [2]) == pytest.approx(exp(-2))


def test_fractions_stay_exact():
    assert Polynomial(2)(exact([0.1]))[0, 0] == Fraction(101, 100) ** 2
    assert centre(Linear()(exact([0, 0, 1])))[0, 0] == Fraction(1, 9)
    assert centre(Linear()(POINTS)).trace() == 42
    assert Gaussian(1)(POINTS)[0, 1] == pytest.approx(exp(-2))


@pytest.mark.parametrize("offset", [1e8, 1.7e9, -1e14])
def test_the_gaussian_is_as_accurate_far_from_the_origin(offset):
    X, kernel = np.array([[0, 0], [1, 0], [2, 1.5]]), Gaussian(1)
    assert np.array_equal(kernel(X + offset), kernel(X))
    assert kernel(X[:1] + offset, X[1:2] + offset) == pytest.approx(exp(-0.5), rel=1e-15)
    F = kernel.features(X + offset)
    np.testing.assert_allclose(F @ F.T, kernel(X), atol=1e-12)


def test_small_integer_types_do_not_wrap_around():
    pixels = np.array([[0], [200]], dtype=np.uint8)
    assert Linear()(pixels)[1, 1] == 40_000
    assert Gaussian(200)(pixels)[0, 1] == pytest.approx(exp(-0.5))


@pytest.mark.filterwarnings("error")
def test_extreme_widths_give_the_identity_and_all_ones():
    assert np.array_equal(Gaussian(1e-100)([0, 1, 2]), np.eye(3))
    assert np.array_equal(Gaussian(1e100)([0, 1, 2]), np.ones((3, 3)))


@given(two_point_sets())
def test_squared_distances_match_scipy(sets):
    np.testing.assert_allclose(squared_distances(*sets), cdist(*sets, "sqeuclidean"))


@given(two_point_sets())
def test_centring_matches_scikit_learn(sets):
    X, Z = sets
    K, K_new = Polynomial(2)(X), Polynomial(2)(Z, X)
    theirs = KernelCenterer().fit(K)
    np.testing.assert_allclose(centre(K), theirs.transform(K), atol=1e-10)
    np.testing.assert_allclose(centre_new(K_new, K), theirs.transform(K_new), atol=1e-10)


@given(two_point_sets())
def test_the_normalised_linear_kernel_is_the_cosine(sets):
    cosines = pairwise.cosine_similarity(sets[0])
    np.testing.assert_allclose(normalise(Linear()(sets[0])), cosines, atol=1e-12)


def test_the_sigmoid_is_not_a_valid_kernel():
    assert np.linalg.eigvalsh(Sigmoid()([1, 2])).round(3).tolist() == [-0.091, 1.852]


@every_kernel
def test_a_flat_list_is_points_on_a_line_and_inputs_are_only_read(kernel):
    column = np.array([[1.0], [2.0], [4.0]])
    column.flags.writeable = False
    assert np.array_equal(kernel([1, 2, 4]), kernel(column))


@every_kernel
@pytest.mark.parametrize(
    "points, message",
    [
        (([[0, 1], [2, np.nan]],), "row 1, column 1"),
        (([[0, 1]], [[np.inf, 0]]), "row 0, column 0"),
        (([0, None],), "missing"),
        (([],), "one point in each row"),
        ((3.0,), "one point in each row"),
        ((np.zeros((2, 2, 2)),), "one point in each row"),
        (([[0, 1]], [2, 3]), "2 and 1 coordinates"),
        (([["a", "b"]],), "string"),
    ],
)
def test_bad_points_are_refused_with_the_reason(kernel, points, message):
    with pytest.raises(ValueError, match=message):
        kernel(*points)


@pytest.mark.parametrize("width", [0, -1, np.nan, np.inf, None])
@pytest.mark.parametrize("name", ["sigma", "gamma"])
def test_a_width_must_be_a_positive_number(name, width):
    with pytest.raises(ValueError, match="one positive number"):
        Gaussian(**{name: width})


def test_sigma_and_gamma_cannot_both_be_given():
    with pytest.raises(ValueError, match="either sigma or gamma"):
        Gaussian(1, gamma=0.5)


@pytest.mark.parametrize("degree", [0, -1, 1.5, "2"])
def test_a_degree_must_be_a_positive_integer(degree):
    with pytest.raises(ValueError, match="positive integer"):
        Polynomial(degree)


@pytest.mark.parametrize(
    "kernel, X, reason",
    [
        (Sigmoid(), [1, 2], "no explicit feature map"),
        (Polynomial(2, coef0=-1), [1, 2], "not a valid kernel"),
        (Polynomial(3), np.ones((1, 784)), "80,931,145 features"),
        (Gaussian(0.001), [0, 1], "too narrow"),
    ],
)
def test_a_missing_feature_map_is_explained(kernel, X, reason):
    with pytest.raises(NoFeatureMap, match=reason):
        kernel.features(X)


@pytest.mark.parametrize("K", [Linear()([0, 1]), Sigmoid(coef0=-1)([0, 2])])
def test_normalising_needs_a_positive_diagonal(K):
    with pytest.raises(ValueError, match="K_ii > 0"):
        normalise(K)
