from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from kkm_teach.derivation.centroids import (
    centroid_distances,
    centroid_separations,
    mean_norm,
    new_distances,
    pair_distances,
    spread,
    weighted_distances,
)
from kkm_teach.derivation.example import BEST, POINTS, START
from kkm_teach.kernels import Polynomial

K = POINTS @ POINTS.T


def test_the_six_points_by_hand():
    assert pair_distances(K)[2].tolist() == [10, 10, 0, 9, 26, 17]
    assert (mean_norm(K), spread(K)) == (13, 7)
    assert centroid_distances(K, BEST).T.tolist() == [[2, 2, 4, 13, 26, 25], [34, 18, 16, 1, 2, 1]]
    assert centroid_separations(K, BEST).tolist() == [[0, 20], [20, 0]]


def test_fractions_stay_exact_and_a_lone_point_is_its_own_centroid():
    d = centroid_distances(K, START)
    assert d[0, 0] == Fraction(17**2 + 9**2, 25)
    assert d[:, 1].tolist() == pair_distances(K)[2].tolist()


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_distances_match_scipy_on_explicit_features(seed, N):
    rng, kernel = np.random.default_rng(seed), Polynomial(3)
    X, Z, labels = rng.normal(size=(9, 2)), rng.normal(size=(4, 2)), np.arange(9) % N
    K, F = kernel(X), kernel.features(X)
    means = [F[labels == k].mean(axis=0) for k in range(N)]
    assert np.allclose(centroid_distances(K, labels), cdist(F, means) ** 2)
    assert np.allclose(centroid_separations(K, labels), cdist(means, means) ** 2)
    new = new_distances(K, labels, kernel(Z, X), kernel(Z).diagonal())
    assert np.allclose(new, cdist(kernel.features(Z), means) ** 2)
    weights = rng.uniform(0.1, 1, (9, N))
    weighted = [np.average(F, axis=0, weights=w) for w in weights.T]
    assert np.allclose(weighted_distances(K, weights), cdist(F, weighted) ** 2)
