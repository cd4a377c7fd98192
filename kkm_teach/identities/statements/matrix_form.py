"""Kernel k-means as matrix algebra: A and D, the assignment rule, the trace and Lloyd's step."""

from dataclasses import replace

import numpy as np

from kkm_teach.arrays import Labels, Matrix, Scalar
from kkm_teach.derivation.centroids import centroid_distances, new_distances
from kkm_teach.derivation.lloyd import dual_kmeans, own_distances, reassign, rounding
from kkm_teach.derivation.membership import (
    centroids,
    inverse_sizes,
    membership,
    normalised_membership,
)
from kkm_teach.derivation.partitions import all_partitions
from kkm_teach.identities.claims import Claim
from kkm_teach.identities.declaration import Claims, Formula, identity
from kkm_teach.identities.explicit import scatter_of
from kkm_teach.identities.proofs import Equations, Proof, symbols, symmetric_symbols
from kkm_teach.identities.sample import Sample
from kkm_teach.kernels import centre, squared_distances

FIVE_LABELS = np.array([0, 1, 0, 1, 1])
FIVE_POINTS = "five points with two symbolic features, in clusters of two and three."


def means(F: Matrix, labels: Labels) -> Matrix:
    """The centroids by plain averaging, with no membership matrix."""
    return np.array([F[labels == k].mean(axis=0) for k in np.unique(labels)])


def explicit_distances(F: Matrix, labels: Labels) -> Matrix:
    """d, measured between feature vectors."""
    return squared_distances(F, means(F, labels))


def explicit_objective(F: Matrix, labels: Labels) -> Scalar:
    """W, measured between feature vectors."""
    return sum(scatter_of(F[labels == k]) for k in set(labels))


def averaging(labels: Labels, like: Matrix) -> Matrix:
    """A D, in fractions unless `like` holds floats."""
    A = membership(labels)
    return A @ inverse_sizes(A, exact=like.dtype == object)


def prove_membership_algebra() -> Equations:
    from sympy import sqrt

    v = symbols("v", 4)
    for labels in (*all_partitions(4, 2), *all_partitions(4, 3)):
        A = membership(labels)
        D = inverse_sizes(A, exact=True)
        Y, projector = A @ np.vectorize(sqrt)(D), A @ D @ A.T
        yield projector @ (projector @ v), projector @ v
        yield Y @ Y.T, projector
        yield np.array([D @ A.T @ A, Y.T @ Y]), np.eye(len(D), dtype=int)
        yield np.append(projector.sum(axis=1), projector.trace()), np.array([1, 1, 1, 1, len(D)])


@identity(
    number=25,
    lesson=6,
    title="Membership algebra",
    statement=r"\begin{gathered} A^\top A = D^{-1}, \qquad Y^\top Y = I, \qquad "
    r"ADA^\top = YY^\top \\ (YY^\top)^2 = YY^\top, \qquad YY^\top\mathbf{1} = \mathbf{1}, \qquad "
    r"\operatorname{rank}(YY^\top) = N \end{gathered}",
    conditions="No cluster is empty.",
    formula=inverse_sizes,
    wrong_formula=lambda A: np.diag(A.sum(axis=0)),
    proof=Proof(
        "fixed size",
        "every partition of four points into two or three clusters, in exact arithmetic.",
        prove_membership_algebra,
    ),
)
def check_membership_algebra(s: Sample, formula: Formula) -> Claims:
    A, Y = membership(s.labels), normalised_membership(s.labels)
    D = formula(A)
    projector = A @ D @ A.T
    yield Claim(r"A^\top A", A.T @ A, "=", "D^{-1}", np.linalg.inv(D))
    yield Claim(r"Y^\top Y", Y.T @ Y, "=", "I", np.eye(s.N))
    yield Claim(r"ADA^\top", projector, "=", r"YY^\top", Y @ Y.T)
    yield Claim(r"(ADA^\top)^2", projector @ projector, "=", r"ADA^\top", projector)
    yield Claim(r"ADA^\top\mathbf{1}", projector.sum(axis=1), "=", r"\mathbf{1}", np.ones(s.n))
    yield Claim(r"\text{trace, a projector's rank}", projector.trace(), "=", "N", s.N)


def centroid_gram(K: Matrix, labels: Labels) -> Matrix:
    """D A' K A D."""
    AD = averaging(labels, K)
    return AD.T @ K @ AD


def prove_centroid_product() -> Equations:
    F = symbols("phi", 5, 2)
    mu = means(F, FIVE_LABELS)
    yield mu, centroids(F, FIVE_LABELS)
    yield mu @ mu.T, centroid_gram(F @ F.T, FIVE_LABELS)


