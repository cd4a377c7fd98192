"""The worksheet and its key, each a single HTML file that prints from any browser."""

from collections.abc import Callable

from kkm_teach.practice.exam.markup import typeset
from kkm_teach.practice.exam.problems import Part, Problem, problems

STYLE = """
@page { margin: 16mm }
body { font: 11pt/1.4 Georgia, "DejaVu Serif", serif; max-width: 178mm; margin: auto }
h1 { font-size: 16pt; margin: 0 }
h2 { font-size: 12pt; margin: 1em 0 0.3em }
sub { line-height: 0 }
section { break-inside: avoid }
ol { list-style: lower-roman; padding-left: 2em; margin: 0.4em 0 }
li { break-inside: avoid; margin-bottom: 0.5em }
table { border-collapse: collapse; margin: 0.4em 0 }
th, td { border: 1px solid #888; padding: 0.1em 0.6em; text-align: center }
svg { float: right }
.marks { white-space: nowrap }
.answer { border-left: 2px solid #888; padding-left: 0.7em; margin-top: 0.2em; font-size: 10pt }
"""
NOTATION = (
    "Give exact fractions and show your working. Cluster k has members C_k, size n_k and centroid "
    "μ_k. W, B and T are the within-cluster, between-cluster and total scatter: sums of squared "
    "distances, not means."
)
MILLIMETRES_A_MARK = 10


def worksheet(seed: int) -> str:
    """The questions, with room for the working."""
    opening = f"<p>Name: {'.' * 70}</p><p>{NOTATION}</p>"
    return _page(
        seed,
        "worksheet",
        opening,
        lambda part: f'<div style="height: {MILLIMETRES_A_MARK * part.marks}mm"></div>',
    )


def key(seed: int) -> str:
    """The same questions, each with its worked answer."""
    opening = "<p>d_ik is the squared distance from point i to the centroid of cluster k.</p>"
    return _page(seed, "key", opening, lambda part: f'<div class="answer">{part.answer}</div>')


def _page(seed: int, kind: str, opening: str, below: Callable[[Part], str]) -> str:
    paper = problems(seed)
    title = f"Kernel k-means: {kind}, version {seed}"
    total = sum(part.marks for problem in paper for part in problem.parts)
    sections = (_section(number, problem, below) for number, problem in enumerate(paper, 1))
    body = "\n".join([f"<h1>{title}</h1>", f"<div>{total} marks</div>", opening, *sections])
    return (
        f'<!DOCTYPE html>\n<html lang="en-GB">\n<head><meta charset="utf-8"><title>{title}</title>'
        f"<style>{STYLE}</style></head>\n<body>\n{typeset(body)}\n</body>\n</html>\n"
    )


def _section(number: int, problem: Problem, below: Callable[[Part], str]) -> str:
    parts = "\n".join(
        f'<li>{part.question} <span class="marks">[{part.marks} marks]</span>{below(part)}</li>'
        for part in problem.parts
    )
    heading = f"<h2>{number}. {problem.title}</h2>"
    return f"<section>{heading}\n<div>{problem.given}</div>\n<ol>\n{parts}\n</ol></section>"
