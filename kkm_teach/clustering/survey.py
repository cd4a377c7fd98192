"""One pass over all the rows with a fitted model: their labels, and how much each one matters."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from kkm_teach.arrays import Labels, Vector
from kkm_teach.clustering.chunks import Block, Source
from kkm_teach.clustering.crew import Crew
from kkm_teach.clustering.labelling import Labeller, nearest_members
from kkm_teach.clustering.pilot import importance


@dataclass(frozen=True)
class Part:
    """A block's labels and squared distances; each cluster's weight in it, and nearest row."""

    span: slice
    labels: Vector
    own: Vector
    cost: float
    sizes: Vector
    members: Labels
    least: Vector


def _look_at(labeller: Labeller, N: int, block: Block) -> Part:
    (labels, own), weights = labeller.assign(block), block.weights
    eligible = own if weights is None else np.where(weights > 0, own, np.inf)
    members, least = nearest_members(labels, eligible, N)
    span, sizes = slice(block.first, block.first + len(own)), np.bincount(labels, weights, N)
    return Part(span, labels, own, block.total(own), sizes, members + block.first, least)


class Survey:
    def __init__(self, labeller: Labeller, N: int, source: Source, crew: Crew) -> None:
        crew.announce("labelling")
        self.weights = source.weights
        self.parts = source.map(partial(_look_at, labeller, N), crew, labeller.row_cost)
        self.cost = sum(part.cost for part in self.parts)

    def labels(self) -> Vector:
        return np.concatenate([part.labels for part in self.parts])

    def medoids(self) -> Labels:
        """Each cluster's nearest row. An empty cluster borrows another's."""
        least = np.array([part.least for part in self.parts])
        members = np.array([part.members for part in self.parts])
        members, found = members[least.argmin(axis=0), np.arange(least.shape[1])], least.min(axis=0)
        return np.where(np.isfinite(found), members, members[np.isfinite(found)][0])

    def importances(self, noise: float) -> Iterator[tuple[slice, Vector]]:
        """The rows' importance, a block at a time. A distance below `noise` is rounding error."""
        sizes = np.sum([part.sizes for part in self.parts], axis=0)
        for part in self.parts:
            own = part.own * (part.own > noise)
            unit = importance(part.labels, own, abs(self.cost), sizes)
            yield part.span, unit if self.weights is None else unit * self.weights[part.span]
