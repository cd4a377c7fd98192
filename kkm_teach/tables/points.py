"""The rows of a table as points: the chosen columns, as numbers, on a common scale."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from kkm_teach.arrays import Labels, Matrix, Vector
from kkm_teach.tables.columns import choose_columns, listing
from kkm_teach.tables.measurement import Measurement, missing_codes
from kkm_teach.tables.table import Batch, Table

MOST_ROWS = 100_000
MOST_CELLS = 10_000_000


@dataclass(frozen=True)
class Points:
    """`X` has the measurements of the table's `rows`, those in the sample that have them all.

    The sample is the whole table unless `sampled`. `carried` says why each other column is left
    out. `gaps` counts each measurement's missing values in the sample.
    """

    table: Table
    measurements: list[Measurement]
    carried: dict[int, str]
    rows: Labels
    X: Matrix
    gaps: Vector
    mean: Vector
    deviation: Vector
    sampled: bool

    @property
    def titles(self) -> list[str]:
        return [self.table.title(column.index) for column in self.measurements]

    def standardised(self, X: Matrix) -> Matrix:
        """Each column less its mean, in units of its standard deviation."""
        Z = X - self.mean.astype(X.dtype)
        Z /= self.deviation.astype(X.dtype)
        return Z

    def carried_by_reason(self) -> str:
        groups: dict[str, list[str]] = {}
        for index, reason in sorted(self.carried.items()):
            groups.setdefault(reason, []).append(self.table.title(index))
        return "; ".join(f"{listing(titles)} ({reason})" for reason, titles in groups.items())


def as_matrix(measurements: Sequence[Measurement], batch: Batch, rows: Labels) -> Matrix:
    """The measurements in a batch that holds the given rows. A missing value is NaN."""
    if isinstance(batch, np.ndarray):
        if len(measurements) < batch.shape[1]:
            batch = batch[:, [column.index for column in measurements]]
        X = batch.astype(np.result_type(batch, np.float32), copy=False)
        if len(codes := missing_codes(measurements[0].missing)):
            X = np.where(np.isin(X, codes), np.nan, X)
    else:
        X = np.array([c.values(batch[c.index].combine_chunks(), rows) for c in measurements]).T
    if np.isinf(X).any():
        j = np.isinf(X).any(axis=0).argmax()
        problem = "is not a finite number. Correct it, or empty it"
        raise measurements[j].error(pa.array(X[:, j]), rows, np.isinf(X[:, j]), problem)
    return X


def find_points(
    table: Table,
    *,
    columns: Sequence[str] = (),
    ignore: Sequence[str] = (),
    missing: Collection[str] = (),
    decimal: str | None = None,
    most_rows: int = MOST_ROWS,
    whole: bool = False,
    seed: int = 0,
) -> Points:
    """Choose and read the columns to cluster on, in a random sample of rows if there are many.

    With `whole`, a table that would have to be sampled is refused instead.
    """
    n = table.rows - table.footer
    if n == 0:
        raise ValueError("The table has no rows.")
    size = min(n, most_rows, MOST_CELLS // len(table.names))
    if whole and size < n:
        raise ValueError(
            f"An exact fit of this table is limited to {size:,} rows, and it has {n:,}. "
            "Leave out --approximation none."
        )
    rows = np.sort(np.random.default_rng(seed).choice(n, size, replace=False))
    sample = table.take(rows)
    measurements, carried = choose_columns(table, sample, rows, columns, ignore, missing, decimal)
    if not measurements:
        found = listing([f"{table.title(j)} ({reason})" for j, reason in carried.items()])
        raise ValueError(
            f"There is no column of measurements to cluster on: {found}. Choose some with "
            "--columns, or give --separator if the columns were not told apart."
        )
    X = as_matrix(measurements, sample, rows)
    varies = np.fmin.reduce(X) < np.fmax.reduce(X)
    if varies.any() and not columns:
        same = "constant" if size == n else "constant in the sample"
        carried |= {c.index: same for c, v in zip(measurements, varies, strict=True) if not v}
        measurements = [column for column in measurements if column.index not in carried]
        X = X[:, varies]
    gaps = np.isnan(X)
    complete = ~gaps.any(axis=1)
    if not complete.any():
        worst = table.title(measurements[gaps.sum(axis=0).argmax()].index)
        raise ValueError(
            f"Every row has a missing value, most often in {worst}. Leave it out with --ignore."
        )
    X, rows = np.ascontiguousarray(X[complete]), rows[complete]
    return Points(table, measurements, carried, rows, X, gaps.sum(axis=0), *_moments(X), size < n)


def _moments(X: Matrix) -> tuple[Vector, Vector]:
    """Each column's mean and standard deviation, with 1 for the deviation of a constant."""
    low, high = X.min(axis=0), X.max(axis=0)
    # Squares of the raw values could overflow or underflow.
    unit = np.where(low < high, np.maximum(-low, high), 1)
    shrunk = X / unit
    mean = np.where(low < high, shrunk.mean(axis=0) * unit, low)
    shrunk -= mean / unit
    return mean, np.where(
        low < high, np.sqrt(np.einsum("ij,ij->j", shrunk, shrunk) / len(X)) * unit, 1
    )
