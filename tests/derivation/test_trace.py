import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from kkm_teach.derivation.example import BEST, POINTS
from kkm_teach.derivation.trace import (
    between_scatter_matrix,
    fisher_ratios,
    ideal_kernel,
    total_scatter_matrix,
    whiten,
    whitened_kernel,
    within_scatter_matrix,
)

X = np.random.default_rng(0).normal(size=(20, 3)) @ [[2, 1, 0], [0, 1, 3], [1, 0, 1]] + 5


def test_the_six_points_by_hand():
    assert total_scatter_matrix(POINTS).tolist() == [[28, 11], [11, 14]]
    assert within_scatter_matrix(POINTS, BEST).tolist() == [[4, -1], [-1, 8]]
    assert between_scatter_matrix(POINTS, BEST).tolist() == [[24, 12], [12, 6]]
    assert fisher_ratios(POINTS, BEST) == pytest.approx([240 / 31, 0])


def test_the_ideal_kernel_follows_the_labels():
    assert ideal_kernel([1, 0, 1], [2, 5]).tolist() == [[5, 0, 5], [0, 2, 0], [5, 0, 5]]


def test_whitening_runs_from_centring_to_unit_scatter():
    assert np.allclose(whiten(X, 0), X - X.mean(axis=0))
    assert np.allclose(np.cov(whiten(X).T) * 19, np.eye(3))


def test_the_whitened_kernel_is_the_formula_and_ignores_linear_maps():
    centred = X - X.mean(axis=0)
    assert np.allclose(whitened_kernel(X), centred @ np.linalg.inv(19 * np.cov(X.T)) @ centred.T)
    assert np.allclose(whitened_kernel(X @ [[9, 1, 0], [0, 1, 0], [4, 0, 2]]), whitened_kernel(X))


def test_points_on_a_line_in_the_plane_cannot_be_whitened():
    with pytest.raises(ValueError, match="every direction"):
        whiten(np.array([[0, 0], [1, 2], [2, 4]]))


def test_the_fisher_ratios_match_scikit_learn():
    labels = np.arange(20) % 3
    rho = fisher_ratios(X, labels)
    shares = LinearDiscriminantAnalysis().fit(X, labels).explained_variance_ratio_
    assert rho / rho.sum() == pytest.approx([*shares, 0])
