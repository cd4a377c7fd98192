"""The data that an identity is checked on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from kkm_teach.arrays import Labels, Matrix, as_points
from kkm_teach.derivation.partitions import renumber
from kkm_teach.kernels import Gaussian, Kernel, Linear, NoFeatureMap, Polynomial

MAX_POINTS = 2000
LISTABLE_POINTS = 8
LISTABLE_CLUSTERS = 4


class ConditionNotMet(ValueError):
    """The identity makes no claim about this data."""


@dataclass(frozen=True)
class Sample:
    """Points, a kernel and a partition with no empty cluster."""

    X: Matrix
    kernel: Kernel
    labels: Labels
    seed: int = 0

    @property
    def n(self) -> int:
        return len(self.X)

    @property
    def N(self) -> int:
        return int(self.labels.max()) + 1

    @cached_property
    def K(self) -> Matrix:
        """The kernel matrix, which never touches a feature vector."""
        return self.kernel(self.X)

    @property
    def F(self) -> Matrix:
        """Explicit feature vectors, one in each row."""
        return self._features[0]

    @cached_property
    def _features(self) -> tuple[Matrix, bool]:
        """F, and whether it came from the feature map (True) or from factorising K."""
        if isinstance(self.kernel, Linear):
            return self.X, True
        try:
            F = self.kernel.features(self.X)
        except NoFeatureMap:
            values, vectors = np.linalg.eigh(self.K.astype(float))
            if values[0] < -1e-10 * abs(values).max():
                raise ConditionNotMet(
                    f"{self.kernel} is not a valid kernel on these points: K has the eigenvalue "
                    f"{values[0]:.3g}, so there are no feature vectors to check against."
                ) from None
            return vectors * np.sqrt(values.clip(0)), False
        # Long vectors are turned into the n axes that they span; no length or angle changes.
        return (np.transpose(np.linalg.qr(F.T, mode="r")) if F.shape[1] > self.n else F), True

    def rng(self) -> np.random.Generator:
        """A fresh generator that gives the same numbers on every call."""
        return np.random.default_rng(self.seed)

    def members(self) -> list[Matrix]:
        """The explicit feature vectors of each cluster."""
        return [self.F[self.labels == k] for k in range(self.N)]

    def in_floats(self) -> "Sample":
        return replace(self, X=self.X.astype(float))

    def listable(self) -> "Sample":
        """A part of the sample that is small enough to list all its partitions."""
        if self.n <= LISTABLE_POINTS:
            return self
        clusters = [np.flatnonzero(self.labels == k) for k in range(self.N)][:LISTABLE_CLUSTERS]
        in_turn = [rows[i] for i in range(LISTABLE_POINTS) for rows in clusters if i < len(rows)]
        kept = np.sort(in_turn[:LISTABLE_POINTS])
        return replace(self, X=self.X[kept], labels=renumber(self.labels[kept]))

    def describe(self) -> str:
        words = f"{self.n} points, {self.N} clusters, {self.kernel}"
        if "_features" in self.__dict__ and not self._features[1]:
            words += "; feature vectors from a factorisation of K, as the map is too long"
        return words


def make_sample(
    X: ArrayLike | None = None,
    kernel: Kernel | None = None,
    labels: ArrayLike | None = None,
    seed: int = 0,
) -> Sample:
    """A sample from whichever parts are given. The rest is drawn at random from `seed`."""
    rng = np.random.default_rng(seed)
    if kernel is None:
        kernel = (Linear(), Polynomial(2), Gaussian(1.5))[seed % 3 if X is None else 0]
    if not isinstance(kernel, Kernel):
        raise TypeError("The kernel must come from kkm_teach.kernels, for example Gaussian(1.0).")
    points = rng.normal(size=(LISTABLE_POINTS, 2)).round(2) if X is None else as_points(X)
    n = len(points)
    if not 2 <= n <= MAX_POINTS:
        raise ValueError(f"A check takes 2 to {MAX_POINTS:,} points, not {n:,}.")
    if labels is None:
        labels = rng.permutation(np.arange(n) % min(3 - seed % 2, n))
    if np.shape(labels) != (n,):
        raise ValueError(f"Expected one label for each of {n} points, not {np.shape(labels)}.")
    return Sample(points, kernel, np.unique(labels, return_inverse=True)[1], seed)
