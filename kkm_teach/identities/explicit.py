"""Distances and scatters measured on explicit feature vectors: the side that never sees K."""

import numpy as np

from kkm_teach.arrays import Matrix, Scalar
from kkm_teach.kernels import squared_distances


def mean_of(F: Matrix) -> Matrix:
    """The centre of mass, as a matrix with one row."""
    return F.sum(axis=0, keepdims=True) / len(F)


def scatter_of(F: Matrix) -> Scalar:
    """The sum of squared distances from the rows to their mean."""
    return ((F - mean_of(F)) ** 2).sum()


def distances_of(F: Matrix) -> Matrix:
    """The squared distance between every two rows."""
    if F.dtype != np.float64:
        return squared_distances(F, F)
    from scipy.spatial.distance import pdist, squareform

    return squareform(pdist(F, "sqeuclidean"))  # much quicker when there are many features
