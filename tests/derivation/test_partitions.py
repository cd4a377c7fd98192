from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sympy.utilities.iterables import multiset_partitions

from kkm_teach.arrays import exact
from kkm_teach.derivation.example import BEST, POINTS
from kkm_teach.derivation.partitions import (
    all_objectives,
    all_partitions,
    best_partition,
    count_partitions,
    renumber,
    same_partition,
)
from kkm_teach.derivation.scatter import within_pairs, within_scatter
from kkm_teach.kernels import Gaussian, Linear


def test_stirling_numbers():
    assert [count_partitions(6, N) for N in range(1, 8)] == [1, 31, 90, 65, 15, 1, 0]
    assert count_partitions(100, 2) == 2**99 - 1


@pytest.mark.parametrize(("n", "N"), [(1, 1), (4, 1), (4, 4), (6, 2), (7, 3)])
def test_lists_the_same_partitions_as_sympy(n, N):
    ours = [[np.flatnonzero(row == k).tolist() for k in range(N)] for row in all_partitions(n, N)]
    assert sorted(ours) == sorted(multiset_partitions(list(range(n)), N))


@pytest.mark.parametrize(("n", "N", "cause"), [(2, 3, "split"), (2, 0, "split"), (40, 2, "many")])
def test_impossible_listings_are_refused(n, N, cause):
    with pytest.raises(ValueError, match=cause):
        all_partitions(n, N)


def test_all_objectives_agree_with_one_at_a_time():
    K, partitions = Gaussian(2)(POINTS), all_partitions(6, 3)
    assert_allclose(all_objectives(K, partitions), [within_scatter(K, row) for row in partitions])


def test_objectives_stay_exact():
    objectives = all_objectives(Linear()(exact([0, 1, 3])), all_partitions(3, 2))
    assert objectives.tolist() == [Fraction(1, 2), Fraction(9, 2), 2]
    assert all(isinstance(value, Fraction) for value in objectives)


def test_the_best_partition_depends_on_the_objective():
    assert best_partition(Linear()(POINTS), 2).tolist() == BEST.tolist()
    K = Linear()([0, 1, 2, 4])
    assert best_partition(K, 2).tolist() == [0, 0, 0, 1]
    assert best_partition(K, 2, within_pairs).tolist() == [0, 0, 1, 1]


def test_partitions_are_compared_up_to_renumbering():
    assert renumber([7, 2, 7, 5]).tolist() == [0, 1, 0, 2]
    assert same_partition([1, 1, 0], ["x", "x", "y"])
    assert not same_partition([0, 0, 1], [0, 1, 1])
    assert not same_partition([0, 0, 1], [0, 0, 1, 1])
