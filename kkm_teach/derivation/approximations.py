"""Short feature vectors that stand in for a kernel, and what high dimensions do to distances."""

import numpy as np
from numpy.typing import ArrayLike

from kkm_teach.arrays import Matrix, Scalar, Vector


def nystroem_features(K_landmarks: Matrix, K_new: Matrix) -> Matrix:
    """Coordinates of each point's projection on the span of the landmarks.

    K_landmarks is K_JJ, and K_new has a row for each point: its kernel values with the landmarks.
    """
    values, vectors = np.linalg.eigh(K_landmarks)
    kept = values > 1e-11 * values[-1]  # dependent landmarks add no direction
    # K_:J V Lambda^(-1/2)
    return K_new @ (vectors[:, kept] / np.sqrt(values[kept]))


def nystroem_kernel(K: Matrix, landmarks: ArrayLike) -> Matrix:
    """K[:, J] pinv(K[J, J]) K[J, :], the kernel matrix of the projections."""
    J = np.asarray(landmarks)
    F = nystroem_features(K[np.ix_(J, J)], K[:, J])
    return F @ F.T


def draw_frequencies(R: int, m: int, sigma: float, rng: np.random.Generator) -> Matrix:
    """R frequencies, one in each row, for the Gaussian kernel of width sigma."""
    return rng.normal(size=(R, m)) / sigma


def fourier_features(X: Matrix, frequencies: Matrix) -> Matrix:
    """A cosine and a sine for each frequency. Inner products average cos(omega.(x - z))."""
    angles = X @ frequencies.T
    return np.hstack([np.cos(angles), np.sin(angles)]) / np.sqrt(len(frequencies))


def phased_features(X: Matrix, frequencies: Matrix, phases: Vector) -> Matrix:
    """The other recipe: one cosine for each frequency, shifted by a phase from 0 to 2 pi."""
    return np.sqrt(2 / len(frequencies)) * np.cos(X @ frequencies.T + phases)


def fourier_variance(kappa: Scalar, R: int, phased: bool = False) -> Scalar:
    """The variance of the estimate of a kernel value kappa from R frequencies."""
    return ((1 - kappa**2) ** 2 + int(phased)) / (2 * R)


def noise_moments(m: int, sigma: float) -> tuple[float, float, float]:
    """For standard normal x and z: the mean and variance of |x - z|^2, and the mean kernel."""
    return 2 * m, 8 * m, (1 + 2 / sigma**2) ** (-m / 2)