@identity(
    number=26,
    lesson=6,
    title="Centroids as a product",
    statement=r"F^\top AD = \begin{bmatrix} \mu_0 & \cdots & \mu_{N-1} \end{bmatrix}, \qquad "
    r"\mu_a^\top\mu_b = (DA^\top KAD)_{ab}",
    conditions="Any valid kernel; no cluster is empty.",
    formula=centroid_gram,
    wrong_formula=lambda K, labels: averaging(labels, K).T @ K @ membership(labels),
    proof=Proof("fixed size", FIVE_POINTS, prove_centroid_product),
    exact=True,
)
def check_centroid_product(s: Sample, formula: Formula) -> Claims:
    mu = means(s.F, s.labels)
    yield Claim(r"\text{averages}", mu.T, "=", r"F^\top AD", centroids(s.F, s.labels).T, s.F)
    yield Claim(r"\mu_a^\top\mu_b", mu @ mu.T, "=", r"DA^\top KAD", formula(s.K, s.labels), s.K)


def scores(K: Matrix, labels: Labels, K_new: Matrix) -> Matrix:
    """The two terms of the distance that depend on the cluster."""
    return -2 * K_new @ averaging(labels, K) + centroid_gram(K, labels).diagonal()


def prove_dual_assignment() -> Equations:
    F, new = symbols("phi", 5, 2), symbols("x", 1, 2)
    K, K_new, own = F @ F.T, new @ F.T, (new**2).sum(axis=1)
    explicit = squared_distances(new, means(F, FIVE_LABELS))
    yield explicit, new_distances(K, FIVE_LABELS, K_new, own)
    yield explicit, own + scores(K, FIVE_LABELS, K_new)


@identity(
    number=27,
    lesson=6,
    title="The assignment rule from K alone",
    statement=r"\|\phi(x)-\mu_k\|^2 = \kappa(x,x) - 2\,(k_x^\top AD)_k + (DA^\top KAD)_{kk}",
    conditions="Any valid kernel and any point $x$; the check takes one midway between the first "
    "and last points. The first term may be dropped to choose $k$, but not to report a distance.",
    formula=new_distances,
    wrong_formula=lambda K, labels, K_new, own: scores(K, labels, K_new),
    proof=Proof("fixed size", f"a symbolic new point and {FIVE_POINTS}", prove_dual_assignment),
    exact=True,
)
def check_dual_assignment(s: Sample, formula: Formula) -> Claims:
    new = (s.X[:1] + s.X[-1:]) / 2
    F = replace(s, X=np.vstack([s.X, new])).F
    explicit = squared_distances(F[-1:], means(F[:-1], s.labels))[0]
    K_new = s.kernel(new, s.X)
    dual = formula(s.K, s.labels, K_new, s.kernel(new).diagonal())[0]
    chosen = explicit[scores(s.K, s.labels, K_new).argmin()]
    yield Claim(r"\text{from features}", explicit, "=", r"\text{from } K", dual, s.K)
    yield Claim(
        r"\text{least}", explicit.min(), "=", r"\text{chosen without } \kappa(x,x)", chosen, s.K
    )


def trace_objective(K: Matrix, labels: Labels) -> Scalar:
    """tr(K) - tr(Y' K Y). The second trace is that of A' K A D, which needs no square root."""
    return K.trace() - (membership(labels).T @ K @ averaging(labels, K)).trace()


def residuals(F: Matrix, labels: Labels) -> Matrix:
    """F - A D A' F."""
    return F - averaging(labels, F) @ (membership(labels).T @ F)


def prove_trace_form() -> Equations:
    F = symbols("phi", 5, 2)
    W = explicit_objective(F, FIVE_LABELS)
    yield W, (residuals(F, FIVE_LABELS) ** 2).sum()
    yield W, trace_objective(F @ F.T, FIVE_LABELS)
    K = symmetric_symbols("K", 5)
    yield trace_objective(K, FIVE_LABELS), trace_objective(centre(K), FIVE_LABELS)


@identity(
    number=28,
    lesson=6,
    title="The objective as a trace",
    statement=r"\begin{gathered} W = \|F - ADA^\top F\|_{\mathrm{Frob}}^2 \\ "
    r"= \operatorname{tr}(K) - \operatorname{tr}(Y^\top KY) "
    r"= \operatorname{tr}(K_c) - \operatorname{tr}(Y^\top K_cY) \end{gathered}",
    conditions="Any valid kernel; no cluster is empty.",
    formula=trace_objective,
    wrong_formula=lambda K, labels: K.trace() - centroid_gram(K, labels).trace(),
    proof=Proof("fixed size", FIVE_POINTS, prove_trace_form),
    exact=True,
)
def check_trace_form(s: Sample, formula: Formula) -> Claims:
    W, scale = explicit_objective(s.F, s.labels), s.K.trace()
    for name, value in (
        (r"\|F - ADA^\top F\|^2", (residuals(s.F, s.labels) ** 2).sum()),
        (r"\text{from } K", formula(s.K, s.labels)),
        (r"\text{from } K_c", formula(centre(s.K), s.labels)),
    ):
        yield Claim(r"W \text{ from features}", W, "=", name, value, scale)


