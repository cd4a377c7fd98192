import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ortho_group
from sklearn.decomposition import KernelPCA

from kkm_teach.datasets import blobs
from kkm_teach.derivation import spectral
from kkm_teach.derivation.example import BEST, POINTS
from kkm_teach.derivation.membership import normalised_membership
from kkm_teach.derivation.partitions import all_objectives, all_partitions, same_partition
from kkm_teach.kernels import Gaussian, centre

K = POINTS @ POINTS.T
seeds = st.integers(0, 10**6)


def test_eigenpairs_are_kernel_pcas_with_a_positive_first_entry():
    gram = Gaussian(1)(blobs(30)[0])
    theirs = KernelPCA(4, kernel="precomputed").fit(gram)
    values, vectors = spectral.top_eigenpairs(centre(gram), 4)
    assert np.allclose(values, theirs.eigenvalues_)
    assert np.allclose(vectors, theirs.eigenvectors_ * np.sign(theirs.eigenvectors_[0]))


def test_too_many_eigenpairs_are_refused():
    with pytest.raises(ValueError, match="6 eigenvalues"):
        spectral.top_eigenpairs(K, 7)


def test_the_six_points_by_hand():
    assert spectral.cut(K, 1 - 2 * BEST) == 72  # (3, 3) . (15, 9)
    # the scatter matrix [[28, 11], [11, 14]] has eigenvalues 21 +- sqrt(170)
    bounds = [spectral.lower_bound(K, N) for N in (1, 2, 3)]
    assert np.allclose(bounds, [42, 21 - 170**0.5, 0])
    assert np.array_equal(spectral.spectral_labels(K, 2), BEST)
    assert np.allclose(spectral.split_vector(np.array([1, -1, -1])) * 6**0.5, [2, -1, -1])


@given(seeds, st.integers(1, 4))
def test_no_partition_is_below_the_bound(seed, N):
    gram = Gaussian(1)(np.random.default_rng(seed).normal(size=(7, 2)))
    least = all_objectives(gram, all_partitions(7, N)).min()
    assert spectral.lower_bound(gram, N) <= least + 1e-12


@given(seeds, st.integers(2, 5))
def test_rounding_recovers_a_rotated_partition(seed, N):
    labels = np.append(np.arange(N), np.random.default_rng(seed).integers(N, size=20))
    V = normalised_membership(labels) @ ortho_group.rvs(N, random_state=seed)
    assert same_partition(spectral.round_to_labels(V), labels)


@given(seeds, st.integers(2, 5))
def test_rounding_ignores_rotations_and_fills_every_cluster(seed, N):
    V = np.linalg.qr(np.random.default_rng(seed).normal(size=(12, N)))[0]
    labels = spectral.round_to_labels(V)
    assert set(labels) == set(range(N))
    turned = V @ ortho_group.rvs(N, random_state=seed)
    assert np.array_equal(spectral.round_to_labels(turned), labels)


@pytest.mark.parametrize("N", range(1, 7))
def test_the_relaxed_membership_is_orthonormal_beyond_the_rank_of_k(N):
    V = spectral.relaxed_membership(K, N)
    assert np.allclose(V.T @ V, np.eye(N)) and np.ptp(V[:, 0]) < 1e-12
    assert 120 - np.trace(V.T @ K @ V) == pytest.approx(spectral.lower_bound(K, N), abs=1e-9)
