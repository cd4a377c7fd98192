from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree
from sklearn.cluster import KMeans

from kkm_teach.arrays import exact
from kkm_teach.datasets import blobs
from kkm_teach.derivation.example import BEST, POINTS, START
from kkm_teach.derivation.voronoi import (
    bisector,
    cost,
    cost_through_mean,
    kmeans,
    kmeans_step,
    nearest_centre,
    side_of_wall,
)

seeds = st.integers(0, 2**32 - 1)
MEANS = exact([[1, 1], [5, 3]])


@given(seeds, st.integers(1, 4), st.integers(1, 6))
def test_nearest_centres_and_cost_match_a_kd_tree(seed, m, N):
    rng = np.random.default_rng(seed)
    X, centres = rng.normal(size=(20, m)), rng.normal(size=(N, m))
    distances, labels = KDTree(centres).query(X)
    assert np.array_equal(nearest_centre(X, centres), labels)
    assert cost(X, centres) == pytest.approx((distances**2).sum())


def test_a_point_on_a_wall_goes_to_the_lower_number():
    assert (
        nearest_centre(exact([[3, 2]]), MEANS) == nearest_centre(exact([[3, 2]]), MEANS[::-1]) == 0
    )


def test_costs_of_the_six_points():
    assert cost(POINTS, MEANS) == cost(POINTS, MEANS, BEST) == 12
    assert cost(POINTS, MEANS, START) == 2 + 2 + 16 + 13 + 26 + 25
    assert cost_through_mean(POINTS, exact([3, 2])) == 42
    assert cost_through_mean(POINTS, exact([0, 0])) == 120


def test_the_wall_between_the_best_means_is_2x_plus_y_equals_8():
    midpoint, normal = bisector(*MEANS)
    assert (midpoint.tolist(), normal.tolist()) == ([3, 2], [4, 2])
    assert side_of_wall(exact([[4, 0], [0, 8], [1, 1], [5, 3]]), *MEANS).tolist() == [0, 0, -20, 20]


def test_the_loop_runs_in_exact_fractions():
    path = kmeans(POINTS, POINTS[[1, 2]])
    assert [cost(POINTS, centres) for centres in path] == [50, Fraction(80, 3), 18, 12]
    assert np.array_equal(path[-1], MEANS)


def test_a_centre_without_points_stays_and_the_input_is_untouched():
    centres = np.array([[100], [0], [9]])
    moved = kmeans_step(np.array([[0], [1], [10], [11]]), centres)
    assert moved.tolist() == [[100], [0.5], [10.5]]
    assert centres.tolist() == [[100], [0], [9]]


@pytest.mark.parametrize("seed", range(5))
def test_the_loop_ends_where_scikit_learn_does(seed):
    X, _ = blobs(60, noise=0.7, seed=seed)
    theirs = KMeans(3, init=X[:3], n_init=1, tol=0).fit(X)
    assert np.allclose(kmeans(X, X[:3])[-1], theirs.cluster_centers_)
