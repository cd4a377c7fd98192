from fractions import Fraction

import numpy as np
import pytest
from scipy.sparse import csgraph
from sklearn.manifold import spectral_embedding
from sklearn.neighbors import NearestNeighbors

from kkm_teach.derivation import cuts, neighbours
from kkm_teach.derivation.example import BEST, POINTS
from kkm_teach.kernels import Gaussian, squared_distances

DELTA = squared_distances(POINTS, POINTS)
TRIANGLES = ((0 < DELTA) & (DELTA <= 10)) * Fraction(1)
seeds = pytest.mark.parametrize("seed", range(4))


def random_graph(seed, n=20):
    return Gaussian(1)(np.random.default_rng(seed).normal(size=(n, 2))) - np.eye(n)


def test_two_triangles_and_a_bridge_by_hand():
    assert cuts.degrees(TRIANGLES).tolist() == [2, 2, 3, 3, 2, 2]
    assert cuts.cut_weights(TRIANGLES, [0, 0, 1, 1, 1, 2]).tolist() == [2, 4, 2]
    assert cuts.ratio_cut(TRIANGLES, BEST) == Fraction(2, 3)
    assert cuts.normalised_cut(TRIANGLES, BEST) == Fraction(2, 7)
    assert cuts.ratio_cut_kernel(TRIANGLES, 5)[2].tolist() == [1, 1, 2, 1, 0, 0]
    assert (cuts.normalised_cut_kernel(TRIANGLES)[2] * 18).tolist() == [3, 3, 6, 2, 0, 0]


@seeds
def test_the_laplacian_is_scipys(seed):
    M = random_graph(seed)
    assert np.allclose(cuts.laplacian(M), csgraph.laplacian(M))
    assert np.allclose(cuts.laplacian(M + np.eye(20)), csgraph.laplacian(M))
    normalised = np.linalg.eigvalsh(csgraph.laplacian(M, normed=True))
    assert np.allclose(cuts.walk_spectrum(M)[0], normalised)


@seeds
def test_the_relaxed_cut_is_scikit_learns_spectral_embedding(seed):
    M = random_graph(seed)
    theirs = spectral_embedding(M, n_components=4, drop_first=False, random_state=0)
    ours = cuts.walk_spectrum(M)[1][:, :4]
    assert np.allclose(ours * np.sign((ours * theirs).sum(axis=0)), theirs, atol=1e-6)


def test_the_shift_holds_lloyds_step_but_not_a_single_move():
    M, start = TRIANGLES.astype(float), np.array([0, 0, 1, 1, 1, 1])
    assert cuts.cut_step(M, start, 1).tolist() == start.tolist()
    assert cuts.cut_step(M, start, 0).tolist() == BEST.tolist()
    assert cuts.cut_moves(M, start).tolist() == BEST.tolist()


@seeds
def test_single_moves_end_where_no_move_lowers_the_cut(seed):
    M, start = random_graph(seed, 12), np.arange(12) % 3
    end = cuts.cut_moves(M, start)
    value = cuts.normalised_cut(M, end)
    assert value < cuts.normalised_cut(M, start)
    for i, k in np.ndindex(12, 3):
        moved = np.where(np.arange(12) == i, k, end)
        assert len(set(moved)) < 3 or cuts.normalised_cut(M, moved) >= value - 1e-12


@seeds
def test_neighbours_are_scikit_learns_and_overlaps_are_intersections(seed):
    X = np.random.default_rng(seed).normal(size=(30, 3))
    near, distances = neighbours.nearest(X, 5)
    their_distances, theirs = NearestNeighbors(n_neighbors=5).fit(X).kneighbors()
    assert np.array_equal(near, theirs) and np.allclose(distances, their_distances)
    shared = [[len({i, *row} & {j, *near[j]}) for j in row] for i, row in enumerate(near)]
    assert np.allclose(6 * neighbours.overlap(neighbours.circles(near)), shared)


def test_a_neighbour_graph_by_hand():
    # The scales of 0, 1 and 3 are 2, 3/2 and 5/2. Only 0 and 1 choose each other.
    mutual, one_way = np.exp(-4 / 9) + 0.01, (np.exp(-16 / 9) / 4 + 0.01) / 2
    M = neighbours.neighbour_graph(np.array([[0], [1], [3]]), 1, 0.01)
    assert np.allclose(M, [[0, mutual, 0], [mutual, 0, one_way], [0, one_way, 0]])
