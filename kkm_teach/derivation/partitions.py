"""Brute force: list every partition of a small sample, to know the true optimum."""

from collections.abc import Callable
from math import comb, factorial

import numpy as np
from numpy.typing import ArrayLike

from kkm_teach.arrays import Labels, Matrix, Scalar, Vector
from kkm_teach.derivation.scatter import within_scatter

MAX_PARTITIONS = 200_000


def count_partitions(n: int, N: int) -> int:
    """The number of ways to split n points into N non-empty clusters (a Stirling number)."""
    return sum((-1) ** j * comb(N, j) * (N - j) ** n for j in range(N + 1)) // factorial(N)


def all_partitions(n: int, N: int) -> Labels:
    """One row of labels for each partition, with clusters numbered as they first appear."""
    if not 1 <= N <= n:
        raise ValueError(f"{n} points cannot be split into {N} non-empty clusters.")
    if count_partitions(n, N) > MAX_PARTITIONS:
        raise ValueError(f"{n} points have too many partitions to list (over {MAX_PARTITIONS:,}).")
    rows = [[0]]
    for still_to_place in reversed(range(n - 1)):
        # the next point joins a cluster in use, or opens the next one
        rows = [[*row, k] for row in rows for k in range(min(max(row) + 2, N))]
        rows = [row for row in rows if max(row) + 1 + still_to_place >= N]
    return np.array(rows)


def all_objectives(K: Matrix, partitions: Labels) -> Vector:
    """W for each row of `partitions`, all at once."""
    # W = tr(K) - sum_k (1/n_k) a_k' K a_k, where a_k marks the members of cluster k
    marks = [(partitions == k).astype(int) for k in range(partitions.max() + 1)]
    return K.trace() - sum(((a @ K) * a).sum(axis=1) / a.sum(axis=1) for a in marks)


def best_partition(
    K: Matrix, N: int, objective: Callable[[Matrix, Labels], Scalar] = within_scatter
) -> Labels:
    """The partition into N clusters with the least objective."""
    partitions = all_partitions(len(K), N)
    if objective is within_scatter:
        return partitions[all_objectives(K, partitions).argmin()]
    return min(partitions, key=lambda labels: objective(K, labels))


def renumber(labels: ArrayLike) -> Labels:
    """The same partition, with clusters numbered in order of first appearance."""
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return first.argsort().argsort()[inverse]


def same_partition(labels: ArrayLike, other: ArrayLike) -> bool:
    """Whether two labellings group the points alike, whatever they call the groups."""
    return np.array_equal(renumber(labels), renumber(other))
