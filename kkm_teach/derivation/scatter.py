"""What a partition costs: scatter within and between clusters, by centroids and by pairs."""

import numpy as np
from numpy.typing import ArrayLike

from kkm_teach.arrays import Labels, Matrix, Scalar, Vector
from kkm_teach.derivation.centroids import (
    centroid_distances,
    centroid_norms,
    centroid_separations,
    mean_norm,
    pair_distances,
    spread,
)
from kkm_teach.derivation.membership import membership


def total_scatter(K: Matrix) -> Scalar:
    """T, the sum of squared distances to the centre of mass."""
    return len(K) * spread(K)


def cluster_scatters(K: Matrix, labels: ArrayLike) -> Vector:
    """S_k for each cluster: the total scatter of its own block of K."""
    members = membership(labels).T == 1
    return np.array([total_scatter(K[np.ix_(inside, inside)]) for inside in members])


def within_scatter(K: Matrix, labels: ArrayLike) -> Scalar:
    """W, the k-means objective: the sum of squared distances to each point's own centroid."""
    return cluster_scatters(K, labels).sum()


def between_scatter(K: Matrix, labels: ArrayLike) -> Scalar:
    """B, the scatter that is left if every point is moved onto its centroid."""
    # sum_k n_k |mu_k - mu|^2 = sum_k n_k |mu_k|^2 - n |mu|^2
    A = membership(labels)
    return A.sum(axis=0) @ centroid_norms(K @ A, A) - len(K) * mean_norm(K)


def within_pairs(K: Matrix, labels: ArrayLike) -> Scalar:
    """P, the sum of squared distances over ordered pairs in the same cluster."""
    return pair_distances(K)[np.equal.outer(labels, labels)].sum()


def between_pairs(K: Matrix, labels: ArrayLike) -> Scalar:
    """Q, the sum of squared distances over ordered pairs in different clusters."""
    return pair_distances(K)[np.not_equal.outer(labels, labels)].sum()


def all_within_pairs(K: Matrix, partitions: Labels) -> Vector:
    """P for each row of `partitions`, all at once."""
    # P = sum_k a_k' Delta a_k, where a_k marks the members of cluster k
    marks = np.array([partitions == k for k in range(partitions.max() + 1)]).astype(K.dtype)
    return (marks @ pair_distances(K) * marks).sum(axis=(0, 2))


def cluster_pair_sums(K: Matrix, labels: ArrayLike) -> Matrix:
    """For every two clusters a and b, the sum of squared distances from a's points to b's."""
    # n_b S_a + n_a S_b + n_a n_b |mu_a - mu_b|^2
    n, S = membership(labels).sum(axis=0), cluster_scatters(K, labels)
    return np.outer(S, n) + np.outer(n, S) + np.outer(n, n) * centroid_separations(K, labels)


def pair_costs(K: Matrix, labels: ArrayLike) -> Matrix:
    """For point i and cluster k, the sum of squared distances from i to the members of k."""
    # n_k d_ik + S_k
    sizes = membership(labels).sum(axis=0)
    return sizes * centroid_distances(K, labels) + cluster_scatters(K, labels)
