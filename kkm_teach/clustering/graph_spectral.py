"""The relaxed normalised cut of a small, connected graph, and the partitions that it suggests."""

import numpy as np
from scipy.linalg import qr
from scipy.sparse import diags_array
from scipy.sparse.linalg import splu

from kkm_teach.arrays import Labels, Matrix, Vector
from kkm_teach.clustering.graph_edges import Graph, row_of_each_entry
from kkm_teach.derivation.spectral import round_to_labels

# Makes L invertible, and is below the eigenvalues that have to be told apart.
NUDGE = 1e-11
INVERSE_STEPS = 6
K_MEANS_PASSES = 30


def least_eigenpairs(graph: Graph, count: int) -> tuple[Vector, Matrix]:
    """Of G^(-1/2) L G^(-1/2), by inverse iteration on a block, which misses no repeated value."""
    root = np.sqrt(graph.degrees)[:, None]
    L = diags_array(graph.edges.sum(axis=1)) - graph.edges
    factors = splu(
        (L + diags_array(NUDGE * graph.degrees)).tocsc(),
        permc_spec="MMD_AT_PLUS_A",
        diag_pivot_thresh=0,
        options={"SymmetricMode": True},
    )
    V = np.random.default_rng(0).normal(size=(len(graph), min(2 * count + 4, len(graph))))
    for _ in range(INVERSE_STEPS):
        V = qr(root * factors.solve(root * V), mode="economic", check_finite=False)[0]
    values, turn = np.linalg.eigh((V / root).T @ (L @ (V / root)))
    return values[:count].clip(0), V @ turn[:, :count]


def roundings(graph: Graph, V: Matrix) -> list[Labels]:
    """The distinct partitions that two ways of rounding the eigenvectors give."""
    first, layout = round_to_labels(V), V / np.sqrt(graph.degrees)[:, None]
    if V.shape[1] == 2:
        second = _best_threshold(graph, layout[:, np.ptp(layout, axis=0).argmax()])
    else:
        second = _k_means(layout, graph.degrees, first)
    return [first] if np.array_equal(first, second) else [first, second]


def _k_means(points: Matrix, w: Vector, labels: Labels) -> Labels:
    N = points.shape[1]
    for _ in range(K_MEANS_PASSES):
        A = np.eye(N)[labels] * w[:, None]
        centres = A.T @ points / A.sum(axis=0)[:, None]
        nearest = ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)
        if np.array_equal(nearest, labels) or len(np.unique(nearest)) < N:
            break
        labels = nearest
    return labels


def _best_threshold(graph: Graph, v: Vector) -> Labels:
    """The least normalised cut among those that part the low entries of v from the high ones."""
    order = v.argsort(kind="stable")
    place, edges, w = order.argsort(), graph.edges, graph.degrees[order]
    tails, heads = place[row_of_each_entry(edges)], place[edges.indices]
    # As the threshold passes a point, its edges upwards join the cut and those downwards leave it.
    cuts = np.bincount(tails, edges.data * np.sign(heads - tails), len(graph)).cumsum()[:-1]
    below, above = w.cumsum()[:-1], w[:0:-1].cumsum()[::-1]
    return (place > (cuts / below + cuts / above).argmin()).astype(np.intp)
