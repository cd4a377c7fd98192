"""Kernels, each with its explicit feature map where it has one.

``kernel(X)`` is the n x n kernel matrix of the rows of X, and ``kernel(X, Z)`` has a row for each
point of X and a column for each point of Z. ``kernel.features(X)`` is F, with F F' = K.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import comb, factorial, prod, sqrt

import numpy as np
from numpy.typing import ArrayLike

from kkm_teach.arrays import Matrix, Scalar, as_points

MAX_FEATURES = 50_000


class NoFeatureMap(ValueError):
    """The kernel has no feature map, or none short enough to write down."""


class Kernel:
    """A function of two points that stands for the inner product of their feature vectors."""

    def __call__(self, X: ArrayLike, Z: ArrayLike | None = None) -> Matrix:
        left = as_points(X)
        right = left if Z is None else as_points(Z)
        if left.shape[1] != right.shape[1]:
            raise ValueError(
                f"Points with {left.shape[1]} and {right.shape[1]} coordinates cannot be compared. "
                "Put one point in each row: a single point in the plane is [[x, y]]."
            )
        return self.between(left, right)

    def between(self, X: Matrix, Z: Matrix) -> Matrix:
        """The kernel value of every row of X with every row of Z."""
        raise NotImplementedError

    def features(self, X: ArrayLike) -> Matrix:
        """The feature vector of each point, as a row."""
        raise NoFeatureMap(f"{self} has no explicit feature map.")


@dataclass(frozen=True)
class Linear(Kernel):
    """The ordinary inner product x.z. Each point is its own feature vector."""

    def between(self, X: Matrix, Z: Matrix) -> Matrix:
        return X @ Z.T

    def features(self, X: ArrayLike) -> Matrix:
        return as_points(X)


@dataclass(frozen=True)
class Polynomial(Kernel):
    """(gamma x.z + coef0)^degree. The features are the monomials up to that degree."""

    degree: int = 2
    coef0: Scalar = 1
    gamma: Scalar = 1

    def __post_init__(self) -> None:
        if not isinstance(self.degree, int | np.integer) or self.degree < 1:
            raise ValueError(f"The degree must be a positive integer, not {self.degree!r}.")

    def between(self, X: Matrix, Z: Matrix) -> Matrix:
        return (self.gamma * (X @ Z.T) + self.coef0) ** self.degree

    def features(self, X: ArrayLike) -> Matrix:
        if self.coef0 < 0 or self.gamma < 0:
            raise NoFeatureMap(f"{self} is not a valid kernel: gamma and coef0 must be >= 0.")
        points, p = as_points(X).astype(float), self.degree
        columns = []
        for a in multi_indices(points.shape[1], p):
            # the multinomial theorem: p! / (a_1! ... a_m! (p - |a|)!)
            count = factorial(p) // prod(map(factorial, (*a, p - sum(a))))
            weight = count * self.gamma ** sum(a) * self.coef0 ** (p - sum(a))
            if weight:
                columns.append(sqrt(weight) * (points**a).prod(axis=1))
        return np.column_stack(columns)


class Gaussian(Kernel):
    """exp(-|x - z|^2 / (2 sigma^2)). Give the width sigma, or gamma = 1 / (2 sigma^2)."""

    def __init__(self, sigma: float | None = None, *, gamma: float | None = None) -> None:
        given = [float(value) for value in (sigma, gamma) if value is not None]
        if len(given) != 1 or not 0 < given[0] < np.inf:
            raise ValueError("Give one positive number: either sigma or gamma = 1 / (2 sigma^2).")
        self.sigma = given[0] if gamma is None else 1 / sqrt(2 * given[0])
        self.gamma = 1 / (2 * given[0] ** 2) if gamma is None else given[0]

    def __repr__(self) -> str:
        return f"Gaussian(sigma={self.sigma:.4g})"

    def between(self, X: Matrix, Z: Matrix) -> Matrix:
        return np.exp(-self.gamma * squared_distances(X, Z).astype(float, copy=False))

    def features(self, X: ArrayLike, order: int | None = None) -> Matrix:
        """The infinite feature map, cut off after the monomials of degree `order`.

        By default the series runs until the rest is lost in rounding. It is expanded about the
        mean of X, so take all the points that you want to compare in one call.
        """
        points = as_points(X).astype(float)
        U = (points - points.mean(axis=0)) / self.sigma
        if order is None:
            # the terms left out are the tail of a Poisson distribution with mean |u|^2
            reach = (U**2).sum(axis=1).max()
            order = int(reach + 8 * sqrt(reach) + 10)
        if order > 1000:
            raise NoFeatureMap(f"{self} is too narrow for its series to be summed on this data.")
        powers = np.array(multi_indices(U.shape[1], order))
        F = np.ones((len(U), len(powers)))
        for u, a in zip(U.T, powers.T, strict=True):
            # along one axis, feature j is exp(-u^2 / 2) u^j / sqrt(j!)
            ratios = [np.exp(-(u**2) / 2), *(u / sqrt(j) for j in range(1, order + 1))]
            F *= np.cumprod(ratios, axis=0).T[:, a]
        return F


@dataclass(frozen=True)
class Sigmoid(Kernel):
    """tanh(gamma x.z + coef0). Popular, but not a valid kernel: it has no feature map."""

    gamma: float = 1.0
    coef0: float = 0.0

    def between(self, X: Matrix, Z: Matrix) -> Matrix:
        return np.tanh((self.gamma * (X @ Z.T) + self.coef0).astype(float))


def squared_distances(X: Matrix, Z: Matrix) -> Matrix:
    """|x - z|^2 for every row x of X and z of Z."""
    # Subtracting first keeps the digits that |x|^2 - 2 x.z + |z|^2 loses far from the origin.
    total = np.zeros((len(X), len(Z)), dtype=np.result_type(X, Z))
    for x, z in zip(X.T, Z.T, strict=True):
        total += np.subtract.outer(x, z) ** 2
    return total


def multi_indices(m: int, degree: int) -> list[tuple[int, ...]]:
    """The exponents of all monomials in m variables up to a degree, lowest degree first."""
    if (count := comb(m + degree, degree)) > MAX_FEATURES:
        raise NoFeatureMap(f"This map has {count:,} features; the limit is {MAX_FEATURES:,}.")

    def summing_to(total: int, first: int) -> Iterator[tuple[int, ...]]:
        if total == 0 or first == m - 1:
            yield (0,) * (m - 1 - first) + (total,)
            return
        for axis in range(first, m - 1):
            for power in range(total, 0, -1):
                for rest in summing_to(total - power, axis + 1):
                    yield (0,) * (axis - first) + (power, *rest)
        yield (0,) * (m - 1 - first) + (total,)

    return [a for total in range(degree + 1) for a in summing_to(total, 0)]


def centre(K: Matrix) -> Matrix:
    """The kernel matrix after the origin is moved to the centre of mass."""
    # H K H: take off the row means and the column means, and put the grand mean back
    means = K.sum(axis=0) / len(K)
    return K - means[:, None] - means[None, :] + means.sum() / len(K)


def centre_new(K_new: Matrix, K: Matrix) -> Matrix:
    """The same move for new points. K_new has a row of kernel values k_x for each."""
    # H (k_x - K 1 / n)
    shifted = K_new - K.sum(axis=0) / len(K)
    return shifted - shifted.sum(axis=1, keepdims=True) / len(K)


def normalise(K: Matrix) -> Matrix:
    """The kernel matrix after every feature vector is scaled to length 1."""
    if not (K.diagonal() > 0).all():
        raise ValueError("Normalising needs every K_ii > 0: a zero vector has no direction.")
    # K_ij / sqrt(K_ii K_jj)
    lengths = K.diagonal() ** 0.5
    return K / np.outer(lengths, lengths)
