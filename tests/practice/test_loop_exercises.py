"""The exercises with many right answers, tried as different learners would write them."""

import numpy as np
import pytest

from kkm_teach import dual_kmeans
from kkm_teach.derivation.lloyd import refill
from kkm_teach.practice import exercise


def learners_loop(cross=2, norm=1, power=2, passes=10**9):
    def loop(K, labels):
        N, labels = len(set(labels)), list(labels)
        for _ in range(passes):
            d = np.empty((len(K), N))
            for k in range(N):
                inside = np.array(labels) == k
                size, block = inside.sum(), K[inside][:, inside]
                d[:, k] = np.diag(K) - cross * K[:, inside].sum(axis=1) / size
                d[:, k] += norm * block.sum() / size**power
            if list(d.argmin(axis=1)) == labels:
                break
            labels = list(d.argmin(axis=1))
        return labels

    return loop


@pytest.mark.parametrize(
    "loop", [learners_loop(), learners_loop(passes=10), lambda K, f: 9 - dual_kmeans(K, f).labels]
)
def test_any_correct_loop_passes(loop):
    for seed in range(10):
        feedback = exercise("kernel-kmeans").judge(loop, seed)
        assert feedback.passed, feedback.message


@pytest.mark.parametrize(
    ("slip", "name"),
    [
        ({"passes": 1}, "one pass only"),
        ({"norm": 0}, "norm is left out"),
        ({"power": 1}, "n_k in place of n_k squared"),
        ({"cross": 1}, "factor 2"),
    ],
)
def test_a_slip_is_named_in_a_loop_with_no_guard_against_cycles_or_empty_clusters(slip, name):
    feedback = exercise("kernel-kmeans").check(learners_loop(**slip))
    assert not feedback.passed and name in feedback.message


@pytest.mark.parametrize("seed", range(10))
def test_a_refill_may_take_any_points_that_can_be_spared(seed):
    rng = np.random.default_rng(seed)

    def assign(d):
        return refill(d.argmin(axis=1), rng.uniform(size=len(d)), d.shape[1])

    assert exercise("refill-empty").judge(assign, seed).passed


def test_using_every_cluster_is_not_enough():
    assert not exercise("refill-empty").check(lambda d: np.arange(len(d)) % d.shape[1]).passed
