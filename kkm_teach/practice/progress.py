"""What the learner has tried, kept in their course folder.

SQLite makes each write all-or-nothing and lets two notebooks take turns.
"""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from kkm_teach.course import course_folder

FILE_NAME = "progress.sqlite"
FORMAT = 1
Kind = Literal["exercise", "card"]


class ProgressError(OSError):
    """The progress file cannot be used. It has been left as it was."""


@dataclass(frozen=True)
class Attempt:
    kind: Kind
    name: str
    passed: bool
    when: float


def record(kind: Kind, name: str, passed: bool, folder: Path | None = None) -> None:
    """Add one attempt."""
    with _opened((folder or course_folder()) / FILE_NAME) as database:
        database.execute(
            "INSERT INTO attempts VALUES (?, ?, ?, ?)", (kind, name, passed, time.time())
        )


def attempts(folder: Path | None = None) -> list[Attempt]:
    """Every attempt so far, oldest first."""
    path = (folder or course_folder()) / FILE_NAME
    if not path.exists():
        return []
    with _opened(path) as database:
        rows = database.execute("SELECT kind, name, passed, time FROM attempts ORDER BY rowid")
        return [Attempt(kind, name, bool(passed), when) for kind, name, passed, when in rows]


def by_name(history: Iterable[Attempt], kind: Kind) -> dict[str, list[Attempt]]:
    """The attempts at each exercise, or at each card, oldest first."""
    grouped: dict[str, list[Attempt]] = {}
    for attempt in history:
        if attempt.kind == kind:
            grouped.setdefault(attempt.name, []).append(attempt)
    return grouped


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=20, isolation_level=None)) as database:
            database.execute("BEGIN IMMEDIATE")
            _make_ready(database, path)
            yield database
            database.execute("COMMIT")
    except ProgressError:
        raise
    except (sqlite3.OperationalError, OSError) as error:
        raise ProgressError(f"Progress cannot be kept in {path}: {error}.") from None
    except sqlite3.DatabaseError as error:
        raise ProgressError(
            f"{path} is damaged ({error}) and has been left untouched. "
            "Restore it from a backup, or move it away to start afresh."
        ) from None


def _make_ready(database: sqlite3.Connection, path: Path) -> None:
    # SQLite would fill out a cut page with zeros, and take a file of one byte for an empty one.
    if path.stat().st_size % database.execute("PRAGMA page_size").fetchone()[0]:
        raise sqlite3.DatabaseError("it is cut short")
    if database.execute("PRAGMA quick_check").fetchone() != ("ok",):
        raise sqlite3.DatabaseError("it fails the integrity check")
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT:
        raise ProgressError(f"{path} was written by a newer kkm_teach. Please upgrade.")
    if version < FORMAT:
        if database.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise sqlite3.DatabaseError("it is some other database")
        database.execute("CREATE TABLE attempts (kind TEXT, name TEXT, passed INTEGER, time REAL)")
        database.execute(f"PRAGMA user_version = {FORMAT}")
