"""Kernels as inner products: the polynomial map, the Gaussian, and unit-length features."""

from math import comb
from typing import Any

import numpy as np

from kkm_teach.arrays import Matrix
from kkm_teach.identities.claims import Claim
from kkm_teach.identities.declaration import Claims, Formula, identity
from kkm_teach.identities.proofs import Equations, Proof, symbols
from kkm_teach.identities.sample import ConditionNotMet, Sample
from kkm_teach.kernels import Gaussian, Polynomial, multi_indices, normalise, squared_distances

MOST_FEATURES = 5000
LARGEST_EXPONENT = 600  # exp overflows just above 709


def prove_polynomial_features() -> Equations:
    from sympy import factorial, prod, sqrt

    X = symbols("x", 2, 2)
    for p in (1, 2, 3):
        powers = multi_indices(2, p)
        weights = [sqrt(factorial(p) / prod(map(factorial, (*a, p - sum(a))))) for a in powers]
        F = np.column_stack([(X**a).prod(axis=1) for a in powers]) * weights
        yield F[0] @ F[1], Polynomial(p)(X)[0, 1]


@identity(
    number=2,
    lesson=2,
    title="The features of the polynomial kernel",
    statement=(
        r"\begin{gathered} (x^\top z+1)^p = \sum_{|a| \le p} \phi_a(x)\,\phi_a(z)"
        r"\quad \text{with } \tbinom{m+p}{p} \text{ terms,} \\"
        r"\phi_a(x) = \sqrt{\tfrac{p!}{a_1! \cdots a_m!\,(p-|a|)!}}\; x_1^{a_1} \cdots x_m^{a_m}"
        r"\end{gathered}"
    ),
    conditions="A whole number $p \\ge 1$. The check takes $p$ from a polynomial kernel, or 2.",
    formula=lambda X, p: Polynomial(p)(X),
    wrong_formula=lambda X, p: (X @ X.T) ** p + 1,
    proof=Proof(
        "fixed size", "two symbolic points in 2-D, degrees 1 to 3.", prove_polynomial_features
    ),
)
def check_polynomial_features(s: Sample, formula: Formula) -> Claims:
    p = s.kernel.degree if isinstance(s.kernel, Polynomial) else 2
    if (count := comb(s.X.shape[1] + p, p)) > MOST_FEATURES:
        raise ConditionNotMet(f"There are {count:,} features to write out. Use fewer columns.")
    F = Polynomial(p).features(s.X)
    yield Claim(r"\text{from features}", F @ F.T, "=", rf"(x^\top z+1)^{{{p}}}", formula(s.X, p))
    yield Claim(r"\text{features}", F.shape[1], "=", r"\tbinom{m+p}{p}", count)


def prove_gaussian_factors() -> Equations:
    from sympy import Symbol, exp

    X, sigma = symbols("x", 2, 2), Symbol("sigma", positive=True)
    g = [exp(-(x @ x) / (2 * sigma**2)) for x in X]
    kernel_value = exp(-squared_distances(X, X)[0, 1] / (2 * sigma**2))
    yield kernel_value, g[0] * exp(X[0] @ X[1] / sigma**2) * g[1]


def well_spaced(X: Matrix, gap: float, most: int = 6) -> Matrix:
    """The first few points that are at least `gap` apart."""
    kept = X[:1]
    while len(kept) < most and (clear := squared_distances(X, kept).min(axis=1) >= gap**2).any():
        kept = np.vstack([kept, X[clear.argmax()]])
    return kept


@identity(
    number=3,
    lesson=2,
    title="The Gaussian kernel in three factors",
    statement=(
        r"\begin{gathered} e^{-\|x-z\|^2/(2\sigma^2)} = g(x)\, e^{x^\top z/\sigma^2}\, g(z),"
        r"\qquad g(x) = e^{-\|x\|^2/(2\sigma^2)} \\"
        r"\text{and distinct points give a positive definite } K \end{gathered}"
    ),
    conditions="Any width. The check takes it from a Gaussian kernel, or from the data's spread.",
    formula=lambda X, sigma: Gaussian(sigma)(X),
    wrong_formula=lambda X, sigma: np.exp(-squared_distances(X, X) / sigma**2),
    proof=Proof(
        "fixed size", "the three factors, for two symbolic points in 2-D.", prove_gaussian_factors
    ),
)
def check_gaussian_factors(s: Sample, formula: Formula) -> Claims:
    X = s.X - s.X.mean(axis=0)  # the same distances, with the smallest factors
    sigma = s.kernel.sigma if isinstance(s.kernel, Gaussian) else np.sqrt(X.var(axis=0).sum()) or 1
    exponents = X @ X.T / sigma**2
    if exponents.max() > LARGEST_EXPONENT:
        raise ConditionNotMet("At so small a width the middle factor overflows. Try a larger one.")
    g = np.exp(-exponents.diagonal() / 2)
    product = g[:, None] * np.exp(exponents) * g
    yield Claim(r"\text{three factors}", product, "=", "K", formula(X, sigma))
    # With many points, or close ones, the least eigenvalue is positive but lost in rounding.
    few = well_spaced(X, sigma / 2)
    least = np.linalg.eigvalsh(formula(few, sigma))[0]
    yield Claim(r"\text{zero}", 0, "<", rf"\text{{least eigenvalue on {len(few)} points}}", least)


def prove_normalising() -> Equations:
    from sympy import sqrt

    F = symbols("phi", 2, 2, positive=True)
    unit = np.array([row / sqrt(row @ row) for row in F])
    yield unit @ unit.T, normalise(F @ F.T)
    yield squared_distances(unit, unit), 2 - 2 * normalise(F @ F.T)


def cancel_roots(gap: Any) -> Any:
    import sympy

    return sympy.together(sympy.expand(sympy.nsimplify(gap, rational=True))).cancel()


@identity(
    number=4,
    lesson=2,
    title="Normalising a kernel",
    statement=(
        r"\hat K_{ij} = \hat\phi_i^\top \hat\phi_j = \frac{K_{ij}}{\sqrt{K_{ii} K_{jj}}},"
        r"\qquad \|\hat\phi_i-\hat\phi_j\|^2 = 2 - 2\hat K_{ij}"
    ),
    conditions="$\\hat\\phi_i = \\phi_i / \\|\\phi_i\\|$, so every $K_{ii}$ must be positive.",
    formula=normalise,
    wrong_formula=lambda K: K / np.outer(K.diagonal(), K.diagonal()),
    proof=Proof(
        "fixed size", "two points with two positive features.", prove_normalising, cancel_roots
    ),
)
def check_normalising(s: Sample, formula: Formula) -> Claims:
    if (shortest := s.K.diagonal().min()) <= 0:
        raise ConditionNotMet("Some K_ii is not positive, so that point has no direction to keep.")
    unit = s.F / np.linalg.norm(s.F, axis=1, keepdims=True)
    # Features that come from factorising K are only as accurate as its largest entries allow.
    K_hat, scale = formula(s.K), max(1, 1e-5 * s.K.trace() / shortest)
    yield Claim(r"\text{from unit features}", unit @ unit.T, "=", r"\hat K", K_hat, scale)
    apart = squared_distances(unit, unit)
    yield Claim(r"\text{their squared distances}", apart, "=", r"2-2\hat K", 2 - 2 * K_hat, scale)
