"""Checking and proving identities by name."""

from functools import cache

from numpy.typing import ArrayLike

from kkm_teach.catalogue import declared_in, look_up
from kkm_teach.identities import statements
from kkm_teach.identities.claims import IdentityError, Report
from kkm_teach.identities.declaration import Formula, Identity
from kkm_teach.identities.sample import make_sample
from kkm_teach.kernels import Kernel
from kkm_teach.notation import Shown


@cache
def all_identities() -> tuple[Identity, ...]:
    """Every identity of the course, in order."""
    return tuple(sorted(declared_in(statements, Identity), key=lambda found: found.number))


def find(name: str) -> Identity:
    """The identity of that name."""
    return look_up(name, {found.name: found for found in all_identities()}, "identity")


def check(
    name: str,
    X: ArrayLike | None = None,
    kernel: Kernel | None = None,
    labels: ArrayLike | None = None,
    *,
    formula: Formula | None = None,
    seed: int = 0,
) -> Report:
    """Compute both sides of an identity, and raise `IdentityError` if they differ.

    Give your own points X (linear kernel by default), kernel and labels; what you leave out is
    drawn at random from `seed`. Give `formula` to test your own code in place of the library's.
    """
    report = find(name).evaluate(make_sample(X, kernel, labels, seed), formula)
    if not report.passed:
        raise IdentityError(repr(report))
    return report


def prove(name: str) -> Shown:
    """Have SymPy verify the proof of an identity, and say how far that proof reaches."""
    found = find(name)
    if found.proof is None:
        raise ValueError(f"{name!r} is not algebraic: lesson {found.lesson} argues it in words.")
    if not found.proof.verify():
        raise IdentityError(f"SymPy could not verify the proof of {name!r}.")
    words = f"Proved by SymPy ({found.proof.kind}): {found.proof.scope}"
    return Shown(f"✓ {words}", words)
