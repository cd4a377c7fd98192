"""How an identity is declared: once, for the lessons, the tests and `kkm check` alike."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from kkm_teach.identities.claims import Claim, Report
from kkm_teach.identities.proofs import Proof
from kkm_teach.identities.sample import Sample

Formula = Callable[..., Any]
Claims = Iterable[Claim]
Sides = Callable[[Sample, Formula], Claims]


@dataclass(frozen=True)
class Identity:
    """A statement of the course, with the means to check it."""

    name: str
    number: int
    lesson: int
    title: str
    statement: str
    conditions: str
    sides: Sides
    formula: Formula
    wrong_formula: Formula
    proof: Proof | None
    lists_partitions: bool
    exact: bool

    def evaluate(self, sample: Sample, formula: Formula | None = None) -> Report:
        """Compute both sides of each claim, with another formula in place of ours if given."""
        used = sample if self.exact else sample.in_floats()
        used = used.listable() if self.lists_partitions else used
        claims = list(self.sides(used, formula or self.formula))
        part = f" (part of your {sample.n}, to list all partitions)" if used.n < sample.n else ""
        return Report(self.title, self.statement, used.describe() + part, claims)


def identity(
    *,
    number: int,
    lesson: int,
    title: str,
    statement: str,
    conditions: str,
    formula: Formula,
    wrong_formula: Formula,
    proof: Proof | None = None,
    lists_partitions: bool = False,
    exact: bool = False,
) -> Callable[[Sides], Identity]:
    """Declare the function below, `sides(sample, formula)`, as the check of an identity.

    `statement` is LaTeX and `conditions` is Markdown. `formula` is the code under test, and
    `wrong_formula` a plausible slip in it, which the check must catch. With `lists_partitions`
    the sample is cut to at most eight points. With `exact`, fractions stay fractions.
    """

    def declare(sides: Sides) -> Identity:
        name = sides.__name__.removeprefix("check_").replace("_", "-")
        return Identity(
            name, number, lesson, title, statement, conditions, sides,
            formula, wrong_formula, proof, lists_partitions, exact,
        )  # fmt: skip

    return declare
