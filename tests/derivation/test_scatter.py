from fractions import Fraction

import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import calinski_harabasz_score

from kkm_teach.arrays import exact
from kkm_teach.datasets import blobs
from kkm_teach.derivation.example import BEST, POINTS, START
from kkm_teach.derivation.partitions import all_partitions
from kkm_teach.derivation.scatter import (
    all_within_pairs,
    between_pairs,
    between_scatter,
    cluster_pair_sums,
    cluster_scatters,
    pair_costs,
    total_scatter,
    within_pairs,
    within_scatter,
)
from kkm_teach.kernels import Linear

K = POINTS @ POINTS.T


def test_the_six_points_by_hand():
    assert (total_scatter(K), within_scatter(K, BEST), between_scatter(K, BEST)) == (42, 12, 30)
    assert cluster_scatters(K, BEST).tolist() == [8, 4]
    assert cluster_scatters(K, START).tolist() == [36, 0]
    assert (within_pairs(K, BEST), between_pairs(K, BEST)) == (72, 432)
    assert cluster_pair_sums(K, BEST).tolist() == [[48, 216], [216, 24]]
    assert pair_costs(K, BEST)[2].tolist() == [10 + 10, 9 + 26 + 17]


def test_pairs_and_centroids_rank_two_partitions_differently():
    line, even, uneven = Linear()(exact([0, 1, 2, 4])), [0, 0, 1, 1], [0, 0, 0, 1]
    assert (within_pairs(line, even), within_pairs(line, uneven)) == (10, 12)
    assert (within_scatter(line, even), within_scatter(line, uneven)) == (Fraction(5, 2), 2)


@pytest.mark.parametrize("N", [1, 2, 3, 6])
def test_all_partitions_at_once_match_one_at_a_time(N):
    partitions = all_partitions(6, N)
    assert all_within_pairs(K, partitions).tolist() == [within_pairs(K, f) for f in partitions]


def test_within_and_between_match_scikit_learn():
    X, _ = blobs(50, noise=0.7)
    fit = KMeans(3, random_state=0, tol=0).fit(X)
    W, B = within_scatter(X @ X.T, fit.labels_), between_scatter(X @ X.T, fit.labels_)
    assert W == pytest.approx(fit.inertia_)
    assert (B / 2) / (W / 47) == pytest.approx(calinski_harabasz_score(X, fit.labels_))
