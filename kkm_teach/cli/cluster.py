"""Cluster the rows of a table, and write it out again with a last column, cluster."""

import os
import stat
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from kkm_teach.files import replacing

if TYPE_CHECKING:
    from kkm_teach.tables.labelling import Labelling

MOST_CLUSTERS = 1000
APPROXIMATIONS = ("nystroem", "fourier")
PLOT_SUFFIXES = (".png", ".svg", ".pdf")
NOT_CSV_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".pq", ".npy", ".json", ".gz")
NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
DECIMAL_MARKS = {"point": ".", "comma": ","}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a CSV, TSV, xlsx, Parquet or .npy file")
    add("-k", type=_whole(1, MOST_CLUSTERS), required=True, metavar="N", help="how many clusters")

    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", type=Path, metavar="OUT", help="write here, not to standard output")
    add("--plot", type=Path, metavar="PICTURE", help="draw the clusters in a .png, .svg or .pdf")
    add("--labels-only", action="store_true", help="write only the cluster column")
    add(
        "--formulas",
        choices=["keep", "escape"],
        help="what to do with text such as =A1, which a spreadsheet would run "
        "(default: keep it if FILE is text; otherwise escape it with an apostrophe)",
    )

    add = parser.add_argument_group("clustering").add_argument
    names: dict[str, Any] = {"action": "append", "default": [], "metavar": "A,B"}
    add("--columns", **names, help="cluster on these, by name or number (default: measurements)")
    add("--ignore", **names, help="do not cluster on these")
    add(
        "--scale",
        choices=["standard", "none"],
        default="standard",
        help="standard (default) gives each column mean 0 and standard deviation 1; "
        "none suits columns that share a unit",
    )
    add(
        "--kernel",
        type=str.lower,
        choices=["rbf", "linear", "poly", "sigmoid", "graph"],
        default="rbf",
        help="default rbf, the Gaussian; linear is plain k-means; graph follows long thin shapes",
    )
    add("--gamma", type=_positive, help="1 / (2 sigma^2), after scaling (default: from the data)")
    add(
        "--approximation",
        choices=["auto", "none", *APPROXIMATIONS],
        default="auto",
        help="auto (default) is exact on small tables and nystroem on large ones",
    )
    add("--seed", type=_whole(0, 2**32 - 1), default=0, help="default 0")

    add = parser.add_argument_group("reading").add_argument
    add("--header", type=_whole(0, 10**6), metavar="LINE", help="where the names are; 0 for none")
    add("--separator", type=_separator, metavar="CHARACTER", help="such as ';', tab or space")
    add("--decimal", choices=list(DECIMAL_MARKS), help="the decimal mark")
    add("--missing", action="append", default=[], metavar="WORD", help="also means 'no value'")
    add("--encoding", default="utf-8", help="of a text file (default utf-8)")
    add("--sheet", metavar="NAME", help="of a workbook (default: the first with numbers)")


def run(arguments: Namespace) -> int:
    _check_destinations(arguments.file, arguments.output, arguments.plot)
    _check_kernel(arguments)
    # Drafts take their places together at the end, so a failure leaves neither file behind.
    with ExitStack() as drafts:
        output, plot = (
            path and drafts.enter_context(replacing(path))
            for path in (arguments.output, arguments.plot)
        )
        result = _cluster(arguments)
        if plot:
            from kkm_teach.labs.table_plot import save_plot

            save_plot(result, plot)
        print(*result.report(), sep="\n", file=sys.stderr)
        if output:
            with output.open("wb") as file:
                _write(result, file, arguments)
        else:
            _write(result, sys.stdout.buffer, arguments)
            sys.stdout.buffer.flush()
    return 0


