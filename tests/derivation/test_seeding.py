import numpy as np
import pytest
from numpy.testing import assert_allclose

from kkm_teach.derivation.partitions import same_partition
from kkm_teach.derivation.seeding import draw_seeds, kmeans_plus_plus
from kkm_teach.kernels import Linear


def seeds_of(x, weights, N, draws, trials=1):
    Delta, rng = np.subtract.outer(x, x) ** 2.0, np.random.default_rng(0)
    weights = np.array(weights, dtype=float)
    return np.array([draw_seeds(Delta.__getitem__, weights, N, rng, trials) for _ in range(draws)])


def test_pairs_of_seeds_come_with_the_probabilities_worked_by_hand():
    shares = np.zeros((3, 3))
    np.add.at(shares, tuple(seeds_of([0, 1, 3], [1, 1, 1], 2, 4000).T), 1 / 4000)
    second_given_first = np.array([[0, 1 / 10, 9 / 10], [1 / 5, 0, 4 / 5], [9 / 13, 4 / 13, 0]])
    assert_allclose(shares, second_given_first / 3, atol=0.022)  # three standard errors


def test_a_point_of_weight_zero_is_never_drawn():
    assert set(seeds_of([0, 1, 10, 11, 1000], [1, 1, 1, 1, 0], 2, 100).flat) == {0, 1, 2, 3}


def test_of_many_trials_the_best_is_kept():
    seeds = seeds_of([0, 9, 10, 11], [1e9, 1, 1, 1], 2, 20, trials=50)
    assert seeds.tolist() == [[0, 2]] * 20


def test_repeated_points_still_give_different_seeds():
    assert all(len(set(row)) == 3 for row in seeds_of([0, 0, 0, 5, 5, 5], [1] * 6, 3, 50))


@pytest.mark.parametrize("seed", range(5))
def test_starting_labels_follow_the_seeds_and_use_every_cluster(seed):
    rng = np.random.default_rng(seed)
    labels = kmeans_plus_plus(Linear()([0, 1, 1000, 1001, 2000]), 3, rng)
    assert same_partition(labels, [0, 0, 1, 1, 2])
    assert set(kmeans_plus_plus(np.ones((4, 4)), 3, rng)) == {0, 1, 2}
