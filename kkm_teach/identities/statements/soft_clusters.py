"""Weighted points, fuzzy c-means and soft k-means."""

import numpy as np

from kkm_teach.arrays import Matrix, Scalar
from kkm_teach.derivation.centroids import weighted_distances
from kkm_teach.derivation.membership import membership
from kkm_teach.derivation.soft import (
    fuzzy_cmeans,
    fuzzy_memberships,
    soft_kmeans,
    soft_memberships,
    soft_objective,
    weighted_membership,
    weighted_scatter,
)
from kkm_teach.identities.claims import Claim
from kkm_teach.identities.declaration import Claims, Formula, identity
from kkm_teach.identities.proofs import Equations, Proof, symbols
from kkm_teach.identities.sample import ConditionNotMet, Sample
from kkm_teach.kernels import squared_distances


def weighted_means(F: Matrix, A: Matrix) -> Matrix:
    return (A.T @ F) / A.sum(axis=0)[:, None]


def cost(F: Matrix, A: Matrix, centres: Matrix) -> Scalar:
    return (A * squared_distances(F, centres)).sum()


def blurred(s: Sample) -> Matrix:
    """The sample's partition, mixed half and half with random memberships."""
    return (membership(s.labels) + s.rng().dirichlet(np.ones(s.N), s.n)) / 2


def means_are_best(s: Sample, A: Matrix) -> Claim:
    means = weighted_means(s.F, A)
    nudged = means + 0.1 * s.F.std(axis=0) * s.rng().normal(size=means.shape)
    ours, other = cost(s.F, A, means), cost(s.F, A, nudged)
    return Claim(r"\text{weighted means}", ours, "<=", r"\text{nudged centres}", other, s.K)


def prove_weighted_kmeans() -> Equations:
    import sympy

    F, c = symbols("phi", 3, 1), symbols("c", 2, 1)
    root_w, labels = symbols("r", 3, positive=True), [0, 0, 1]
    K, A = F @ F.T, weighted_membership(labels, root_w**2)
    means, s = weighted_means(F, A), A.sum(axis=0)
    scatter = weighted_scatter(K, A)
    yield cost(F, A, c), scatter + s @ ((c - means) ** 2).sum(axis=1)
    Kw = K * np.outer(root_w, root_w)
    Yw = weighted_membership(labels, root_w) / np.array([sympy.sqrt(total) for total in s])
    yield scatter, Kw.trace() - (Yw.T @ Kw @ Yw).trace()
    yield Yw.T @ Yw, np.eye(2, dtype=int)


def over_one_denominator(gap: Scalar) -> Scalar:
    return gap.together().as_numer_denom()[0].expand()


@identity(
    number=42,
    lesson=8,
    title="Weighted kernel k-means",
    statement=(
        r"\begin{gathered} \min_{c} \sum_i w_i \|\phi_i - c_{f(i)}\|^2"
        r" = \operatorname{tr}(K_w) - \operatorname{tr}(Y_w^\top K_w Y_w) \\"
        r" (K_w)_{ij} = \sqrt{w_i w_j}\,K_{ij}, \quad (Y_w)_{ik} = A_{ik}\sqrt{w_i/s_k},"
        r" \quad Y_w^\top Y_w = I \end{gathered}"
    ),
    conditions="Weights $w_i > 0$, which sum to $s_k$ in cluster $k$. The check draws them.",
    formula=weighted_scatter,
    wrong_formula=lambda K, A: weighted_scatter(K, A > 0),
    proof=Proof(
        "fixed size",
        "three points on a line in two clusters, with symbolic weights and centres.",
        prove_weighted_kmeans,
        over_one_denominator,
    ),
)
def check_weighted_kmeans(s: Sample, formula: Formula) -> Claims:
    w = s.rng().integers(1, 6, s.n).astype(float)
    A = weighted_membership(s.labels, w)
    means = weighted_means(s.F, A)
    explicit = cost(s.F, A, means)
    Kw, Yw = s.K * np.sqrt(np.outer(w, w)), np.sqrt(A / A.sum(axis=0))
    traces = Kw.trace() - (Yw.T @ Kw @ Yw).trace()
    yield means_are_best(s, A)
    yield Claim(
        r"\text{from features}", explicit, "=", r"\text{from } K", formula(s.K, A), Kw.trace()
    )
    yield Claim(r"\text{from features}", explicit, "=", r"\text{from traces}", traces, Kw.trace())
    yield Claim(r"Y_w^\top Y_w", Yw.T @ Yw, "=", "I", np.eye(s.N))
    d, dual = squared_distances(s.F, means), weighted_distances(s.K, A)
    yield Claim(r"d \text{ from features}", d, "=", r"d \text{ from } K", dual, s.K)


def prove_fuzzy_cmeans() -> Equations:
    d, (u, v) = symbols("d", 3, positive=True), symbols("u", 2)
    row, least = np.array([u, v, 1 - u - v]), 1 / (1 / d).sum()
    yield row**2 @ d, least + (row - least / d) ** 2 @ d


