import numpy as np
import pytest
from scipy.stats import chi2
from sklearn.kernel_approximation import Nystroem, RBFSampler

from kkm_teach.derivation import approximations as short
from kkm_teach.derivation.example import POINTS
from kkm_teach.kernels import Gaussian, Linear

X = np.random.default_rng(0).normal(size=(30, 3))


def test_the_landmark_b_keeps_the_first_coordinate_however_often_it_is_listed():
    points = POINTS.astype(float)
    for landmarks in ([1], [1, 1], [0, 1]):
        assert np.allclose(
            short.nystroem_kernel(Linear()(points), landmarks), Linear()(points[:, 0])
        )


def test_nystroem_agrees_with_scikit_learn():
    theirs = Nystroem(gamma=0.3, n_components=7, random_state=0).fit(X)
    ours = short.nystroem_kernel(Gaussian(gamma=0.3)(X), theirs.component_indices_)
    assert np.allclose(ours, Linear()(theirs.transform(X)))


def test_phased_features_agree_with_scikit_learn():
    theirs = RBFSampler(n_components=9, random_state=0).fit(X)
    ours = short.phased_features(X, theirs.random_weights_.T, theirs.random_offset_)
    assert np.allclose(ours, theirs.transform(X))


def test_fourier_features_have_length_one_and_approach_the_kernel():
    R = 20_000
    F = short.fourier_features(X, short.draw_frequencies(R, 3, 2.0, np.random.default_rng(1)))
    assert np.allclose((F**2).sum(axis=1), 1)
    assert abs(F @ F.T - Gaussian(2.0)(X)).max() < 8 / np.sqrt(2 * R)


def test_fourier_variances_by_hand():
    assert short.fourier_variance(0.5, 2) == 9 / 64
    assert short.fourier_variance(0.5, 2, phased=True) == 25 / 64


@pytest.mark.parametrize("m", [1, 5, 64])
def test_noise_moments_are_those_of_a_chi_squared_variable(m):
    law = chi2(m, scale=2)
    expected = law.mean(), law.var(), law.expect(lambda d: np.exp(-d / 18))
    assert short.noise_moments(m, 3.0) == pytest.approx(expected, rel=1e-6)
