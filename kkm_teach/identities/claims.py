"""A claim compares two sides that were computed separately; a report shows how they agree."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from kkm_teach.notation import latex, plain

TOLERANCE = 1e-9
ENTRIES_SHOWN = 3


class IdentityError(AssertionError):
    """The two sides of an identity disagree."""


@dataclass(frozen=True)
class Claim:
    """left = right, left <= right or left < right, entry by entry.

    The names are LaTeX. The residual is the largest violation, divided by the size of the sides
    or by `scale` if that is larger: pass the size of the terms when they cancel to nearly 0.
    Only a simulation should need its own `tolerance`.
    """

    left_name: str
    left: Any
    relation: Literal["=", "<=", "<"]
    right_name: str
    right: Any
    scale: Any = 0
    tolerance: float = TOLERANCE

    @property
    def size(self) -> float:
        sides = (self.left, self.right, self.scale)
        return max(float(abs(np.asarray(side, dtype=float)).max(initial=0)) for side in sides)

    @property
    def residual(self) -> float:
        left, right = (np.asarray(np.asarray(side) * 1) for side in (self.left, self.right))
        if (left.ndim and right.ndim and left.shape != right.shape) or not left.size * right.size:
            return np.inf
        gap = np.asarray(left - right, dtype=float)
        if not np.isfinite(gap).all() or (self.relation == "<" and (gap >= 0).any()):
            return np.inf
        worst = float((abs(gap) if self.relation == "=" else gap).max())
        return worst / self.size if worst > 0 else 0.0

    @property
    def holds(self) -> bool:
        return self.residual <= self.tolerance

    def markdown(self) -> str:
        left, right = (
            latex(side, 6 if np.ndim(side) == 0 else 4, self.size, ENTRIES_SHOWN)
            for side in (self.left, self.right)
        )
        sign = {"=": "=", "<=": r"\le", "<": r"\lt"}[self.relation]
        sides = (
            rf"\underset{{{name}}}{{\underbrace{{{value}}}}}"
            for name, value in ((self.left_name, left), (self.right_name, right))
        )
        return "$$" + rf" \;{sign}\; ".join(sides) + "$$"

    def __str__(self) -> str:
        left, right = (plain(side, 6, self.size, 6) for side in (self.left, self.right))
        return f"{self.left_name}: {left} {self.relation} {self.right_name}: {right}"


@dataclass(frozen=True)
class Report:
    """The claims of one identity on one sample."""

    title: str
    statement: str
    data: str
    claims: list[Claim]

    @property
    def passed(self) -> bool:
        return bool(self.claims) and all(claim.holds for claim in self.claims)

    @property
    def residual(self) -> float:
        return max((claim.residual for claim in self.claims), default=np.inf)

    def _verdict(self) -> str:
        outcome = "Holds" if self.passed else "FAILS"
        return f"{outcome} on {self.data}; relative residual {self.residual:.2g}"

    def _repr_markdown_(self) -> str:
        sides = [claim.markdown() for claim in self.claims]
        mark = "✓" if self.passed else "✗"
        heading = f"**{self.title}**"
        return "\n\n".join([heading, f"$${self.statement}$$", *sides, f"{mark} {self._verdict()}"])

    def __repr__(self) -> str:
        lines = [f"  {claim}{'' if claim.holds else '  <- false'}" for claim in self.claims]
        return "\n".join([self.title, *lines, self._verdict()])
