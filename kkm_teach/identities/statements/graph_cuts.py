"""The Laplacian, and the two balanced cuts that are kernel k-means in disguise."""

from itertools import combinations

import numpy as np

from kkm_teach.arrays import Labels, Matrix, Scalar
from kkm_teach.derivation.centroids import pair_distances
from kkm_teach.derivation.cuts import (
    degrees,
    laplacian,
    normalised_cut,
    normalised_cut_kernel,
    ratio_cut,
    ratio_cut_kernel,
)
from kkm_teach.derivation.membership import membership, normalised_membership
from kkm_teach.derivation.scatter import within_scatter
from kkm_teach.derivation.soft import weighted_membership, weighted_scatter
from kkm_teach.identities.claims import Claim
from kkm_teach.identities.declaration import Claims, Formula, identity
from kkm_teach.identities.proofs import Equations, Proof, symbols, symmetric_symbols
from kkm_teach.identities.sample import Sample

GRAPH = (
    r"$M$ is symmetric, with no negative entry. The check joins every two points of the sample by "
    r"an edge of weight $1/(1 + \Delta_{ij}/\bar\Delta)$, where $\bar\Delta$ is the mean."
)


def graph_of(s: Sample) -> Matrix:
    Delta = pair_distances(s.K).clip(0)
    Delta = Delta + Delta.T
    return 1 / (1 + Delta / (Delta.mean() or 1)) - np.eye(s.n)


def edges_leaving(M: Matrix, labels: Labels) -> Matrix:
    return np.array([M[labels == k][:, labels != k].sum() for k in np.unique(labels)])


def explicit_scatter(K: Matrix, labels: Labels, w: Matrix) -> Scalar:
    """The weighted scatter of feature vectors that come from factorising K."""
    values, vectors = np.linalg.eigh(K)
    F = vectors * np.sqrt(values.clip(0))
    clusters = [(F[labels == k], w[labels == k]) for k in np.unique(labels)]
    return sum(u @ ((rows - u @ rows / u.sum()) ** 2).sum(axis=1) for rows, u in clusters)


def prove_laplacian_form() -> Equations:
    M, v = symmetric_symbols("M", 4), symbols("v", 4)
    yield (
        v @ laplacian(M) @ v,
        sum(M[i, j] * (v[i] - v[j]) ** 2 for i, j in combinations(range(4), 2)),
    )


@identity(
    number=39,
    lesson=10,
    title="The Laplacian measures disagreement along edges",
    statement=(
        r"\begin{gathered} v^\top L v = \tfrac12 \sum_{i,j} M_{ij}\,(v_i - v_j)^2 \ge 0 \\"
        r" \#\{j : e_j = 0\} = \text{number of pieces of the graph} \end{gathered}"
    ),
    conditions=GRAPH + " To count pieces, it then deletes the edges between clusters.",
    formula=laplacian,
    wrong_formula=lambda M: np.eye(len(M)) - M,
    proof=Proof(
        "fixed size",
        "the quadratic form, on four points with symbolic weights.",
        prove_laplacian_form,
    ),
)
def check_laplacian_form(s: Sample, formula: Formula) -> Claims:
    M, v = graph_of(s), s.rng().normal(size=s.n)
    along_edges = (M * np.subtract.outer(v, v) ** 2).sum() / 2
    yield Claim(
        r"v^\top L v", v @ formula(M) @ v, "=", r"\text{edge by edge}", along_edges, M.sum()
    )
    e = np.linalg.eigvalsh(formula(M * np.equal.outer(s.labels, s.labels)))
    yield Claim("0", 0, "<=", "e_1", e[0], s.n)
    yield Claim(r"\text{zero eigenvalues}", int((abs(e) < 1e-9).sum()), "=", r"\text{pieces}", s.N)


def prove_ratio_cut() -> Equations:
    M, (shift,), labels = symmetric_symbols("M", 5), symbols("s", 1), np.array([0, 0, 1, 1, 1])
    L, A = laplacian(M), membership(labels)
    yield ratio_cut(M, labels), ((A.T @ L @ A).diagonal() / A.sum(axis=0)).sum()
    W = within_scatter(ratio_cut_kernel(M, shift), labels)
    yield W, ratio_cut(M, labels) + shift * (5 - 2) - L.trace()


