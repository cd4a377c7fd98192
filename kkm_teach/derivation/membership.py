"""A partition as a matrix: A says who belongs where, and D divides by the sizes."""

from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from kkm_teach.arrays import Matrix


def membership(labels: ArrayLike, n_clusters: int | None = None) -> Matrix:
    """A, with A_ik = 1 if point i is in cluster k and 0 otherwise."""
    f = np.asarray(labels)
    clusters = np.unique(f) if n_clusters is None else np.arange(n_clusters)
    return (f[:, None] == clusters).astype(int)


def inverse_sizes(A: Matrix, exact: bool = False) -> Matrix:
    """D = diag(1 / n_k), in fractions if `exact`."""
    one = Fraction(1) if exact else 1.0
    return np.diag([one / int(size) for size in A.sum(axis=0)])


def normalised_membership(labels: ArrayLike) -> Matrix:
    """Y = A D^(1/2), whose columns are orthonormal."""
    A = membership(labels)
    return A / np.sqrt(A.sum(axis=0))


def centroids(F: Matrix, labels: ArrayLike) -> Matrix:
    """The centroid of each cluster as a row, from explicit feature vectors."""
    # D A' F, the transpose of F' A D
    A = membership(labels)
    return (A.T @ F) / A.sum(axis=0)[:, None]
