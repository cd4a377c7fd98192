"""Kernel k-means as the textbook has it: measure, reassign, and repeat until nothing moves."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kkm_teach.arrays import Labels, Matrix, Scalar, Vector, as_kernel_matrix, as_labels
from kkm_teach.derivation.centroids import centroid_distances


@dataclass(frozen=True)
class Step:
    """A partition, and the squared distance from every point to each of its centroids."""

    labels: Labels
    distances: Matrix

    @property
    def objective(self) -> Scalar:
        """W, the sum of squared distances to each point's own centroid."""
        return own_distances(self.distances, self.labels).sum()


@dataclass(frozen=True)
class Result:
    """Where the loop ended, and each partition on the way, beginning with the start."""

    labels: Labels
    objective: Scalar
    steps: list[Step]
    converged: bool


def own_distances(d: Matrix, labels: Labels) -> Vector:
    """Each point's squared distance to the centroid of its own cluster."""
    return d[np.arange(len(d)), labels]


def reassign(d: Matrix, labels: Labels, tolerance: Scalar = 0) -> Labels:
    """Send each point to its nearest centroid. In a tie it stays where it is."""
    nearest = d.argmin(axis=1)
    gain = own_distances(d, labels) - own_distances(d, nearest)
    return np.where(gain > tolerance, nearest, labels)


def refill(labels: Labels, cost: Vector, N: int) -> Labels:
    """Give each empty cluster the costliest point that its own cluster can spare."""
    labels = labels.copy()
    for empty in np.flatnonzero(np.bincount(labels, minlength=N) == 0):
        spare = np.flatnonzero(np.bincount(labels)[labels] > 1)
        labels[spare[cost[spare].argmax()]] = empty
    return labels


def rounding(diagonal: Vector) -> Scalar:
    """The gap between two squared distances that rounding alone could explain."""
    return 0 if diagonal.dtype == object else 32 * np.finfo(float).eps * abs(diagonal).max()


def lloyd(K: Matrix, labels: Labels, N: int, max_passes: int) -> Result:
    """The loop itself, from labels that use all N clusters."""
    steps: list[Step] = []
    seen = set()
    while labels.tobytes() not in seen and len(steps) <= max_passes:
        seen.add(labels.tobytes())
        d = centroid_distances(K, labels)
        steps.append(Step(labels, d))
        labels = reassign(d, labels, rounding(K.diagonal()))
        labels = refill(labels, own_distances(d, labels), N)
    # Meeting any partition again, other than the last one, is a cycle and not convergence.
    last = steps[-1]
    return Result(last.labels, last.objective, steps, np.array_equal(labels, last.labels))


def dual_kmeans(
    K: ArrayLike, labels: ArrayLike, n_clusters: int | None = None, max_passes: int = 1000
) -> Result:
    """Run kernel k-means on the kernel matrix K from the given labels.

    Clusters are numbered from 0, and `n_clusters` defaults to the largest label plus 1. A cluster
    that is empty, at the start or later, is refilled. The loop always ends: if a matrix that is
    not a valid kernel makes it cycle, or `max_passes` runs out, `converged` is False.
    """
    matrix = as_kernel_matrix(K)
    start = as_labels(labels, len(matrix))
    N = int(start.max()) + 1 if n_clusters is None else n_clusters
    if N > len(matrix):
        raise ValueError(f"{len(matrix)} points cannot fill {N} clusters (numbered from 0).")
    if start.max() >= N:
        raise ValueError(f"With {N} clusters the labels run from 0 to {N - 1}, not {start.max()}.")
    in_use = np.unique(start, return_inverse=True)[1]
    start = refill(start, own_distances(centroid_distances(matrix, in_use), in_use), N)
    return lloyd(matrix, start, N, max(max_passes, 0))
