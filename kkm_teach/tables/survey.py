"""What a column is, judged from its name and its cells: a measurement, or something else."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kkm_teach.arrays import Labels, Vector
from kkm_teach.tables import numbers
from kkm_teach.tables.layout import YEARS
from kkm_teach.tables.measurement import Measurement, is_numeric
from kkm_teach.tables.numbers import bare, fits, flags, holds

# Each is matched against a column's name, split into lower-case words.
_IDENTIFIER = re.compile(
    r"\b(ids?|uuid|key|code|zip|zipcode|postcode|phone|telephone|isbn|sku|(user|customer)id)$"
    r"|^id\b|\b(phone|sample|serial|record|case|order|invoice|account|customer) (number|no)$"
)
_SERIAL = re.compile(r"\b(index|idx|number|num|no|nr|row)$|^$|^unnamed \d+$|^index level \d+$")
_LABELS = re.compile(r"^(cluster( \d+)?|labels?|class|target)$")
_DATE = re.compile(r"\b(date|datetime|timestamp)\b")
_YEAR = re.compile(r"\b(year|yr)\b")
_DAY = re.compile(
    r"\b(day|dob|born|birthday|when|start|end|due|since|at|on|joined|hired|created|updated)$"
)
SPREADSHEET_DAYS = range(10_000, 60_000)  # 1927 to 2064, as a date that has lost its format
SHORTEST_COUNT = 10


@dataclass(frozen=True)
class Survey:
    """What a column's cells look like. `mark` is the decimal mark, if the cells give it away."""

    column: Measurement
    cells: pa.Array
    numeric: Vector
    mark: str | None = None
    doubtful: Vector | None = None

    def reason_to_carry(self, rows: Labels) -> str:
        present = len(self.cells) - self.cells.null_count
        name = _words(self.column.table.names[self.column.index])
        if not present:
            return "empty"
        if pa.types.is_temporal(self.cells.type) or (_DATE.search(name) and not self._fractional()):
            return "date"
        if not self._fractional():
            if _IDENTIFIER.search(name):
                return "identifier"
            if _LABELS.match(name):
                return "labels"
        if self.numeric.sum() < present / 2:
            return "mostly text" if self.numeric.any() else "text"
        return self._kind_of_whole_number(name, rows)

    def _fractional(self) -> bool | np.bool:
        if pa.types.is_string(self.cells.type):
            return flags(pc.match_substring_regex(self.cells, "^-?[0-9]*[.,][0-9]*[1-9]")).any()
        return is_numeric(self.cells) and (numbers.floats(self.cells) % 1 > 0).any()

    def _kind_of_whole_number(self, name: str, rows: Labels) -> str:
        if pa.types.is_string(self.cells.type):
            padded = flags(pc.match_substring_regex(self.cells, "^0[0-9]+$"))
            digits = flags(pc.ascii_is_decimal(self.cells))
            if padded.any() and digits.sum() == self.numeric.sum():
                return "identifier, with leading zeros"
            values = numbers.parse_plain(self.cells, ".")
        else:
            values = numbers.floats(self.cells)
        if values is None or not np.isfinite(values := values[self.numeric]).all():
            return ""
        if (values % 1).any():
            return ""
        for calendar, span in ((_YEAR, YEARS), (_DAY, SPREADSHEET_DAYS)):
            if calendar.search(name) and span[0] <= values.min() and values.max() <= span[-1]:
                return "date"
        if len(np.unique(values)) < len(values):
            return ""
        unbroken = np.ptp(values) == len(values) - 1 or np.ptp(values - rows[self.numeric]) == 0
        counts_rows = (
            unbroken and len(values) >= SHORTEST_COUNT and len(self.column.table.names) > 1
        )
        return "identifier" if counts_rows or _SERIAL.search(name) else ""

    def settle_mark(self, elsewhere: set[str | None], rows: Labels) -> str:
        """The column's own mark, or else the one that the rest of the table agrees on."""
        if self.mark or self.doubtful is None or not self.doubtful.any():
            return self.mark or "."
        dotted = not holds(self.cells, ",").any()
        separator = self.column.table.separator
        if dotted and (separator is None or (separator != ";" and "," not in elsewhere)):
            return "."
        if len(elsewhere) == 1:
            return str(*elsewhere)
        problem = (
            "could hold a decimal mark or a thousands separator. Give --decimal point or comma"
        )
        raise self.column.error(self.cells, rows, self.doubtful, problem)


def survey_column(column: Measurement, cells: pa.Array) -> Survey:
    if is_numeric(cells):
        numeric = ~np.isnan(numbers.floats(cells))
        return Survey(column, pc.if_else(numeric, cells, None), numeric)
    if not pa.types.is_string(cells.type):
        return Survey(column, cells, np.zeros(len(cells), dtype=bool))
    text = bare(cells, column.missing)
    point, comma = fits(text, "."), fits(text, ",")
    votes = (point & ~comma).sum(), (comma & ~point).sum()
    mark = None if votes == (0, 0) else "." if votes[0] >= votes[1] else ","
    doubtful = None if mark else point & (holds(text, ".") | holds(text, ","))
    return Survey(column, text, point | comma, mark, doubtful)


def _words(name: str) -> str:
    """CustomerID and customer_id both become "customer id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("#", " number ")
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))
