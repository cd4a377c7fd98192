"""Ranking: one score, cut into ranks 1 to R by thresholds, and what it costs to miss the margin."""

import numpy as np
from numpy.typing import ArrayLike

from kkm_teach.arrays import Labels, Matrix, Scalar, Vector


def as_ranks(ranks: ArrayLike, n: int) -> Labels:
    """One rank for each of n points, using each of 1, ..., R at least once."""
    y = np.asarray(ranks)
    used = np.unique(y)
    if y.shape != (n,) or len(used) < 2 or not np.array_equal(used, 1 + np.arange(len(used))):
        raise ValueError(f"Give each of the {n} points a rank from 1 to R >= 2, and use them all.")
    return y.astype(np.intp)


def predict_ranks(scores: Vector, thresholds: Vector) -> Labels:
    """The rank of each score."""
    # 1 + #{r : s(x) >= b_r}
    return 1 + (scores[:, None] >= thresholds).sum(axis=1)


def sides(ranks: ArrayLike, R: int) -> Matrix:
    """t, with t_ir = +1 if point i belongs above threshold r and -1 if it belongs below."""
    return np.where(np.asarray(ranks)[..., None] > np.arange(1, R), 1, -1)


def clearances(scores: Vector, thresholds: Vector, ranks: ArrayLike) -> Matrix:
    """How far each point is on the correct side of each threshold. Negative is a failed test."""
    # t_ir (s(x_i) - b_r)
    return sides(ranks, len(thresholds) + 1) * (scores[:, None] - thresholds)


def adjacent_tests(ranks: Labels) -> tuple[Matrix, Matrix]:
    """A row for each test of a point against a threshold next to its own rank.

    The row holds t_ir at the point in the first matrix, and at the threshold in the second, so
    the clearances of these tests are ``at_point @ scores - at_threshold @ thresholds``.
    """
    R = ranks.max()
    i, r = np.nonzero(np.isin(ranks[:, None] - np.arange(1, R), (0, 1)))
    t = sides(ranks, R)[i, r][:, None]
    return t * (i[:, None] == np.arange(len(ranks))), t * (r[:, None] == np.arange(R - 1))


def slacks(scores: Vector, thresholds: Vector, margin: Scalar, ranks: Labels) -> Vector:
    """How far each adjacent test falls short of the margin."""
    # xi_ir = max(0, rho - t_ir (s(x_i) - b_r))
    at_point, at_threshold = adjacent_tests(ranks)
    return np.maximum(0, margin - (at_point @ scores - at_threshold @ thresholds))


def largest_nu(ranks: Labels) -> float:
    """The largest nu for which soft ranking has a solution."""
    # nu n <= 2 sum_r min(n_r, n_(r+1))
    sizes = np.bincount(ranks)[1:]
    return float(2 * np.minimum(sizes[:-1], sizes[1:]).sum() / len(ranks))


def error_bound(slack: Scalar, margin: float, trace: Scalar, n: int, delta: float) -> Scalar:
    """A bound on the error rate on new points, for a margin and thresholds fixed beforehand."""
    # (sum xi + 2 sqrt(tr K)) / (n rho) + 3 sqrt(ln(2 / delta) / (2n))
    return (slack + 2 * np.sqrt(trace)) / (n * margin) + 3 * np.sqrt(np.log(2 / delta) / (2 * n))
