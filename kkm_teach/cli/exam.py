"""Write a worksheet and a separate worked key, ready to print."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, required=True, help="each seed gives other numbers")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="the folder for the two files (default: this one)",
    )


def run(arguments: Namespace) -> int:
    from kkm_teach.cli.saving import save_new
    from kkm_teach.practice.exam.pages import key, worksheet

    seed, folder = arguments.seed, arguments.output.expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    pages = {
        folder / f"exam-{seed}-worksheet.html": worksheet(seed),
        folder / f"exam-{seed}-key.html": key(seed),
    }
    save_new(pages)
    print(*pages, sep="\n")
    return 0