def _cluster(arguments: Namespace) -> "Labelling":
    from kkm_teach.tables.labelling import label_rows
    from kkm_teach.tables.points import find_points
    from kkm_teach.tables.reading import read_table

    table = read_table(
        arguments.file,
        encoding=arguments.encoding,
        separator=arguments.separator,
        header=arguments.header,
        sheet=arguments.sheet,
    )
    exact = arguments.approximation == "none"
    points = find_points(
        table,
        columns=arguments.columns,
        ignore=arguments.ignore,
        missing=arguments.missing,
        decimal=DECIMAL_MARKS.get(arguments.decimal),
        whole=exact,
        seed=arguments.seed,
    )
    approximation = None if exact else arguments.approximation
    if approximation == "auto" and points.sampled and arguments.kernel in ("rbf", "poly"):
        # An exact model would compare every row of the table with every row of the sample.
        approximation = "nystroem"
    from kkm_teach import KernelKMeans  # only now, so that a bad file is refused sooner

    model = KernelKMeans(
        arguments.k,
        kernel=arguments.kernel,
        gamma=arguments.gamma,
        approximation=approximation,
        random_state=arguments.seed,
    )
    return label_rows(points, model, scaled=arguments.scale == "standard")


def _write(result: "Labelling", file: BinaryIO, arguments: Namespace) -> None:
    from kkm_teach.tables.table import counted
    from kkm_teach.tables.writing import new_name, write_csv, write_labels

    table = result.points.table
    if arguments.labels_only:
        write_labels(result.labels, file)
        return
    if (name := new_name(table)) != "cluster":
        print(f"The table has a cluster column already, so the new one is {name}.", file=sys.stderr)
    tabs = arguments.output and arguments.output.suffix.lower() == ".tsv"
    escape = arguments.formulas == "escape" if arguments.formulas else table.separator is None
    if count := write_csv(table, result.labels, file, "\t" if tabs else ",", escape):
        done = (
            "An apostrophe now keeps each as text; --formulas keep leaves it off."
            if escape
            else "They are as you typed them; --formulas escape makes them plain text."
        )
        found = counted(count, "cell")
        print(f"Warning: a spreadsheet would run {found} as formulas. {done}", file=sys.stderr)


def _check_kernel(arguments: Namespace) -> None:
    if arguments.gamma is not None and arguments.kernel in ("linear", "graph"):
        raise ValueError(f"The {arguments.kernel} kernel has no gamma. Leave out --gamma.")
    if arguments.kernel in ("sigmoid", "graph") and arguments.approximation in APPROXIMATIONS:
        raise ValueError(f"The {arguments.kernel} kernel is exact only. Leave out --approximation.")
    if arguments.approximation == "fourier" and arguments.kernel != "rbf":
        raise ValueError("--approximation fourier needs --kernel rbf. Try nystroem instead.")


def _check_destinations(source: Path, output: Path | None, plot: Path | None) -> None:
    for option, path in (("-o", output), ("--plot", plot)):
        if path and _same_file(path, source):
            raise ValueError(f"{option} {path} would overwrite the input. Choose another name.")
        if path and path.is_dir():
            raise IsADirectoryError(f"{option} {path} is a folder. Give a file name.")
    if output and plot and _same_file(output, plot):
        raise ValueError("-o and --plot name the same file. Give each its own.")
    if output and output.suffix.lower() in NOT_CSV_SUFFIXES:
        raise ValueError(f"The output is CSV, so name it {output.with_suffix('.csv')}.")
    if plot and plot.suffix.lower() not in PLOT_SUFFIXES:
        raise ValueError(f"--plot needs a name that ends in {', '.join(PLOT_SUFFIXES)}.")
    if not output and source.is_file():
        redirected = os.fstat(1)
        if stat.S_ISREG(redirected.st_mode) and os.path.samestat(redirected, source.stat()):
            raise ValueError("Standard output goes to the input file. Send it somewhere else.")


def _same_file(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else a.resolve() == b.resolve()


def _whole(low: int, high: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not text.isdecimal() or not low <= int(text) <= high:
            raise ArgumentTypeError(f"give a whole number from {low} to {high:,}, not '{text}'")
        return int(text)

    return convert


def _positive(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < float("inf"):
            return float(text)
    raise ArgumentTypeError(f"give a positive number such as 0.5, not '{text}'")


def _separator(text: str) -> str:
    character = NAMED_SEPARATORS.get(text.lower(), text)
    if len(character) != 1 or not character.isascii() or character in '"\r\n':
        raise ArgumentTypeError(f"give one character such as ';', or tab or space, not '{text}'")
    return character
