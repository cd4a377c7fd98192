from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kkm_teach import dual_kmeans
from kkm_teach.arrays import exact
from kkm_teach.derivation.centroids import centroid_distances
from kkm_teach.derivation.example import POINTS
from kkm_teach.derivation.moves import hartigan, move_changes
from kkm_teach.derivation.scatter import within_scatter
from kkm_teach.kernels import Gaussian, Linear, Sigmoid


def test_changes_by_hand_with_zeros_for_staying_and_for_a_lone_point():
    labels = np.array([0, 0, 1])
    d = centroid_distances(Linear()(exact([0, 2, 3])), labels)
    expected = [[0, Fraction(5, 2)], [0, Fraction(-3, 2)], [0, 0]]
    assert move_changes(d, labels, np.bincount(labels)).tolist() == expected


def test_a_point_of_weight_two_moves_like_two_points():
    K = Linear()([0, 2, 2, 3])
    before, after = np.array([0, 0, 0, 1]), np.array([0, 1, 1, 1])
    d = centroid_distances(K, before)[1:2]
    change = move_changes(d, before[1:2], np.bincount(before), np.array([[2]]))[0, 1]
    assert change == pytest.approx(within_scatter(K, after) - within_scatter(K, before))


def test_escapes_a_fixed_point_of_lloyds_loop():
    K, stuck = Linear()(POINTS), np.array([0, 1, 0, 0, 1, 0])
    assert len(dual_kmeans(K, stuck).steps) == 1
    assert [within_scatter(K, step) for step in hartigan(K, stuck)] == [36, Fraction(92, 3), 18, 12]
    assert stuck.tolist() == [0, 1, 0, 0, 1, 0]


@given(st.integers(0, 2**32 - 1), st.sampled_from([Linear(), Gaussian(0.5), Sigmoid()]))
def test_descends_until_no_single_move_helps_even_on_an_invalid_kernel(seed, kernel):
    rng = np.random.default_rng(seed)
    K = kernel(rng.normal(size=(8, 2)))
    path = hartigan(K, rng.permutation(np.arange(8) % 3))
    objectives = [within_scatter(K, labels) for labels in path]
    assert (np.diff(objectives) < 0).all() and len(set(path[-1])) == 3
    for point, cluster in np.ndindex(8, 3):
        moved = np.where(np.arange(8) == point, cluster, path[-1])
        assert len(set(moved)) < 3 or within_scatter(K, moved) > objectives[-1] - 1e-12


def test_rounding_moves_nothing_among_identical_points():
    assert len(hartigan(Linear()([0.1] * 7), np.arange(7) % 3)) == 1
