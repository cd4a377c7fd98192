"""Memberships other than 0 and 1: weighted points, soft k-means and fuzzy c-means."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from kkm_teach.arrays import Matrix, Scalar, Vector
from kkm_teach.derivation.centroids import centroid_norms, weighted_distances
from kkm_teach.derivation.membership import membership
from kkm_teach.kernels import centre

TINY = 1e-100  # stands in for 0 where we divide or take a logarithm; its square is still a float


def weighted_membership(labels: ArrayLike, w: Vector) -> Matrix:
    """A, with each point's weight in place of its 1."""
    return membership(labels) * w[:, None]


def weighted_scatter(K: Matrix, A: Matrix) -> Scalar:
    """sum_ik A_ik d_ik, about the means in which point i has weight A_ik."""
    # sum_i w_i K_ii - sum_k s_k |mu_k|^2, with w the row sums of A and s its column sums
    return A.sum(axis=1) @ K.diagonal() - A.sum(axis=0) @ centroid_norms(K @ A, A)


def soft_memberships(d: Matrix, t: float) -> Matrix:
    """U, with each row in proportion to exp(-d_ik / t) and summing to 1."""
    if not t > 0:
        raise ValueError(f"The temperature t must be positive, not {t}.")
    # Taking off the row's minimum changes no ratio, and keeps the largest term at exp(0) = 1.
    odds = np.exp(-(d - d.min(axis=1, keepdims=True)).astype(float) / t)
    return odds / odds.sum(axis=1, keepdims=True)


def fuzzy_memberships(d: Matrix, q: float) -> Matrix:
    """U, with each row in proportion to d_ik^(-1/(q - 1)) and summing to 1."""
    if not q > 1:
        raise ValueError(f"The exponent q must be greater than 1, not {q}.")
    # d^(-1/(q - 1)) = exp(-ln d / (q - 1))
    return soft_memberships(np.log(d.astype(float).clip(TINY)), q - 1)


def soft_objective(K: Matrix, U: Matrix, t: float) -> float:
    """J_t = sum_ik U_ik d_ik + t sum_ik U_ik ln U_ik, with the best centres for U."""
    shares = U.clip(TINY)
    return float(weighted_scatter(K, shares) + t * (shares * np.log(shares)).sum())


def alternate(step: Callable[[Matrix], Matrix], U: Matrix, max_passes: int) -> list[Matrix]:
    """U after each pass, beginning with the start, until no membership moves by over 1e-8."""
    path = [np.asarray(U, dtype=float)]
    for _ in range(max_passes):
        path.append(step(path[-1]))
        if abs(path[-1] - path[-2]).max() <= 1e-8:
            break
    return path


def soft_kmeans(K: Matrix, U: Matrix, t: float, max_passes: int = 1000) -> list[Matrix]:
    """Centres weighted by U, then soft memberships, and again. Returns each U on the way."""

    def step(U: Matrix) -> Matrix:
        return soft_memberships(weighted_distances(K, U.clip(TINY)), t)

    return alternate(step, U, max_passes)


def fuzzy_cmeans(K: Matrix, U: Matrix, q: float, max_passes: int = 1000) -> list[Matrix]:
    """Centres weighted by U^q, then fuzzy memberships, and again. Returns each U on the way."""

    def step(U: Matrix) -> Matrix:
        return fuzzy_memberships(weighted_distances(K, (U**q).clip(TINY)), q)

    return alternate(step, U, max_passes)


def critical_temperature(K: Matrix) -> float:
    """Above this t, soft centres that start close to the centre of mass fall into it."""
    # twice the variance along the direction in which the feature vectors spread most
    return float(2 * np.linalg.eigvalsh(centre(K).astype(float))[-1] / len(K))
