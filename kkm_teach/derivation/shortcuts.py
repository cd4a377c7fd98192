"""The usual ways to make plain k-means cheaper: blocks, sorted seeds, projections and batches."""

from collections.abc import Iterable

import numpy as np

from kkm_teach.arrays import Labels, Matrix, Vector
from kkm_teach.derivation.membership import membership
from kkm_teach.derivation.voronoi import nearest_centre


def random_hash(X: Matrix, bits: int, rng: np.random.Generator) -> Labels:
    """One of 2^bits blocks for each row, wherever the row lies."""
    return rng.integers(2**bits, size=len(X))


def locality_hash(X: Matrix, bits: int, rng: np.random.Generator) -> Labels:
    """Each bit says on which side of a random wall through the mean the row lies."""
    sides = (X - X.mean(axis=0)) @ rng.normal(size=(X.shape[1], bits)) > 0
    return sides @ 2 ** np.arange(bits)


def merged_centres(centres: Matrix, sizes: Vector, groups: Labels) -> Matrix:
    """The mean of all the rows behind each group of centres, from the centres and sizes alone."""
    A = membership(groups) * sizes[:, None]
    return A.T @ centres / A.sum(axis=0)[:, None]


def spaced_rows(key: Vector, N: int) -> Labels:
    """Sort the rows by a key, cut them into N equal runs, and take the middle row of each."""
    middles = (2 * np.arange(N) + 1) * len(key) // (2 * N)
    return np.argsort(key, kind="stable")[middles]


def principal_axes(X: Matrix, r: int) -> Matrix:
    """As columns, the r directions in which the rows vary most."""
    centred = X - X.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :r]
    return np.where(axes[0] < 0, -axes, axes)  # the solver may return either sign


def random_axes(m: int, r: int, rng: np.random.Generator) -> Matrix:
    """As columns, r random directions, scaled so that squared distances are right on average."""
    return rng.normal(size=(m, r)) / np.sqrt(r)


def minibatch_kmeans(batches: Iterable[Matrix], centres: Matrix) -> Matrix:
    """Keep each centre at the mean of all the rows that it has won so far."""
    centres, won = centres.astype(float), np.zeros((len(centres), 1))
    for batch in batches:
        A = membership(nearest_centre(batch, centres), len(centres))
        counts = A.sum(axis=0)[:, None]
        won += counts
        # c_k += (sum of its new rows - their number * c_k) / all the rows that it has won
        centres += (A.T @ batch - counts * centres) / won.clip(1)
    return centres
