import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import laplacian
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import KernelPCA
from sklearn.manifold import spectral_embedding

from kkm_teach.derivation.example import POINTS
from kkm_teach.derivation.layouts import (
    kernel_from_distances,
    kernel_pca,
    laplacian_layout,
    layout_cost,
    lost_scatter,
    place_new,
)
from kkm_teach.kernels import Gaussian, Linear, Polynomial

seeds = st.integers(0, 2**32 - 1)


def signs(ours, theirs):
    return np.sign((ours * theirs).sum(axis=0))


@given(seeds, st.sampled_from([Linear(), Polynomial(2), Gaussian(1.5)]))
def test_the_picture_and_new_points_match_scikit_learn(seed, kernel):
    X, new = np.split(np.random.default_rng(seed).normal(size=(25, 3)), [20])
    K, K_new = kernel(X), kernel(new, X)
    peer = KernelPCA(2, kernel="precomputed")
    Z, theirs = kernel_pca(K, 2), peer.fit_transform(K)
    flip = signs(Z, theirs)
    assert Z * flip == pytest.approx(theirs, abs=1e-8)
    assert place_new(K_new, K, Z) * flip == pytest.approx(peer.transform(K_new), abs=1e-8)


def test_the_six_points_lose_their_second_eigenvalue_in_one_dimension():
    K = Linear()(POINTS)
    # the scatter matrix [[28, 11], [11, 14]] has the eigenvalues 21 +- sqrt(170)
    assert lost_scatter(K, kernel_pca(K, 1)) == pytest.approx(21 - 170**0.5)


def test_axes_beyond_the_rank_are_zero_for_old_and_new_points():
    K = Linear()(POINTS)
    Z = kernel_pca(K, 5)
    assert not Z[:, 2:].any()
    assert not place_new(Linear()([[7, -1]], POINTS), K, Z)[:, 2:].any()


def test_classical_scaling_rebuilds_a_3_4_5_triangle():
    Z = kernel_pca(kernel_from_distances(squareform([9.0, 16, 25])), 2)
    assert pdist(Z) == pytest.approx([3, 4, 5])


@given(seeds)
def test_the_layout_matches_scikit_learn_and_costs_twice_its_eigenvalues(seed):
    M = Gaussian(1.5)(np.random.default_rng(seed).normal(size=(20, 2)))
    E = laplacian_layout(M, 2)
    theirs = spectral_embedding(M, n_components=2, norm_laplacian=False, random_state=0)
    assert E * signs(E, theirs) == pytest.approx(theirs, abs=1e-6)
    assert layout_cost(M, E) == pytest.approx(2 * np.linalg.eigvalsh(laplacian(M))[1:3].sum())


@pytest.mark.parametrize("M", [np.kron(np.eye(3), np.ones((2, 2))), np.eye(4), np.ones((3, 3))])
def test_the_layout_is_centred_however_many_pieces_the_graph_has(M):
    E = laplacian_layout(M, 2)
    assert E.sum(axis=0) == pytest.approx([0, 0], abs=1e-12)
    assert E.T @ E == pytest.approx(np.eye(2), abs=1e-12)


def test_negative_weights_and_too_many_axes_are_refused():
    with pytest.raises(ValueError, match="M_ij >= 0"):
        laplacian_layout(np.array([[1, -1], [-1, 1]]), 1)
    with pytest.raises(ValueError, match="1 to 2 axes"):
        laplacian_layout(np.ones((3, 3)), 3)
