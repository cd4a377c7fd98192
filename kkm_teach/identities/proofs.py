"""Proofs that SymPy verifies, labelled with how far they reach."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from kkm_teach.arrays import Matrix

Equations = Iterable[tuple[Any, Any]]


@dataclass(frozen=True)
class Proof:
    """Pairs of symbolic expressions, or of arrays of them, whose differences must vanish.

    A "general" proof holds for any number of points. A "fixed size" proof has symbolic entries
    but one shape. `scope` tells the reader exactly what was proved. `simplify` brings a
    difference to normal form; the default multiplies out and cancels rational functions.
    """

    kind: Literal["general", "fixed size"]
    scope: str
    equations: Callable[[], Equations]
    simplify: Callable[[Any], Any] | None = None

    def verify(self) -> bool:
        import sympy

        simplify = self.simplify or (lambda gap: sympy.expand(gap) and sympy.cancel(gap))
        gaps = [gap for left, right in self.equations() for gap in np.ravel(left - right)]
        return bool(gaps) and all(simplify(sympy.sympify(gap)) == 0 for gap in gaps)


def symbols(name: str, *shape: int, **assumptions: bool) -> Matrix:
    """An array of distinct real symbols, which the functions in `derivation` accept as numbers."""
    import sympy

    return sympy.symarray(name, shape, real=True, **assumptions)


def symmetric_symbols(name: str, n: int) -> Matrix:
    """A symmetric n x n array of symbols."""
    upper = np.triu(symbols(name, n, n))
    return upper + np.triu(upper, 1).T
