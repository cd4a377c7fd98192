"""One column read as numbers, with an error that points at any cell that is not one."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kkm_teach.arrays import Labels, Vector
from kkm_teach.tables import numbers
from kkm_teach.tables.numbers import OTHER_MARK, bare, fits, flags, holds, is_word
from kkm_teach.tables.table import Table, printable


@dataclass(frozen=True)
class Measurement:
    """A column to cluster on: its position, and how its cells are written if they are text."""

    table: Table
    index: int
    missing: Collection[str] = ()
    mark: str = "."

    def values(self, cells: pa.Array, rows: Labels) -> Vector:
        """The cells, which come from these rows, as floats. A missing value is NaN."""
        if is_numeric(cells):
            values = numbers.floats(cells)
            return np.where(np.isin(values, missing_codes(self.missing)), np.nan, values)
        text = bare(cells, self.missing)
        plain = numbers.parse_plain(text, self.mark)
        return self._parse(text, rows) if plain is None else plain

    def _parse(self, text: pa.Array, rows: Labels) -> Vector:
        other = OTHER_MARK[self.mark]
        values = numbers.parse(text, self.mark)
        present = flags(text.is_valid())
        if (odd := present & np.isnan(values)).any():
            # One 3,5 among 1.5 and 2.5 is plain enough, unless 1,234 is there as well.
            if not (holds(text, other) & ~odd).any():
                values[odd] = numbers.parse(text.filter(odd), other)
            if (stray := present & np.isnan(values)).any():
                mixed = fits(text, other)[stray.argmax()]
                raise self.error(
                    text,
                    rows,
                    stray,
                    f"has the decimal mark '{other}', but the column uses '{self.mark}'. Write "
                    "them all one way"
                    if mixed
                    else "is not a number. Correct it, or empty it, or name it with --missing",
                )
        self._check_units(text, rows, present & (values != 0))
        return values

    def _check_units(self, text: pa.Array, rows: Labels, counts: Vector) -> None:
        units = numbers.units(text).fill_null("")
        tally = sorted(
            pc.value_counts(units.filter(counts)).to_pylist(), key=lambda u: -u["counts"]
        )
        found = [unit["values"] for unit in tally]
        # 7 among dollars is surely $7, but 7 among percentages could be 7% or 700%.
        found = [unit for unit in found if unit or "%" in found]
        if len(found) > 1:
            usual = f"'{found[0]}'" if found[0] else "no sign"
            problem = f"is not in the unit of the other cells ({usual}). Use one unit throughout"
            raise self.error(text, rows, flags(pc.equal(units, found[1])) & counts, problem)

    def error(self, text: pa.Array, rows: Labels, faulty: Vector, problem: str) -> ValueError:
        first = int(faulty.argmax())
        place = self.table.place(int(rows[first])).capitalize()
        more = f" ({faulty.sum() - 1:,} more like it)" if faulty.sum() > 1 else ""
        at_the_top = rows[first] == 0 and is_word(str(text[first]))
        top = " If the column names are here, say so with --header." if at_the_top else ""
        return ValueError(
            f"{place}, {self.table.title(self.index)}: '{printable(str(text[first]))}'{more} "
            f"{problem}, or leave the column out with --ignore.{top}"
        )


def missing_codes(missing: Collection[str]) -> Vector:
    """Those of the user's words for a missing value that are numbers, such as -999."""
    codes = numbers.parse(pa.array(list(missing), pa.string()), ".") if missing else np.empty(0)
    return codes[~np.isnan(codes)]


def is_numeric(cells: pa.Array) -> bool:
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    return any(is_kind(cells.type) for is_kind in kinds)
