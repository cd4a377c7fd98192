from fractions import Fraction

import numpy as np
from numpy.testing import assert_allclose

from kkm_teach.derivation.example import BEST, POINTS
from kkm_teach.derivation.membership import (
    centroids,
    inverse_sizes,
    membership,
    normalised_membership,
)


def test_each_row_marks_its_points_cluster():
    assert membership([1, 0, 1]).tolist() == [[0, 1], [1, 0], [0, 1]]


def test_an_unused_number_gets_a_column_only_if_the_count_is_given():
    assert membership([0, 2]).tolist() == [[1, 0], [0, 1]]
    assert membership([0, 2], 3).tolist() == [[1, 0, 0], [0, 0, 1]]


def test_inverse_sizes_in_floats_and_in_fractions():
    A = membership([0, 1, 0, 1, 1])
    assert_allclose(inverse_sizes(A), [[1 / 2, 0], [0, 1 / 3]])
    assert inverse_sizes(A, exact=True).tolist() == [[Fraction(1, 2), 0], [0, Fraction(1, 3)]]


def test_normalised_columns_have_length_one():
    assert normalised_membership([0, 1, 0, 0, 0]).T.tolist() == [
        [0.5, 0, 0.5, 0.5, 0.5],
        [0, 1, 0, 0, 0],
    ]


def test_centroids_of_the_running_example_stay_exact():
    assert centroids(POINTS, BEST).tolist() == [[1, 1], [5, 3]]
    assert centroids(POINTS, np.array([0, 0, 1, 0, 0, 0]))[0, 0] == Fraction(17, 5)
