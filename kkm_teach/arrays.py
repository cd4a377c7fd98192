"""The kinds of array that the course uses, in floating point or in exact fractions."""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Matrix = NDArray[Any]
Vector = NDArray[Any]
Labels = NDArray[np.intp]
Scalar = Any  # a float, a Fraction or a SymPy expression: whatever the matrix holds


def exact(values: ArrayLike) -> Matrix:
    """The same numbers as fractions, so that 0.1 is 1/10 and nothing is ever rounded."""
    return np.vectorize(lambda value: Fraction(str(value)), otypes=[object])(values)


def as_numbers(values: ArrayLike, what: str) -> Matrix:
    """An array of finite floats. Fractions and symbols are left as they are."""
    array = np.asarray(values)
    if array.dtype == object and not any(isinstance(v, float | str | None) for v in array.flat):
        return array
    array = array.astype(float, copy=False)
    if not np.isfinite(array).all():
        where = np.argwhere(~np.isfinite(array))[0]
        place = ", ".join(f"{axis} {i}" for axis, i in zip(("row", "column"), where, strict=False))
        raise ValueError(f"{what} has a missing or infinite value at {place} (counting from 0).")
    return array


def as_points(X: ArrayLike) -> Matrix:
    """One point in each row. A flat list is read as points on a line."""
    points = as_numbers(X, "X")
    if points.ndim not in (1, 2) or points.size == 0:
        raise ValueError(f"X must hold one point in each row, but its shape is {points.shape}.")
    return points.reshape(len(points), -1)


def as_kernel_matrix(K: ArrayLike) -> Matrix:
    """A square, symmetric matrix of finite numbers."""
    matrix = as_numbers(K, "K")
    require_kernel_matrix(matrix)
    return matrix


def require_kernel_matrix(K: Any) -> None:
    """Refuse a dense or sparse matrix that plainly cannot hold inner products."""
    if K.ndim != 2 or K.shape[0] != K.shape[1] or K.shape[0] == 0:
        raise ValueError(f"K must be a square kernel matrix, but its shape is {K.shape}.")
    low, high = K.min(), K.max()
    # K v = K' v for one irregular v tests symmetry without a second n x n array.
    v = 2 + np.sin(np.arange(K.shape[0]))
    if abs(K @ v - v @ K).max() > 1e-6 * max(high, -low) * len(v) ** 0.5:
        raise ValueError("K is not symmetric, so it is not a kernel matrix. Fill both triangles.")
    if high > 0 and low >= 0 and K.diagonal().max() <= 1e-6 * high:
        raise ValueError(
            "K has a zero diagonal and positive entries, so it holds distances, not inner "
            "products. Turn distances D into a kernel first, for example with exp(-gamma * D**2). "
            "If it is a graph's adjacency matrix, add its row sums to the diagonal."
        )


def as_labels(labels: ArrayLike, n: int) -> Labels:
    """One cluster number for each of n points, counting from 0."""
    given = np.asarray(labels)
    if given.shape != (n,):
        raise ValueError(f"Expected one label for each of {n} points, not shape {given.shape}.")
    if given.dtype.kind not in "biuf" or not np.all((given >= 0) & (given == np.floor(given))):
        raise ValueError("Labels must be cluster numbers: 0, 1, 2 and so on.")
    return given.astype(np.intp)
