import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import NuSVC

from kkm_teach.derivation.example import POINTS
from kkm_teach.derivation.perceptron import joint_margin, mistake_bound, perceptron_ranking
from kkm_teach.derivation.ranking import error_bound, largest_nu, predict_ranks, slacks
from kkm_teach.derivation.soft_ranking import soft_ranking, solve_primal
from kkm_teach.kernels import Gaussian, Linear, Polynomial

SIX, RANKS = POINTS.astype(float), np.array([1, 1, 2, 2, 3, 3])
seeds = st.integers(0, 2**32 - 1)


def test_a_score_on_a_threshold_takes_the_higher_rank():
    assert predict_ranks(np.array([0, 1, 2, 3, 4]), np.array([1, 3])).tolist() == [1, 2, 2, 3, 3]


@pytest.mark.parametrize(("unit", "shift"), [(1, 0), (1e-5, 0), (1e3, 1e5)])
def test_the_six_points_have_margin_one_half_in_any_units(unit, shift):
    X = unit * SIX + shift
    ranker = soft_ranking(Linear()(X), RANKS, 1 / 6)
    assert ranker.coefficients @ X == pytest.approx([0.8, 0.6], abs=1e-5)
    assert ranker.margin == pytest.approx(unit / 2, rel=1e-5)
    assert ranker.multipliers == pytest.approx([0, 0.2, 0.2, 0, 0, 0.3, 0.3, 0], abs=1e-6)
    w, value = solve_primal(X, RANKS, 1)
    assert [*w, value / unit] == pytest.approx([0.8, 0.6, 0.5], abs=1e-6)


def test_thresholds_can_cross_and_ordering_them_costs_the_whole_optimum():
    x, y = np.array([3.0, 4, 0, 5, 6]), np.array([1, 1, 2, 3, 3])
    assert 2.5 - slacks(x, np.array([5.5, 2.5]), 2.5, y).sum() / 4 == 0.25
    assert solve_primal(x[:, None], y, 0.25)[1] == pytest.approx(0.25)
    assert solve_primal(x[:, None], y, 0.25, ordered=True)[1] == pytest.approx(0, abs=1e-9)
    first, second = soft_ranking(Linear()(x), y, 0.8).thresholds
    assert first > second


@given(seeds)
def test_two_ranks_give_the_direction_of_the_nu_support_vector_machine(seed):
    y = 1 + np.arange(20) % 2
    X = np.random.default_rng(seed).normal(2 * y[:, None], size=(20, 3))
    theirs = NuSVC(nu=0.6, kernel="linear", tol=1e-9).fit(X, y).coef_[0]
    ours = soft_ranking(Linear()(X), y, 0.6).coefficients @ X
    assert ours == pytest.approx(theirs / np.linalg.norm(theirs), abs=1e-4)


@given(seeds, st.sampled_from([Linear(), Polynomial(2), Gaussian(1)]), st.sampled_from([0.1, 1]))
def test_the_ranker_attains_the_primal_optimum_up_to_the_largest_nu(seed, kernel, share):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(11, 2)), np.r_[1, 2, 3, rng.integers(1, 4, 8)]
    nu = share * largest_nu(y)
    ranker, C = soft_ranking(kernel(X), y, nu), 1 / (nu * 11)
    values, vectors = np.linalg.eigh(kernel(X))
    best = solve_primal(vectors * values.clip(0) ** 0.5, y, C)[1]
    assert ranker.margin - C * ranker.slacks.sum() == pytest.approx(best, abs=1e-4)


def test_ranks_that_no_direction_separates_give_zero_weights():
    assert not soft_ranking(Linear()([0, 1, 2]), [1, 2, 1], 0.3).coefficients.any()


@pytest.mark.parametrize("ranks", [[0, 1, 2], [1, 1, 1], [1, 3, 3], [1, 2], [1, 1.5, 2]])
def test_ranks_must_run_from_one_without_gaps(ranks):
    with pytest.raises(ValueError, match="rank from 1 to R"):
        soft_ranking(np.eye(3), ranks, 0.1)


@pytest.mark.parametrize("nu", [0, 0.7, np.nan])
def test_nu_outside_its_range_is_refused(nu):
    with pytest.raises(ValueError, match="at most 0.6667"):
        soft_ranking(np.eye(3), [1, 2, 2], nu)


def test_a_matrix_that_is_not_a_kernel_is_reported():
    with pytest.raises(ValueError, match="valid kernel"):
        soft_ranking([[1, 3], [3, 1]], [1, 2], 0.5)


def test_the_error_bound_by_hand():
    # (4 + 2 * 10) / (100 * 0.5) + 3 * sqrt(2 / 200)
    assert error_bound(4, 0.5, 100, 100, 2 / np.e**2) == pytest.approx(0.78)


def test_the_first_perceptron_updates_by_hand():
    first, second, *_ = perceptron_ranking(Linear()(SIX), RANKS)
    assert (first.point, first.loss, first.thresholds.tolist()) == (0, 2, [1, 1])
    assert (second.point, second.loss, second.thresholds.tolist()) == (2, 1, [0, 1])
    assert (second.beta @ SIX).tolist() == [1, 3]


def test_the_perceptron_ends_with_every_rank_right_and_within_its_bound():
    K, w = Linear()(SIX), np.array([0.8, 0.6])
    updates = perceptron_ranking(K, RANKS, passes=1000)
    assert predict_ranks(K @ updates[-1].beta, updates[-1].thresholds).tolist() == RANKS.tolist()
    margin = joint_margin(w, SIX @ w, np.array([2.1, 5.5]), RANKS)
    assert margin == pytest.approx(0.5 / 35.66**0.5)
    assert sum(update.loss for update in updates) <= mistake_bound(3, 41, margin)


def test_the_perceptron_stops_after_its_passes_when_no_ranker_exists():
    assert 8 <= perceptron_ranking(Linear()([1, 1]), [1, 2], passes=5)[-1].visit < 10
