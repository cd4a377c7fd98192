"""Plain k-means, in coordinates: the nearest centre, the walls between cells, and the mean.

X holds one point in each row, and `centres` one centre in each row.
"""

import numpy as np

from kkm_teach.arrays import Labels, Matrix, Scalar, Vector
from kkm_teach.derivation.membership import centroids
from kkm_teach.kernels import squared_distances


def nearest_centre(X: Matrix, centres: Matrix) -> Labels:
    """The cell that each point lies in. A point on a wall goes to the lower number."""
    return squared_distances(X, centres).argmin(axis=1)


def cost(X: Matrix, centres: Matrix, labels: Labels | None = None) -> Scalar:
    """The sum of squared distances to each point's centre: by default, its nearest."""
    # sum_i |x_i - c_f(i)|^2
    f = nearest_centre(X, centres) if labels is None else labels
    return ((X - centres[f]) ** 2).sum()


def bisector(a: Vector, b: Vector) -> tuple[Vector, Vector]:
    """The wall between two centres: a point on it, and a vector at right angles to it."""
    return (a + b) / 2, b - a


def side_of_wall(V: Matrix, a: Vector, b: Vector) -> Vector:
    """|v - a|^2 - |v - b|^2 for each row v: negative on a's side and positive on b's."""
    midpoint, normal = bisector(a, b)
    return 2 * (V - midpoint) @ normal


def cost_through_mean(X: Matrix, c: Vector) -> Scalar:
    """The cost of a single centre c, from its distance to the mean."""
    # sum_i |x_i - c|^2 = T + n |mu - c|^2
    mu = X.sum(axis=0) / len(X)
    return ((X - mu) ** 2).sum() + len(X) * ((mu - c) ** 2).sum()


def kmeans_step(X: Matrix, centres: Matrix) -> Matrix:
    """Give each point to its nearest centre, then move each centre to the mean of its points."""
    labels = nearest_centre(X, centres)
    means = centroids(X, labels)
    moved = centres.astype(means.dtype)
    moved[np.unique(labels)] = means  # a centre with no points stays where it is
    return moved


def kmeans(X: Matrix, centres: Matrix) -> list[Matrix]:
    """The centres at the start and after each step, for as long as the cost falls."""
    path = [centres]
    while cost(X, moved := kmeans_step(X, path[-1])) < cost(X, path[-1]):
        path.append(moved)
    return path
