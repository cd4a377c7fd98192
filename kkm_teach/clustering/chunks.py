"""Passing over all the rows a block at a time, on this machine or on a Dask cluster."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import issparse

from kkm_teach.arrays import Labels, Vector
from kkm_teach.clustering.crew import Crew
from kkm_teach.clustering.rows import require_finite
from kkm_teach.clustering.space import Rows
from kkm_teach.derivation.tiles import blocks

Answer = TypeVar("Answer")
LARGEST_BLOCK = 16_384


@dataclass(frozen=True)
class Block:
    """Consecutive finite rows, the number of the first, and their weights if they have any."""

    X: Rows
    first: int
    weights: Vector | None

    def total(self, values: Vector) -> float:
        """The weighted sum of a value for each row, in double precision."""
        return float(values.sum(dtype=float) if self.weights is None else values @ self.weights)


@dataclass(frozen=True)
class LocalRows:
    """An array, a memory map or a sparse matrix, which is read and never copied whole."""

    X: Rows
    weights: Vector | None = None
    names: Sequence[str] | None = None
    first: int = 0

    def take(self, rows: Labels) -> Rows:
        return self.X[rows]

    def map(self, function: Callable[[Block], Answer], crew: Crew, row_cost: int) -> list[Answer]:
        """The function's answer for each block. `row_cost` counts the kernel values of one row."""

        def visit(span: slice) -> Answer:
            X, first = self.X[span], self.first + span.start
            require_finite(X, first, self.names)
            return function(Block(X, first, None if self.weights is None else self.weights[span]))

        n, m = self.X.shape
        width = 32 + (self.X.nnz // n if issparse(self.X) else m)
        # A block takes a fraction of a second, which bounds both memory and the wait for Ctrl-C.
        rows = min(LARGEST_BLOCK, 2**22 // width, 2**31 // (width * row_cost), -(-n // crew.size))
        return crew.map(visit, blocks(n, max(rows, 256)))


@dataclass(frozen=True)
class DaskRows:
    """A Dask array. Each chunk is worked on where it lives, and only the answers travel."""

    X: Any
    weights: Vector | None = None

    def take(self, rows: Labels) -> Rows:
        """These rows, given in increasing order."""
        import dask

        # Slicing inside each task lets a chunk be freed as soon as its few rows are out.
        parts = [
            dask.delayed(np.take)(chunk, inside - span.start, axis=0)
            for chunk, span in self._chunks()
            if len(inside := rows[(rows >= span.start) & (rows < span.stop)])
        ]
        return np.concatenate(dask.compute(*parts))

    def map(self, function: Callable[[Block], Answer], crew: Crew, row_cost: int) -> list[Answer]:
        import dask

        shared = dask.delayed(function, traverse=False)
        tasks = [
            dask.delayed(_map_chunk)(
                chunk,
                None if self.weights is None else self.weights[span],
                span.start,
                shared,
                row_cost,
            )
            for chunk, span in self._chunks()
        ]
        return [answer for answers in dask.compute(*tasks) for answer in answers]

    def _chunks(self) -> list[tuple[Any, slice]]:
        whole_rows = self.X.rechunk({1: -1})
        edges = np.cumsum([0, *whole_rows.chunks[0]]).tolist()
        chunks = zip(whole_rows.to_delayed().ravel(), edges, edges[1:], strict=False)
        return [(chunk, slice(start, stop)) for chunk, start, stop in chunks if stop > start]


def _map_chunk(
    X: Rows, weights: Vector | None, first: int, function: Callable[[Block], Answer], row_cost: int
) -> list[Answer]:
    return LocalRows(X, weights, None, first).map(function, Crew(), row_cost)


Source = LocalRows | DaskRows


def is_dask(X: Any) -> bool:
    return type(X).__module__.startswith("dask.array")
