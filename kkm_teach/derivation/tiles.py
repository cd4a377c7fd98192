"""Kernel k-means without K: the cluster sums K A, built a tile at a time and then kept current."""

import numpy as np

from kkm_teach.arrays import Labels, Matrix
from kkm_teach.derivation.centroids import centroid_norms, distances_from_sums
from kkm_teach.derivation.lloyd import own_distances, reassign, refill, rounding
from kkm_teach.derivation.membership import membership
from kkm_teach.kernels import Kernel


def blocks(n: int, edge: int) -> list[slice]:
    """Runs of `edge` consecutive points. The last may be shorter."""
    return [slice(start, min(start + edge, n)) for start in range(0, n, edge)]


def cluster_sums(kernel: Kernel, X: Matrix, A: Matrix, edge: int) -> Matrix:
    """K A, from the tiles on and above the diagonal, one at a time."""
    sums = np.zeros(A.shape, np.result_type(X, float))
    spans = blocks(len(X), edge)
    for p, rows in enumerate(spans):
        for columns in spans[p:]:
            tile = kernel(X[rows], X[columns])
            sums[rows] += tile @ A[columns]
            if columns != rows:  # the mirror image, below the diagonal
                sums[columns] += tile.T @ A[rows]
    return sums


def updated_sums(kernel: Kernel, X: Matrix, sums: Matrix, change: Matrix, edge: int) -> Matrix:
    """K (A + change), from sums = K A and the columns of the points that moved."""
    sums, moved = sums.copy(), np.flatnonzero(change.any(axis=1))
    for rows in blocks(len(X), edge):
        for span in blocks(len(moved), edge):
            sums[rows] += kernel(X[rows], X[moved[span]]) @ change[moved[span]]
    return sums


def tiled_kmeans(kernel: Kernel, X: Matrix, labels: Labels, edge: int = 256) -> list[Labels]:
    """Each partition that Lloyd's loop visits, from labels that leave no cluster empty."""
    # Each piece is copied, because a view would keep its whole tile alive.
    diagonal = np.concatenate([kernel(X[rows]).diagonal().copy() for rows in blocks(len(X), edge)])
    path, A = [labels], membership(labels)
    sums = cluster_sums(kernel, X, A, edge)
    while True:
        d = distances_from_sums(diagonal, sums, A.sum(axis=0), centroid_norms(sums, A))
        labels = reassign(d, labels, rounding(diagonal))
        labels = refill(labels, own_distances(d, labels), A.shape[1])
        if any(np.array_equal(labels, earlier) for earlier in path):
            return path
        path.append(labels)
        change = membership(labels) - A
        sums, A = updated_sums(kernel, X, sums, change, edge), A + change
