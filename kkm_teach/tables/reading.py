"""Open a table, in the format that its file name says."""

from pathlib import Path

from kkm_teach.tables.binary import read_array, read_parquet
from kkm_teach.tables.delimited import read_delimited
from kkm_teach.tables.table import Table
from kkm_teach.tables.workbook import read_workbook

MOST_BYTES = 1_000_000_000
WORKBOOKS = (".xlsx", ".xlsm")
PARQUET = (".parquet", ".pq")
UNSUPPORTED = (
    ".xls",
    ".xlsb",
    ".ods",
    ".numbers",
    ".json",
    ".jsonl",
    ".npz",
    ".pkl",
    ".gz",
    ".zip",
)


def read_table(
    path: str | Path,
    content: bytes | None = None,
    *,
    encoding: str = "utf-8",
    separator: str | None = None,
    header: int | None = None,
    sheet: str | None = None,
) -> Table:
    """Read the file at `path`, or, for an upload, take `path` as the name of `content`.

    `header` is the line of the column names, counting from 1, or 0 if there are none. It and the
    `separator` are worked out from the file unless they are given.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    if content is None and not path.exists():
        raise FileNotFoundError(f"There is no file {path}.")
    if content is None and path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Give one file.")
    if suffix in UNSUPPORTED:
        raise ValueError(f"Cannot read {suffix} files. Use CSV, TSV, xlsx, Parquet or .npy.")
    if suffix in (*PARQUET, ".npy"):
        return (read_array if suffix == ".npy" else read_parquet)(
            path if content is None else content
        )
    data = _whole_file(path) if content is None else content
    if suffix in WORKBOOKS:
        return read_workbook(data, sheet, header)
    return read_delimited(data, encoding, separator, header)


def _whole_file(path: Path) -> bytes:
    if path.stat().st_size <= MOST_BYTES:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)  # a pipe does not know its size
        if len(data) <= MOST_BYTES:
            return data
    raise ValueError(
        f"{path} is over the limit of {MOST_BYTES // 10**6:,} MB for files that are read whole. "
        "Convert it to Parquet or .npy, which may be of any length."
    )
