"""How good is a partition? Judged from K alone, or against another partition."""

from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from kkm_teach.arrays import Labels, Matrix, Vector
from kkm_teach.derivation.centroids import pair_distances
from kkm_teach.derivation.membership import membership


def silhouettes(K: Matrix, labels: ArrayLike) -> Vector:
    """For each point, from -1 to 1: how much nearer its own cluster is than the next best."""
    A = membership(labels)
    if A.shape[1] < 2:
        raise ValueError("A silhouette compares clusters, so it needs at least two.")
    totals = np.sqrt(pair_distances(K).astype(float).clip(0)) @ A
    companions = A @ A.sum(axis=0) - 1
    own = totals[A == 1] / companions.clip(1)
    rival = np.where(A == 1, np.inf, totals / A.sum(axis=0)).min(axis=1)
    # (r_i - o_i) / max(r_i, o_i), or 0 for a point that is alone in its cluster
    larger = np.maximum(own, rival)
    return np.divide(rival - own, larger, np.zeros(len(K)), where=(companions > 0) & (larger > 0))


def contingency(labels: ArrayLike, other: ArrayLike) -> Matrix:
    """How many points are in cluster a of one partition and cluster b of the other."""
    return membership(labels).T @ membership(other)


def agreement(labels: Labels, truth: Labels) -> float:
    """The share of rows in the right group, once clusters and groups are paired off at best."""
    from scipy.optimize import linear_sum_assignment

    # the contingency table, without the n x N matrices that would not suit millions of rows
    size = int(max(labels.max(), truth.max())) + 1
    counts = np.bincount(labels * size + truth, minlength=size**2).reshape(size, size)
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / len(labels))


def pairs(sizes: ArrayLike) -> int:
    """The number of pairs of points that share a group, for groups of these sizes."""
    return sum(size * (size - 1) // 2 for size in np.ravel(sizes).tolist())


def adjusted_rand(labels: ArrayLike, other: ArrayLike) -> Fraction:
    """Agreement between two partitions: 1 if they are the same, and 0 on average by chance."""
    counts = contingency(labels, other)
    first, second = pairs(counts.sum(axis=1)), pairs(counts.sum(axis=0))
    both = pairs(counts)
    if first == second == both:
        return Fraction(1)
    by_chance = Fraction(first * second, pairs(counts.sum()))
    return (both - by_chance) / (Fraction(first + second, 2) - by_chance)
