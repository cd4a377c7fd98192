"""A table of any format and size, seen as batches of rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
from tqdm import tqdm

from kkm_teach.arrays import Labels

MOST_COLUMNS = 10_000
BATCH_CELLS = 2_000_000

Batch = Any  # a pyarrow Table, or a two-dimensional NumPy array


@dataclass
class Table:
    """`place(i)` says where the file's owner will find row i, such as "line 7".

    `separator` is None unless the file is delimited text. The last `footer` rows are totals or
    remarks, which are carried along. `notes` are things that the owner should be told.
    """

    names: list[str]
    rows: int
    batches: Callable[[], Iterator[Batch]]
    place: Callable[[int], str]
    separator: str | None = None
    footer: int = 0
    notes: list[str] = field(default_factory=list)

    def scan(self, task: str) -> Iterator[tuple[int, Batch]]:
        """Each batch with the index of its first row, and a progress bar if that takes a while."""
        start = 0
        with tqdm(
            desc=task, total=self.rows, unit=" rows", unit_scale=True, delay=2, leave=False
        ) as bar:
            for batch in self.batches():
                yield start, batch
                start += len(batch)
                bar.update(len(batch))

    def take(self, rows: Labels) -> pa.Table:
        """The given rows, which must be in rising order."""
        parts = []
        for start, batch in self.scan("Sampling"):
            first, last = np.searchsorted(rows, [start, start + len(batch)])
            inside = rows[first:last] - start
            parts.append(batch[inside] if isinstance(batch, np.ndarray) else batch.take(inside))
        if isinstance(parts[0], np.ndarray):
            return as_arrow(np.concatenate(parts))
        return pa.concat_tables(parts)

    def title(self, column: int) -> str:
        """A name for a column in messages, even if its own is blank or shared with another."""
        name = self.names[column].strip()
        if not name:
            return f"column {column + 1}"
        shared = self.names.count(self.names[column]) > 1
        return printable(name) + (f" (column {column + 1})" if shared else "")


def as_arrow(batch: Batch) -> pa.Table:
    if not isinstance(batch, np.ndarray):
        return batch
    return pa.table(list(np.ascontiguousarray(batch.T)), names=numbered(batch.shape[1]))


def batch_rows(width: int) -> int:
    return min(BATCH_CELLS // max(width, 1), 250_000)


def check_width(width: int) -> None:
    if width > MOST_COLUMNS:
        raise ValueError(
            f"The table has {width:,} columns, and the limit is {MOST_COLUMNS:,}. "
            "Each row must be one thing to cluster: are rows and columns swapped?"
        )


def numbered(width: int) -> list[str]:
    """Names for columns that came without any."""
    return [f"column_{number}" for number in range(1, width + 1)]


def printable(text: str, most: int = 60) -> str:
    """Someone else's text, short and free of line breaks and terminal control codes."""
    shown = "".join(c if c.isprintable() else " " for c in text[:most])
    return shown + "..." * (len(text) > most)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
