import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kkm_teach.datasets import blobs
from kkm_teach.derivation.example import BEST, POINTS, START
from kkm_teach.derivation.lloyd import dual_kmeans
from kkm_teach.derivation.membership import membership
from kkm_teach.derivation.tiles import blocks, cluster_sums, tiled_kmeans, updated_sums
from kkm_teach.kernels import Gaussian, Linear, Polynomial, Sigmoid


class Watched(Linear):
    def __init__(self):
        object.__setattr__(self, "sizes", [])

    def between(self, X, Z):
        self.sizes.append(len(X) * len(Z))
        return super().between(X, Z)


def test_the_last_block_is_short():
    assert blocks(5, 2) == [slice(0, 2), slice(2, 4), slice(4, 5)]


@pytest.mark.parametrize("edge", [1, 2, 4, 6, 50])
def test_the_six_points_stay_exact_at_any_edge(edge):
    sums = cluster_sums(Linear(), POINTS, membership(BEST), edge)
    assert sums.dtype == object
    assert sums.T.tolist() == [[0, 6, 12, 21, 24, 27], [0, 30, 42, 87, 108, 111]]


def test_a_pass_computes_only_the_upper_tiles():
    kernel = Watched()
    cluster_sums(kernel, np.ones((10, 1)), np.ones((10, 1)), 3)
    assert (len(kernel.sizes), max(kernel.sizes), sum(kernel.sizes)) == (10, 9, 64)


def test_an_update_computes_only_the_moved_columns_and_keeps_its_input():
    kernel, K, A = Watched(), Linear()(POINTS), membership(BEST)
    after, sums = membership([0, 1, 0, 0, 1, 1]), K @ A
    assert (updated_sums(kernel, POINTS, sums, after - A, 4) == K @ after).all()
    assert sum(kernel.sizes) == 6 * 2
    assert (sums == K @ A).all()


@given(st.integers(0, 1000), st.integers(3, 40), st.sampled_from([Gaussian(0.7), Polynomial(2)]))
def test_the_loop_visits_the_textbook_partitions(seed, edge, kernel):
    X, start = blobs(30, seed=seed)[0], np.random.default_rng(seed).permutation(30) % 5
    expected = [step.labels for step in dual_kmeans(kernel(X), start).steps]
    assert np.array_equal(tiled_kmeans(kernel, X, start, edge), expected)


def test_the_loop_runs_in_fractions_and_ends_on_a_cycle():
    assert np.array_equal(tiled_kmeans(Linear(), POINTS, START, 2)[-1], 1 - BEST)
    assert len(tiled_kmeans(Sigmoid(), np.array([[1.0], [2.0]]), np.array([0, 1]))) == 2
