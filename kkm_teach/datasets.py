"""Small point sets in the plane for lessons and labs. Each returns (X, true labels)."""

import numpy as np
from numpy.typing import ArrayLike

from kkm_teach.arrays import Labels, Matrix


def rings(n: int = 120, noise: float = 0.05, seed: int = 0) -> tuple[Matrix, Labels]:
    """A ring of radius 0.3 inside a ring of radius 1."""
    labels = np.arange(n) * 2 // n
    angle = np.linspace(0, 4 * np.pi, n, endpoint=False)
    X = np.where(labels == 0, 0.3, 1.0)[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return X + np.random.default_rng(seed).normal(0, noise, X.shape), labels


def moons(n: int = 120, noise: float = 0.06, seed: int = 0) -> tuple[Matrix, Labels]:
    """Two interlocking half circles of radius 1, centred on the origin."""
    labels = np.arange(n) * 2 // n
    angle = np.linspace(0, 2 * np.pi, n, endpoint=False)
    X = np.column_stack([np.cos(angle), np.sin(angle)]) + np.outer(2 * labels - 1, [0.5, 0.25])
    return X + np.random.default_rng(seed).normal(0, noise, X.shape), labels


def blobs(
    n: int = 120,
    centres: ArrayLike = ((-1, -0.6), (1, -0.6), (0, 1)),
    noise: float = 0.3,
    seed: int = 0,
) -> tuple[Matrix, Labels]:
    """Round clouds of equal size about the given centres, in as many dimensions as they have."""
    means = np.asarray(centres, dtype=float)
    labels = np.arange(n) * len(means) // n
    return np.random.default_rng(seed).normal(means[labels], noise), labels
