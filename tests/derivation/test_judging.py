from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from kkm_teach.derivation.example import BEST, POINTS
from kkm_teach.derivation.judging import adjusted_rand, contingency, silhouettes
from kkm_teach.kernels import Polynomial


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from("abc")), min_size=1, max_size=20))
def test_the_index_is_scikit_learns(pairs):
    labels, other = zip(*pairs, strict=True)
    assert float(adjusted_rand(labels, other)) == pytest.approx(adjusted_rand_score(labels, other))


def test_the_index_of_the_six_points_by_hand():
    other = [0, 0, 1, 1, 1, 1]
    assert contingency(BEST, other).tolist() == [[2, 1], [0, 3]]
    assert adjusted_rand(BEST, other) == Fraction(12, 37)


def test_the_index_averages_exactly_zero_over_all_shuffles():
    assert sum(adjusted_rand([0, 0, 1, 1, 1], p) for p in permutations([0, 0, 1, 1, 2])) == 0


@pytest.mark.parametrize("labels", [BEST, [0, 0, 1, 0, 0, 0], [5, 2, 2, 5, 9, 9]])
def test_silhouettes_from_k_are_those_of_the_explicit_features(labels):
    kernel = Polynomial(2)
    expected = silhouette_samples(kernel.features(POINTS), labels)
    assert silhouettes(kernel(POINTS), labels) == pytest.approx(expected)


def test_coincident_points_score_zero_and_one_cluster_is_refused():
    assert silhouettes(np.ones((4, 4)), [0, 0, 1, 1]).tolist() == [0, 0, 0, 0]
    with pytest.raises(ValueError, match="at least two"):
        silhouettes(np.eye(3), [0, 0, 0])
