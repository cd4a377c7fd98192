"""Build the book: python -m book [--check] [--no-pdf] [OUT]"""

import shutil
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from sphinx.cmd.build import build_main

from book.pages import write_pages
from book.pdf import PDF_NAME, print_book
from book.proofread import site_problems

HERE = Path(__file__).parent


def copy_mathjax(static: Path) -> None:
    """The site carries its own MathJax, so reading it makes no outside request."""
    package = HERE / "node_modules" / "mathjax"
    if not package.exists():
        if not (npm := shutil.which("npm")):
            sys.exit("Building the book needs npm, to fetch MathJax.")
        subprocess.run([npm, "ci", "--silent"], cwd=HERE, check=True)
    fonts = "output/chtml/fonts/woff-v2"
    shutil.copytree(package / "es5" / fonts, static / "mathjax" / fonts)
    for file in (package / "es5" / "tex-chtml-full.js", package / "LICENSE"):
        shutil.copy(file, static / "mathjax")


def run_sphinx(builder: str, source: Path, out: Path, *options: str) -> None:
    doctrees = source.parent / f"doctrees-{builder}"
    paths = ["-c", str(HERE), "-d", str(doctrees), str(source), str(out)]
    if build_main(["-q", "-W", "--keep-going", "-b", builder, *options, *paths]):
        sys.exit("Sphinx gave warnings, which count as errors.")


def main() -> int:
    parser = ArgumentParser(prog="python -m book", description="Build the site and the PDF.")
    parser.add_argument("out", nargs="?", type=Path, default=Path("build/book"))
    parser.add_argument("--no-pdf", action="store_true", help="skip the PDF, which needs Chromium")
    parser.add_argument("--check", action="store_true", help="then open every page in Chromium")
    arguments = parser.parse_args()
    out = arguments.out.resolve()
    with TemporaryDirectory() as scratch:
        source, paper = Path(scratch) / "source", Path(scratch) / "paper"
        write_pages(source, None if arguments.no_pdf else PDF_NAME)
        copy_mathjax(source / "extra" / "_static")
        extra = f"-Dhtml_extra_path={source / 'extra'}"
        run_sphinx("html", source, out, extra)
        if not arguments.no_pdf:
            run_sphinx("singlehtml", source, paper, extra, "-tpaper")
            print_book(paper, out / PDF_NAME)
    print(f"The book is in {out}: open index.html")
    problems = list(site_problems(out)) if arguments.check else []
    print(*problems, sep="\n", end="\n" if problems else "")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