@identity(
    number=40,
    lesson=10,
    title="Ratio cut, its relaxation and its kernel",
    statement=(
        r"\begin{gathered} \mathrm{RatioCut} = \operatorname{tr}(Y^\top L Y) \ge e_1 + \dots + e_N,"
        r" \qquad \mathrm{cut}_k \ge e_2\, n_k (n - n_k)/n \\"
        r" K = sI - L \;\Rightarrow\; W = \mathrm{RatioCut} + s(n - N) - \operatorname{tr}(L)"
        r" \end{gathered}"
    ),
    conditions=GRAPH + " The kernel is valid for $s \\ge e_n$, and the check takes $s = e_n$.",
    formula=ratio_cut,
    wrong_formula=lambda M, labels: ratio_cut(M, labels) / 2,
    proof=Proof(
        "fixed size",
        "the two equalities, for clusters of two and three points with symbolic weights and shift.",
        prove_ratio_cut,
    ),
)
def check_ratio_cut(s: Sample, formula: Formula) -> Claims:
    M, Y, sizes = graph_of(s), normalised_membership(s.labels), np.bincount(s.labels)
    L, value, name = laplacian(M), formula(M, s.labels), r"\mathrm{RatioCut}"
    e = np.linalg.eigvalsh(L)
    yield Claim(name, value, "=", r"\operatorname{tr}(Y^\top L Y)", np.trace(Y.T @ L @ Y), e)
    yield Claim(r"e_1 + \dots + e_N", e[: s.N].sum(), "<=", name, value, e)
    bounds, cuts = e[1] * sizes * (s.n - sizes) / s.n, edges_leaving(M, s.labels)
    yield Claim(r"e_2\, n_k (n - n_k)/n", bounds, "<=", r"\mathrm{cut}_k", cuts, e)
    W = explicit_scatter(ratio_cut_kernel(M, e[-1]), s.labels, np.ones(s.n))
    constant = e[-1] * (s.n - s.N) - L.trace()
    yield Claim("W", W, "=", name + r" + \text{constant}", value + constant, s.n * e)


def ncut_constant(M: Matrix, N: int, shift: Scalar) -> Scalar:
    return shift * (len(M) - N) + (M.diagonal() / degrees(M)).sum() - N


def prove_normalised_cut() -> Equations:
    M, (shift,), labels = symmetric_symbols("M", 3), symbols("s", 1), np.array([0, 0, 1])
    # Naming the degrees, and letting the loops make up the rest, keeps the denominators short.
    np.fill_diagonal(M, symbols("w", 3) - degrees(M) + M.diagonal())
    W = weighted_scatter(normalised_cut_kernel(M, shift), weighted_membership(labels, degrees(M)))
    yield W, normalised_cut(M, labels) + ncut_constant(M, 2, shift)


@identity(
    number=43,
    lesson=10,
    title="Normalised cut is weighted kernel k-means",
    statement=(
        r"\begin{gathered} w_i = G_{ii}, \quad K = sG^{-1} + G^{-1} M G^{-1} \;\Rightarrow \\"
        r" \sum_i w_i\, d_{i,f(i)} = \mathrm{Ncut} + s(n - N) + \operatorname{tr}(G^{-1}M) - N"
        r" \end{gathered}"
    ),
    conditions=GRAPH
    + " Every degree is positive. The kernel is valid for $s \\ge 1$; here $s = 1$.",
    formula=normalised_cut_kernel,
    wrong_formula=lambda M, shift: np.diag(shift / degrees(M)) + M,
    proof=Proof(
        "fixed size",
        "the equality, for clusters of two points and one, with symbolic weights and shift.",
        prove_normalised_cut,
    ),
)
def check_normalised_cut(s: Sample, formula: Formula) -> Claims:
    M = graph_of(s)
    K, w = formula(M, 1), M.sum(axis=1)
    ncut = (edges_leaving(M, s.labels) / np.bincount(s.labels, w)).sum()
    W, from_cut = explicit_scatter(K, s.labels, w), ncut + ncut_constant(M, s.N, 1)
    yield Claim(
        r"\sum_i w_i\, d_{i,f(i)}", W, "=", r"\mathrm{Ncut} + \text{constant}", from_cut, s.n
    )
    yield Claim("0", 0, "<=", r"\text{least eigenvalue of } K", np.linalg.eigvalsh(K)[0], K)
