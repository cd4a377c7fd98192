"""A graph in many pieces has many cuts of weight 0. Faint links let distance choose among them."""

import numpy as np
from scipy.sparse import csr_array, issparse
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import euclidean_distances

from kkm_teach.arrays import Labels
from kkm_teach.clustering.graph_edges import Graph
from kkm_teach.clustering.space import Rows

MEASURED_POINTS = 1000
FAINTEST = 1e-4


def link_pieces(graph: Graph, points: Rows, pieces: Labels) -> Graph:
    """Span the pieces with links weaker than any edge, and weakest over the widest gaps."""
    gaps, tails, heads = map(np.array, zip(*_shortest_tree(points, pieces), strict=True))
    typical = max(np.median(gaps), np.sqrt(np.finfo(float).tiny))
    strengths = graph.edges.data.min() * (1 / (1 + (gaps / typical) ** 2)).clip(FAINTEST)
    ends = np.array([tails, heads], graph.edges.indices.dtype)
    links = csr_array((strengths, tuple(ends)), graph.edges.shape)
    return Graph(graph.edges + (links + links.T), graph.loops)


def _shortest_tree(points: Rows, pieces: Labels) -> list[tuple[float, int, int]]:
    """Each link's length and ends, by Prim's algorithm on an even sample of every piece."""
    by_piece = np.argsort(pieces, kind="stable")
    firsts = np.searchsorted(pieces[by_piece], np.arange(pieces.max() + 1))
    outside = np.union1d(by_piece[firsts], by_piece[:: -(-len(pieces) // MEASURED_POINTS)])
    between = euclidean_distances if issparse(points) else cdist
    gap, via = np.full(len(pieces), np.inf), np.zeros(len(pieces), np.intp)
    newest, tree = outside[0], []
    for _ in firsts[1:]:
        arrived = pieces[outside] == pieces[newest]
        inside, outside = outside[arrived], outside[~arrived]
        distances = between(points[inside], points[outside])
        nearer = distances.min(axis=0) < gap[outside]
        gap[outside[nearer]] = distances.min(axis=0)[nearer]
        via[outside[nearer]] = inside[distances.argmin(axis=0)[nearer]]
        newest = outside[gap[outside].argmin()]
        tree.append((gap[newest], via[newest], newest))
    return tree