def reassignment_gain(K: Matrix, old: Labels, new: Labels) -> Scalar:
    """What the points save by changing cluster while the centroids stand still."""
    d = centroid_distances(K, old)
    return (own_distances(d, old) - own_distances(d, new)).sum()


def fall(K: Matrix, old: Labels, new: Labels) -> Scalar:
    """That, and what the surviving centroids then save by moving."""
    survivors, sizes = np.unique(new, return_counts=True)
    shifts = averaging(new, K) - averaging(old, K)[:, survivors]
    return reassignment_gain(K, old, new) + sizes @ (shifts.T @ K @ shifts).diagonal()


def prove_lloyd_step() -> Equations:
    F, old = symbols("phi", 4, 1), np.array([0, 1, 2, 1])
    for new in np.array([[0, 0, 2, 1], [0, 0, 2, 2]]):
        yield explicit_objective(F, old) - explicit_objective(F, new), fall(F @ F.T, old, new)


@identity(
    number=29,
    lesson=6,
    title="Lloyd's step never raises W",
    statement=r"W - W^{\text{new}} = \sum_i \bigl(d_{i,f(i)} - \min_k d_{ik}\bigr) "
    r"+ \sum_k n_k^{\text{new}}\,\|\mu_k^{\text{new}} - \mu_k\|^2 \;\ge\; 0",
    conditions="$K_c$ is positive semi-definite, and the last sum is over the clusters that "
    "survive. If tied points stay put, every change lowers $W$ strictly, so the loop ends.",
    formula=fall,
    wrong_formula=reassignment_gain,
    proof=Proof(
        "fixed size",
        "the equality, for four points with one symbolic feature and two reassignments, "
        "one of which empties a cluster.",
        prove_lloyd_step,
    ),
    exact=True,
)
def check_lloyd_step(s: Sample, formula: Formula) -> Claims:
    new = reassign(centroid_distances(s.K, s.labels), s.labels, rounding(s.K.diagonal()))
    before, after = explicit_objective(s.F, s.labels), explicit_objective(s.F, new)
    promised, scale = formula(s.K, s.labels, new), s.K.trace()
    yield Claim(
        r"\text{fall, from features}", before - after, "=", r"\text{the two sums}", promised, scale
    )
    moved = (new != s.labels).any()
    yield Claim(r"W^{\text{new}}", after, "<" if moved else "=", "W", before, scale)
    end = dual_kmeans(s.K, s.labels)
    least = explicit_distances(s.F, end.labels).min(axis=1).sum()
    yield Claim(
        r"W \text{ when the loop ends}", end.objective, "=", r"\sum_i \min_k d_{ik}", least, scale
    )


def prove_invariances() -> Equations:
    K, u, (a,) = symmetric_symbols("K", 5), symbols("u", 5), symbols("a", 1)
    d = centroid_distances(K, FIVE_LABELS)
    yield d * a, centroid_distances(K * a + np.add.outer(u, u), FIVE_LABELS)
    yield d, centroid_distances(centre(K), FIVE_LABELS)


@identity(
    number=30,
    lesson=6,
    title="Changes to K that change nothing",
    statement=r"K \to aK + u\mathbf{1}^\top + \mathbf{1}u^\top \quad\text{gives}\quad "
    r"d_{ik} \to a\,d_{ik}",
    conditions="Any $a > 0$ and any vector $u$; the check takes $a = 3$ and a random $u$. So "
    "centring changes no assignment. The linear kernel gives ordinary k-means.",
    formula=centroid_distances,
    wrong_formula=lambda K, labels: K.diagonal()[:, None] - 2 * K @ averaging(labels, K),
    proof=Proof(
        "fixed size",
        "a symbolic 5 x 5 matrix K, with symbolic a and u, in clusters of two and three.",
        prove_invariances,
    ),
)
def check_invariances(s: Sample, formula: Formula) -> Claims:
    d, u = explicit_distances(s.F, s.labels), s.rng().normal(size=s.n) * s.K.max()
    changed = formula(3 * s.K + np.add.outer(u, u), s.labels)
    yield Claim(
        r"3d \text{ from features}", 3 * d, "=", r"d \text{ from the changed } K", changed, s.K
    )
    yield Claim(
        r"d \text{ from features}",
        d,
        "=",
        r"d \text{ from } K_c",
        formula(centre(s.K), s.labels),
        s.K,
    )
    linear, ordinary = s.X @ s.X.T, explicit_distances(s.X, s.labels)
    yield Claim(
        r"\text{ordinary k-means}",
        ordinary,
        "=",
        r"d \text{ from } XX^\top",
        formula(linear, s.labels),
        linear,
    )
