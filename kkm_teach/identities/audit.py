"""The verdict on one identity that `kkm check` reports."""

from dataclasses import dataclass
from math import isfinite

from kkm_teach.identities.declaration import Identity
from kkm_teach.identities.sample import make_sample

# Linear, quadratic and Gaussian kernels, each with two clusters and with three.
SAMPLES = [make_sample(seed=seed) for seed in range(6)]


@dataclass(frozen=True)
class Verdict:
    """`residual` is the largest on any sample, or None if the sides could not be compared."""

    name: str
    statement: str
    passed: bool
    residual: float | None
    proof: str | None


def audit(identity: Identity) -> Verdict:
    """Check an identity on each standard sample, and verify its proof if it has one."""
    try:
        reports = [identity.evaluate(sample) for sample in SAMPLES]
    except (ArithmeticError, ValueError):
        return Verdict(identity.name, identity.statement, False, None, None)
    residual = max(report.residual for report in reports)
    proof = identity.proof
    return Verdict(
        identity.name,
        identity.statement,
        all(report.passed for report in reports) and (proof is None or proof.verify()),
        residual if isfinite(residual) else None,
        proof.kind if proof else None,
    )