@identity(
    number=44,
    lesson=8,
    title="Fuzzy c-means",
    statement=(
        r"\begin{gathered} J_q = \sum_{i,k} U_{ik}^q d_{ik}"
        r" \text{ is least at } U_{ik} \propto d_{ik}^{-1/(q-1)}, \\"
        r" \text{where } J_q = \sum_i \Big(\sum_k d_{ik}^{-1/(q-1)}\Big)^{1-q} \end{gathered}"
    ),
    conditions=(
        "Rows of $U$ are non-negative and sum to 1, $q > 1$ and every $d_{ik} > 0$. The best "
        "centres are means weighted by $U_{ik}^q$, so alternating never raises $J_q$."
    ),
    formula=fuzzy_memberships,
    wrong_formula=lambda d, q: fuzzy_memberships(d**2, q),
    proof=Proof(
        "fixed size",
        "for q = 2 and three clusters, any row costs the stated least value plus a sum of squares.",
        prove_fuzzy_cmeans,
        over_one_denominator,
    ),
)
def check_fuzzy_cmeans(s: Sample, formula: Formula) -> Claims:
    q, U = (2, 1.5, 3, 2.5)[s.seed % 4], blurred(s)
    d = squared_distances(s.F, weighted_means(s.F, U**q))
    if d.min() <= 1e-20 * s.K.trace():
        raise ConditionNotMet("A point lies on a centre, and the formula needs every d_ik > 0.")
    best = (formula(d, q) ** q * d).sum()
    closed = ((d ** (-1 / (q - 1))).sum(axis=1) ** (1 - q)).sum()
    yield means_are_best(s, U**q)
    yield Claim(rf"J_{{{q}}} \text{{ at the best }} U", best, "=", r"\text{closed form}", closed)
    yield Claim(r"\text{best } U", best, "<=", r"\text{another } U", (U**q * d).sum())
    J = [weighted_scatter(s.K, step**q) for step in fuzzy_cmeans(s.K, U, q, max_passes=3)]
    yield Claim(r"\text{after each pass}", J[1:], "<=", r"\text{before it}", J[:-1], s.K.trace())


def prove_soft_kmeans() -> Equations:
    import sympy

    F, u = symbols("phi", 2, 1), symbols("u", 2, positive=True)
    K, U = F @ F.T, np.column_stack([u, 1 - u])
    trace_form = K.trace() - ((U.T @ K @ U).diagonal() / U.sum(axis=0)).sum()
    yield weighted_scatter(K, U), trace_form
    yield cost(F, U, weighted_means(F, U)), trace_form
    share, d, t, Z = symbols("a", 4, positive=True)
    best = sympy.exp(-d / t) / Z
    yield (
        share * d + t * share * sympy.log(share),
        sympy.expand(t * share * (sympy.log(share / best) - sympy.log(Z))),
    )


@identity(
    number=45,
    lesson=8,
    title="Soft k-means",
    statement=(
        r"\begin{gathered} \sum_{i,k} U_{ik} d_{ik}"
        r" = \operatorname{tr}(K) - \operatorname{tr}(D_U U^\top K U) \\"
        r" J_t = \sum_{i,k} U_{ik} (d_{ik} + t \ln U_{ik})"
        r" \text{ is least at } U_{ik} \propto e^{-d_{ik}/t}, \text{ where} \\"
        r" J_t = -t \sum_i \ln \sum_k e^{-d_{ik}/t}, \quad"
        r" 0 \le \sum_i \min_k d_{ik} - J_t \le n t \ln N \end{gathered}"
    ),
    conditions=(
        "Rows of $U$ are non-negative and sum to 1, $D_U$ divides by its column sums, and $t > 0$. "
        "The centres are means weighted by $U$. Alternating never raises $J_t$."
    ),
    formula=soft_memberships,
    wrong_formula=lambda d, t: soft_memberships(np.sqrt(d), t),
    proof=Proof(
        "fixed size",
        "the trace form for two points on a line in two clusters, and the rewriting of each term "
        "that finds the best U. The inequalities are argued in the lesson.",
        prove_soft_kmeans,
        over_one_denominator,
    ),
)
def check_soft_kmeans(s: Sample, formula: Formula) -> Claims:
    from scipy.special import logsumexp, xlogy

    U, scale = blurred(s), s.K.trace()
    d = squared_distances(s.F, weighted_means(s.F, U))
    t = d.mean() / 2 or 1.0
    best, other = ((rows * d + t * xlogy(rows, rows)).sum() for rows in (formula(d, t), U))
    closed, hard = -t * logsumexp(-d / t, axis=1).sum(), d.min(axis=1).sum()
    scatter = weighted_scatter(s.K, U)
    yield Claim(r"\text{from features}", (U * d).sum(), "=", r"\text{from } K", scatter, scale)
    yield Claim(r"J_t \text{ at the best } U", best, "=", r"\text{closed form}", closed, d.sum())
    yield Claim(r"\text{best } U", best, "<=", r"\text{another } U", other, d.sum())
    yield Claim("J_t", best, "<=", r"\text{hard cost}", hard, d.sum())
    allowance = s.n * t * np.log(s.N)
    yield Claim(r"\text{hard cost}", hard, "<=", r"J_t + n t \ln N", best + allowance, d.sum())
    J = [soft_objective(s.K, step, t) for step in soft_kmeans(s.K, U, t, max_passes=3)]
    yield Claim(r"\text{after each pass}", J[1:], "<=", r"\text{before it}", J[:-1], scale)
