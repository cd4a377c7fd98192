"""Distances in feature space from K alone: between points, and to centroids that we cannot see."""

import numpy as np
from numpy.typing import ArrayLike

from kkm_teach.arrays import Matrix, Scalar, Vector
from kkm_teach.derivation.membership import membership


def pair_distances(K: Matrix) -> Matrix:
    """Delta, the squared distance between every two feature vectors."""
    # |phi_i - phi_j|^2 = K_ii - 2 K_ij + K_jj
    return K.diagonal()[:, None] - 2 * K + K.diagonal()[None, :]


def mean_norm(K: Matrix) -> Scalar:
    """The squared length of the centre of mass."""
    # |mu|^2 = (1/n^2) sum_ij K_ij
    return K.sum() / len(K) ** 2


def spread(K: Matrix) -> Scalar:
    """Mean squared distance from the points to their centre of mass."""
    # (1/n) sum_i |phi_i - mu|^2 = mean of the diagonal - mean of all entries
    return K.trace() / len(K) - mean_norm(K)


def centroid_norms(sums: Matrix, A: Matrix) -> Vector:
    """The squared length of each centroid, from the cluster sums K A."""
    # |mu_k|^2 = (1/n_k^2) sum_{j,l in k} K_jl = (1/n_k^2) sum_{j in k} (K A)_jk
    return (A * sums).sum(axis=0) / A.sum(axis=0) ** 2


def distances_from_sums(diagonal: Vector, sums: Matrix, sizes: Vector, norms: Vector) -> Matrix:
    """Squared distances to the centroids, from each point's own kernel value and cluster sums."""
    # |phi(x) - mu_k|^2 = k(x,x) - (2/n_k) sum_{j in k} k(x,x_j) + |mu_k|^2
    return diagonal[:, None] - 2 * sums / sizes + norms


def weighted_distances(K: Matrix, A: Matrix) -> Matrix:
    """Squared distances to the means in which point i has weight A_ik."""
    sums = K @ A
    return distances_from_sums(K.diagonal(), sums, A.sum(axis=0), centroid_norms(sums, A))


def centroid_distances(K: Matrix, labels: ArrayLike) -> Matrix:
    """d, with d_ik the squared distance from point i to the centroid of cluster k."""
    return weighted_distances(K, membership(labels))


def new_distances(K: Matrix, labels: ArrayLike, K_new: Matrix, own: Vector) -> Matrix:
    """The same for new points: K_new has a row k_x for each, and `own` has each k(x,x)."""
    A = membership(labels)
    return distances_from_sums(own, K_new @ A, A.sum(axis=0), centroid_norms(K @ A, A))


def centroid_separations(K: Matrix, labels: ArrayLike) -> Matrix:
    """The squared distance between every two centroids."""
    # mu_a . mu_b is the mean of the block of K with rows in a and columns in b
    A = membership(labels)
    return pair_distances(A.T @ K @ A / np.outer(A.sum(axis=0), A.sum(axis=0)))
