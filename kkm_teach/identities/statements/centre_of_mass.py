"""Lengths and distances in feature space, from the kernel alone."""

from kkm_teach.derivation.centroids import pair_distances
from kkm_teach.identities.claims import Claim
from kkm_teach.identities.declaration import Claims, Formula, identity
from kkm_teach.identities.proofs import Equations, Proof, symbols
from kkm_teach.identities.sample import Sample
from kkm_teach.kernels import squared_distances


def prove_distance() -> Equations:
    F = symbols("phi", 2, 3)
    yield squared_distances(F, F), pair_distances(F @ F.T)


@identity(
    number=1,
    lesson=3,
    title="Distance between two points",
    statement=r"\|\phi(x)-\phi(z)\|^2 = \kappa(x,x) - 2\kappa(x,z) + \kappa(z,z)",
    conditions="Any valid kernel.",
    formula=pair_distances,
    wrong_formula=lambda K: K.diagonal()[:, None] - K + K.diagonal(),
    proof=Proof("fixed size", "two points with three symbolic features.", prove_distance),
    exact=True,
)
def check_distance(s: Sample, formula: Formula) -> Claims:
    explicit = squared_distances(s.F, s.F)
    yield Claim(r"\text{from features}", explicit, "=", r"\text{from } K", formula(s.K), s.K)
