"""A cluster for every row of a table, and an account of how it was found."""

import warnings
from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np

from kkm_teach.arrays import Vector
from kkm_teach.tables.columns import listing
from kkm_teach.tables.points import Points, as_matrix
from kkm_teach.tables.table import counted

NO_CLUSTER = -1
METHODS = {"nystroem": "Nystroem approximation, {} landmarks", "fourier": "{} Fourier features"}


@dataclass(frozen=True)
class Labelling:
    """`labels` has an entry for each row of the table. `gaps` counts missing values by column."""

    points: Points
    scaled: bool
    model: Any
    labels: Vector
    sizes: Vector
    gaps: Vector
    warnings: list[str]

    def report(self) -> list[str]:
        """What someone needs to know to trust the result, or to repeat it."""
        points, table = self.points, self.points.table
        lines = [*table.notes, f"Columns used: {listing(points.titles)}"]
        if points.carried:
            lines.append(f"Carried along: {points.carried_by_reason()}")
        if commas := [table.title(c.index) for c in points.measurements if c.mark == ","]:
            lines.append(f"Read with a decimal comma: {listing(commas)}")
        scaling = "each column to mean 0 and standard deviation 1" if self.scaled else "none"
        lines += [f"Scaling: {scaling}", f"Kernel: {self._kernel()}", f"Method: {self._method()}"]
        sizes = [f"{size:,} in cluster {k}" for k, size in enumerate(self.sizes)]
        lines.append(f"Cluster sizes: {listing(sizes, 100)}")
        if unplaced := table.rows - table.footer - int(self.sizes.sum()):
            worst = [j for j in np.argsort(-self.gaps, kind="stable") if self.gaps[j]]
            where = listing([f"{points.titles[j]}: {self.gaps[j]:,}" for j in worst], 5)
            lines.append(
                f"Missing values: {counted(unplaced, 'row')} kept with an empty cluster ({where})"
            )
        return lines + [f"Warning: {warning}" for warning in self.warnings]

    def _kernel(self) -> str:
        kernel = self.model.kernel
        if (gamma := self.model.gamma_) is None:
            return f"{kernel}, which has no width to set"
        if kernel == "rbf":
            return f"rbf, width sigma = {1 / sqrt(2 * gamma):.4g} (gamma = {gamma:.4g})"
        return f"{kernel}, gamma = {gamma:.4g}"

    def _method(self) -> str:
        ran = self.model.approximation_
        method = METHODS[ran].format(self.model.n_components_) if ran else "exact"
        if self.points.sampled:
            method += (
                f", fitted on a random sample of {len(self.points.X):,} rows; "
                "every row then went to its nearest cluster"
            )
        return method


def label_rows(points: Points, model: Any, scaled: bool = True) -> Labelling:
    """Fit a `KernelKMeans` to the points, and label the rest of the table too."""
    n_clusters = model.n_clusters
    if n_clusters > len(points.X):
        raise ValueError(
            f"{counted(len(points.X), 'row')} with no missing value cannot fill {n_clusters:,} "
            "clusters. Choose a smaller -k."
        )
    table, prepared = points.table, points.standardised if scaled else np.asarray
    labels = np.full(table.rows, NO_CLUSTER, dtype=np.int32)
    gaps, sizes = points.gaps, np.zeros(n_clusters, dtype=int)
    number = np.full(n_clusters, NO_CLUSTER)

    def assign(rows: Vector, found: Vector) -> None:
        # Clusters are numbered as they first appear, so that equal partitions give equal files.
        for new in dict.fromkeys(found[number[found] == NO_CLUSTER].tolist()):
            number[new] = number.max() + 1
        labels[rows] = number[found]
        sizes[:] += np.bincount(number[found], minlength=n_clusters)

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.fit(prepared(points.X))
        if points.sampled:
            gaps = np.zeros_like(gaps)
            for start, batch in table.scan("Labelling"):
                batch = batch[: max(table.rows - table.footer - start, 0)]
                rows = np.arange(start, start + len(batch))
                X = as_matrix(points.measurements, batch, rows)
                if (absent := np.isnan(X)).any():
                    gaps += absent.sum(axis=0)
                    X, rows = X[~absent.any(axis=1)], rows[~absent.any(axis=1)]
                if len(rows):
                    assign(rows, model.predict(prepared(X)))
        else:
            assign(points.rows, model.labels_)
    messages = list(dict.fromkeys(str(warning.message) for warning in caught))
    return Labelling(points, scaled, model, labels, sizes, gaps, messages)
