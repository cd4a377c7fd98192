"""Single-point moves (Hartigan's method): the exact change in W, with the centroids moving too."""

import numpy as np

from kkm_teach.arrays import Labels, Matrix, Scalar, Vector
from kkm_teach.derivation.centroids import centroid_distances
from kkm_teach.derivation.lloyd import own_distances, rounding


def move_changes(d: Matrix, labels: Labels, sizes: Vector, weight: Scalar = 1) -> Matrix:
    """The change in W if point i alone moves to cluster k; 0 for staying, or if i is alone.

    For weighted points, `sizes` holds each cluster's weight and `weight` a column of the points'.
    """
    # n_b/(n_b + 1) d_ib - n_a/(n_a - 1) d_ia, for a move from a to b
    own = sizes[labels][:, None]
    can_leave = own > weight
    joining = d * sizes / (sizes + weight)
    leaving = own_distances(d, labels)[:, None] * own / np.where(can_leave, own - weight, 1)
    elsewhere = labels[:, None] != np.arange(len(sizes))
    return np.where(can_leave & elsewhere, weight * (joining - leaving), 0)


def hartigan(K: Matrix, labels: Labels) -> list[Labels]:
    """Make the best single move until none lowers W. Returns each partition on the way."""
    path = [np.asarray(labels)]
    while True:
        changes = move_changes(centroid_distances(K, path[-1]), path[-1], np.bincount(path[-1]))
        point, cluster = np.unravel_index(changes.argmin(), changes.shape)
        if not changes[point, cluster] < -4 * rounding(K.diagonal()):
            return path
        path.append(path[-1].copy())
        path[-1][point] = cluster
