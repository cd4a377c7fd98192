"""Which columns are measurements to cluster on, and which are only carried along."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from difflib import get_close_matches

import pyarrow as pa

from kkm_teach.arrays import Labels
from kkm_teach.tables.measurement import Measurement
from kkm_teach.tables.survey import survey_column
from kkm_teach.tables.table import Table


def find_columns(table: Table, wanted: Sequence[str]) -> list[int]:
    """Positions from names in any letter case, or from numbers that count from 1."""
    folded = [name.strip().casefold() for name in table.names]
    found: list[int] = []
    for item in wanted:
        for name in [item] if item.strip().casefold() in folded else item.split(","):
            key = name.strip().casefold()
            matches = [j for j, given in enumerate(table.names) if given == name]
            matches = matches or [j for j, given in enumerate(folded) if given == key]
            if not matches and key.isdecimal() and 1 <= int(key) <= len(folded):
                matches = [int(key) - 1]
            if len(matches) > 1:
                places = " and ".join(str(j + 1) for j in matches)
                raise ValueError(f"Columns {places} are all called '{name}'. Give one by number.")
            if not matches:
                near = get_close_matches(key, folded, 1)
                hint = f" Did you mean '{table.title(folded.index(near[0]))}'?" if near else ""
                listed = listing([table.title(j) for j in range(len(folded))], 30)
                raise ValueError(f"There is no column '{name}'.{hint} The columns are: {listed}.")
            found += matches
    return sorted(set(found))


def listing(names: Sequence[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" * (len(names) > most))


def choose_columns(
    table: Table,
    sample: pa.Table,
    rows: Labels,
    columns: Sequence[str] = (),
    ignore: Sequence[str] = (),
    missing: Collection[str] = (),
    decimal: str | None = None,
) -> tuple[list[Measurement], dict[int, str]]:
    """The measurements, and why each other column is not one, judged on the given rows."""
    named, ignored = set(find_columns(table, columns)), set(find_columns(table, ignore))
    surveys, reasons = [], {}
    for j, cells in enumerate(sample.columns):
        if j in ignored or (named and j not in named):
            reasons[j] = "not chosen"
            continue
        survey = survey_column(Measurement(table, j, missing), cells.combine_chunks())
        if j in named and not survey.numeric.any():
            raise ValueError(f"{table.title(j)} holds no numbers, so it cannot be clustered on.")
        if j not in named and (reason := survey.reason_to_carry(rows)):
            reasons[j] = reason
        else:
            surveys.append(survey)
    marks = {survey.mark for survey in surveys} - {None}
    chosen = [replace(s.column, mark=decimal or s.settle_mark(marks, rows)) for s in surveys]
    return chosen, reasons
