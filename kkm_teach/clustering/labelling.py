"""Labelling rows with a fitted model, and what a fit needs to know about those labels."""

from dataclasses import dataclass, field

import numpy as np

from kkm_teach.arrays import Labels, Matrix, Vector
from kkm_teach.clustering.chunks import Block
from kkm_teach.clustering.rows import fingerprints
from kkm_teach.clustering.space import Model, Rows, Solution
from kkm_teach.clustering.tiles import require_in_range
from kkm_teach.derivation.lloyd import own_distances

# Distances this close, relatively, are a tie, which rounding must not settle.
TIE = 1e-13


@dataclass(frozen=True)
class Labeller:
    """A model, and the labels of the few training rows that lie on one of its cell walls.

    Distances cannot settle a tie, and `predict` must agree with `labels_` for those rows too.
    """

    model: Model
    row_cost: int
    tied_rows: Vector = field(default_factory=lambda: np.empty(0, np.uint64))
    tied_labels: Vector = field(default_factory=lambda: np.empty(0, int))

    def distances(self, block: Block) -> Matrix:
        d = self.model.distances(block.X)
        require_in_range(d)
        return d

    def assign(self, block: Block) -> tuple[Vector, Vector]:
        """Each row's cluster, and its squared distance from that centroid."""
        d = self.distances(block)
        least, labels = d.min(axis=1), np.zeros(len(d), np.int32)
        # The first column that attains the minimum; argmin across so short an axis is slower.
        reach = least + TIE * abs(least)
        found = d[:, 0] <= reach
        for column in d.T[1:]:
            labels += ~found
            found |= column <= reach
        if len(self.tied_rows):
            keys = fingerprints(block.X)
            places = np.searchsorted(self.tied_rows, keys).clip(max=len(self.tied_rows) - 1)
            known = self.tied_rows[places] == keys
            labels[known] = self.tied_labels[places[known]]
        return labels, least

    def labels(self, block: Block) -> Vector:
        return self.assign(block)[0]

    def cost(self, block: Block) -> float:
        return block.total(self.assign(block)[1])


def labeller_for(
    model: Model, row_cost: int, X: Rows, solution: Solution, margin: float
) -> Labeller:
    """Remember the rows of X that another centroid comes within `margin` of winning."""
    own = own_distances(solution.distances, solution.labels)
    reach = own + margin + 10 * TIE * abs(own)
    tied = np.flatnonzero((solution.distances <= reach[:, None]).sum(axis=1) > 1)
    if not len(tied):
        return Labeller(model, row_cost)
    keys, first = np.unique(fingerprints(X[tied]), return_index=True)
    return Labeller(model, row_cost, keys, solution.labels[tied][first])


def nearest_members(labels: Labels, own: Vector, N: int) -> tuple[Labels, Vector]:
    """For each cluster, its member with the least `own`, and that value (inf if it has none)."""
    least = np.full(N, np.inf, own.dtype)
    np.minimum.at(least, labels, own)
    winners = np.flatnonzero(own == least[labels])[::-1]
    members = np.zeros(N, np.intp)
    members[labels[winners]] = winners
    return members, least


@dataclass(frozen=True)
class Fitted:
    """The outcome of a fit, for all the caller's rows."""

    labeller: Labeller
    labels: Vector
    medoids: Labels
    inertia: float
    solution: Solution
    gamma: float | None
    n_components: int | None = None
