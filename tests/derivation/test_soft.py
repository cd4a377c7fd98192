from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.cluster import KMeans

from kkm_teach.datasets import blobs
from kkm_teach.derivation import soft
from kkm_teach.derivation.example import BEST, POINTS, START
from kkm_teach.derivation.lloyd import dual_kmeans
from kkm_teach.derivation.membership import membership
from kkm_teach.kernels import Gaussian

K = POINTS @ POINTS.T


def test_weighted_scatter_of_the_six_points_is_exact():
    w = np.array([1, 1, 4, 1, 1, 1])
    scatter = soft.weighted_scatter(K, soft.weighted_membership(BEST, w))
    assert scatter == 18 and isinstance(scatter, Fraction)


def test_weighted_scatter_is_scikit_learns_weighted_inertia():
    X, _ = blobs(40)
    w = np.random.default_rng(0).uniform(0.1, 5, 40)
    fit = KMeans(3, random_state=0, tol=0).fit(X, sample_weight=w)
    A = soft.weighted_membership(fit.labels_, w)
    assert soft.weighted_scatter(X @ X.T, A) == pytest.approx(fit.inertia_)


@pytest.mark.parametrize("t", [1e-6, 1, 1e6])
def test_soft_memberships_are_scipys_softmax(t):
    d = np.random.default_rng(0).uniform(1000, 1010, (5, 3))
    assert np.allclose(soft.soft_memberships(d, t), softmax(-d / t, axis=1))


def test_fuzzy_memberships_by_hand_and_on_a_centre():
    d = np.array([[4, 16], [0, 3], [0, 0], [-1e-17, 3]])
    assert np.allclose(soft.fuzzy_memberships(d, 2), [[0.8, 0.2], [1, 0], [0.5, 0.5], [1, 0]])
    assert np.allclose(soft.fuzzy_memberships(d[:1], 3), [[2 / 3, 1 / 3]])


def test_meaningless_softness_is_refused():
    with pytest.raises(ValueError, match="positive"):
        soft.soft_kmeans(K, membership(BEST), 0)
    with pytest.raises(ValueError, match="greater than 1"):
        soft.fuzzy_cmeans(K, membership(BEST), 1)


def test_both_loops_harden_into_lloyds():
    hard = [membership(step.labels) for step in dual_kmeans(K, START).steps]
    assert np.allclose(soft.soft_kmeans(K, hard[0], 1e-3)[: len(hard)], hard)
    assert np.allclose(soft.fuzzy_cmeans(K, hard[0], 1.001)[: len(hard)], hard)


@given(st.integers(0, 10**6), st.floats(1e-4, 2), st.floats(1.01, 4))
def test_neither_loop_raises_its_objective(seed, t, q):
    rng = np.random.default_rng(seed)
    gram, U = Gaussian(1)(rng.normal(size=(9, 2))), rng.dirichlet(np.ones(4), 9)
    J_t = [soft.soft_objective(gram, step, t) for step in soft.soft_kmeans(gram, U, t, 10)]
    J_q = [soft.weighted_scatter(gram, step**q) for step in soft.fuzzy_cmeans(gram, U, q, 10)]
    assert np.diff(J_t).max() < 1e-10 and np.diff(J_q).max() < 1e-10


def test_a_cluster_that_loses_every_point_causes_no_nan():
    X = np.array([[0.0], [1], [10], [12]])
    path = soft.soft_kmeans(X @ X.T, membership([0, 1, 2, 1]), 1e-3)
    assert not path[1][:, 1].any() and np.isfinite(path).all()


def test_centres_merge_just_above_the_critical_temperature_and_not_just_below():
    gram = K.astype(float)
    critical = soft.critical_temperature(gram)
    assert critical == pytest.approx((21 + 170**0.5) / 3)
    above, below = (
        soft.soft_kmeans(gram, membership(BEST), critical * f)[-1] for f in (1.05, 0.95)
    )
    assert abs(above - 0.5).max() < 1e-5 and abs(below - 0.5).max() > 0.1
