"""How Lloyd's loop falls short, and two remedies: single-point moves and k-means++."""

from itertools import islice, product
from math import log

import numpy as np

from kkm_teach.arrays import Labels, Matrix, Scalar, Vector, exact
from kkm_teach.derivation.centroids import centroid_distances, pair_distances, spread
from kkm_teach.derivation.lloyd import dual_kmeans, own_distances, reassign
from kkm_teach.derivation.membership import membership
from kkm_teach.derivation.moves import move_changes
from kkm_teach.derivation.partitions import all_objectives, all_partitions, renumber
from kkm_teach.derivation.scatter import total_scatter, within_pairs, within_scatter
from kkm_teach.identities.claims import Claim
from kkm_teach.identities.declaration import Claims, Formula, identity
from kkm_teach.identities.proofs import Equations, Proof, symbols, symmetric_symbols
from kkm_teach.identities.sample import ConditionNotMet, Sample
from kkm_teach.identities.statements.matrix_form import (
    FIVE_LABELS,
    explicit_distances,
    explicit_objective,
)
from kkm_teach.kernels import Gaussian, squared_distances

MOVES_TRIED = 6
UNIT_SQUARE = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
LEFT_RIGHT, TOP_BOTTOM = UNIT_SQUARE.T


def least_objective(K: Matrix, N: int) -> Scalar:
    """The true optimum, by listing every partition."""
    return all_objectives(K, all_partitions(len(K), N)).min()


def prove_single_move() -> Equations:
    others, n_b = symbols("n", 2, positive=True)
    x, mu_a, mu_b = symbols("x", 3)
    n_a = others + 1
    # W = sum_i x_i^2 - sum_k (sum of cluster k)^2 / n_k, and a move leaves the first term alone
    before = -n_a * mu_a**2 - n_b * mu_b**2
    after = -((n_a * mu_a - x) ** 2) / (n_a - 1) - (n_b * mu_b + x) ** 2 / (n_b + 1)
    d = np.array([[(x - mu_a) ** 2, (x - mu_b) ** 2]])
    yield after - before, move_changes(d, np.array([0]), np.array([n_a, n_b]))[0, 1]


@identity(
    number=18,
    lesson=7,
    title="The change in W when one point moves",
    statement=r"W^{\text{new}} - W = \frac{n_b}{n_b+1}\,d_{ib} - \frac{n_a}{n_a-1}\,d_{ia}",
    conditions="Point $i$ moves from cluster $a$, with $n_a \\ge 2$, to cluster $b$. Both "
    f"distances are taken before the move. The check tries up to {MOVES_TRIED} moves.",
    formula=move_changes,
    wrong_formula=lambda d, labels, sizes: d - own_distances(d, labels)[:, None],
    proof=Proof(
        "general",
        "clusters of any sizes, along one feature; both sides add up over the features.",
        prove_single_move,
    ),
    exact=True,
)
def check_single_move(s: Sample, formula: Formula) -> Claims:
    sizes = np.bincount(s.labels)
    free = np.flatnonzero(sizes[s.labels] > 1)
    allowed = ((i, b) for i, b in product(free, range(s.N)) if b != s.labels[i])
    if not (moves := list(islice(allowed, MOVES_TRIED))):
        raise ConditionNotMet("A move needs two clusters, one of them with at least two points.")
    after = [explicit_objective(s.F, np.where(np.arange(s.n) == i, b, s.labels)) for i, b in moves]
    actual = np.array(after) - explicit_objective(s.F, s.labels)
    changes = formula(centroid_distances(s.K, s.labels), s.labels, sizes)
    predicted = np.array([changes[move] for move in moves])
    yield Claim(
        r"\text{move and recompute}", actual, "=", r"\text{formula}", predicted, s.K.trace()
    )


def prove_local_minimum() -> Equations:
    width, height = sides = symbols("side", 2)
    K = (UNIT_SQUARE * sides) @ (UNIT_SQUARE * sides).T
    d = centroid_distances(K, TOP_BOTTOM)
    yield own_distances(d, 1 - TOP_BOTTOM) - own_distances(d, TOP_BOTTOM), height**2
    yield within_scatter(K, TOP_BOTTOM), width**2
    yield within_scatter(K, LEFT_RIGHT), height**2


@identity(
    number=24,
    lesson=7,
    title="A fixed point need not be the optimum",
    statement=r"\begin{gathered} \text{For } (0,0),\ (0,1),\ (3,0),\ (3,1), "
    r"\text{ top against bottom is a fixed point,} \\ "
    r"\text{yet } W_{\text{top, bottom}} = 9 \text{ and } W_{\text{left, right}} = 1 "
    r"\end{gathered}",
    conditions="The linear kernel and two clusters. The last claim uses the sample instead, and "
    "sets the loop's answer beside the true optimum.",
    formula=centroid_distances,
    wrong_formula=lambda K, labels: centroid_distances(K, labels) - K.diagonal()[:, None],
    proof=Proof(
        "fixed size",
        "for a rectangle of any width w and height h, each corner is nearer its own centroid by "
        "h², while the two splits cost w² and h².",
        prove_local_minimum,
    ),
    lists_partitions=True,
    exact=True,
)
def check_local_minimum(s: Sample, formula: Formula) -> Claims:
    X = exact(UNIT_SQUARE * [3, 1])
    d, stuck = formula(X @ X.T, TOP_BOTTOM), explicit_objective(X, TOP_BOTTOM)
    own, other = own_distances(d, TOP_BOTTOM), own_distances(d, 1 - TOP_BOTTOM)
    yield Claim(r"\text{to its own centroid}", own, "<", r"\text{to the other}", other)
    yield Claim(r"W_{\text{top, bottom}}", stuck, "=", r"\text{from } K", own.sum())
    best = explicit_objective(X, LEFT_RIGHT)
    yield Claim(r"W_{\text{left, right}}", best, "=", r"\min W", least_objective(X @ X.T, 2))
    reached = explicit_objective(s.F, dual_kmeans(s.K, s.labels).labels)
    least = least_objective(s.K, s.N)
    yield Claim(r"\min W \text{ of the sample}", least, "<=", r"\text{the loop's } W", reached, s.K)


def prove_extreme_widths() -> Equations:
    from sympy import exp

    X, (t,) = symbols("x", 5, 1), symbols("t", 1)
    W = within_scatter(np.vectorize(exp)(squared_distances(X, X) * (-t / 2)), FIVE_LABELS)
    # With t = 1 / sigma^2 and W = 0 at t = 0, the limit of sigma^2 W is the slope there.
    yield W.diff(t).subs(t, 0), explicit_objective(X, FIVE_LABELS)
    yield W.subs(t, 0), 0
    yield within_scatter(exact(np.eye(5)), FIVE_LABELS), 5 - 2


@identity(
    number=31,
    lesson=7,
    title="Extreme widths",
    statement=r"\begin{gathered} \sigma \to \infty: \quad \sigma^2 W \to W_{\text{linear}} \\ "
    r"\sigma \to 0: \quad K \to I, \quad W \to n - N, \quad \text{no point moves} \end{gathered}",
    conditions="The Gaussian kernel and a fixed partition; the narrow limit counts repeated points "
    "once. The check takes $\\sigma$ as 100 times the largest distance, where the gap is at most "
    "one part in 40,000, and as a tenth of the smallest.",
    formula=within_scatter,
    wrong_formula=within_pairs,
    proof=Proof(
        "fixed size",
        "both limits of W, for five symbolic points on a line in clusters of two and three.",
        prove_extreme_widths,
    ),
)
def check_extreme_widths(s: Sample, formula: Formula) -> Claims:
    gaps = squared_distances(s.X, s.X)
    if not gaps.any():
        raise ConditionNotMet("All the points coincide, so the width makes no difference.")
    sigma, scale = 100 * np.sqrt(gaps.max()), s.n * gaps.max()
    wide = sigma**2 * formula(Gaussian(sigma)(s.X), s.labels)
    linear = explicit_objective(s.X, s.labels)
    # z (1 - z/2) <= 1 - exp(-z) <= z, and here z is at most 1 / 20,000
    lowest = (1 - 1 / 40_000) * linear
    yield Claim(r"(1 - 1/40000)\,W_{\text{linear}}", lowest, "<=", r"\sigma^2 W", wide, scale)
    yield Claim(r"\sigma^2 W", wide, "<=", r"W_{\text{linear}}", linear, scale)
    distinct = np.unique(s.X, axis=0, return_index=True)[1]
    K, labels = (
        Gaussian(np.sqrt(gaps[gaps > 0].min()) / 10)(s.X[distinct]),
        renumber(s.labels[distinct]),
    )
    limit = len(K) - len(set(labels))
    yield Claim(r"W \text{, narrow}", formula(K, labels), "=", "n - N", limit, len(K))
    moved = (reassign(centroid_distances(K, labels), labels) != labels).sum()
    yield Claim(r"\text{points that move}", moved, "=", r"\text{none}", 0)


def shift_gains(labels: Labels, shift: Scalar) -> Matrix:
    """What each d_ik gains when `shift` is added to the diagonal of K."""
    A = membership(labels)
    return (A.sum(axis=0) + 1 - 2 * A) * shift / A.sum(axis=0)


def prove_diagonal_shift() -> Equations:
    K, (shift,) = symmetric_symbols("K", 5), symbols("s", 1)
    shifted = K + np.eye(5, dtype=int) * shift
    gains = centroid_distances(shifted, FIVE_LABELS) - centroid_distances(K, FIVE_LABELS)
    yield gains, shift_gains(FIVE_LABELS, shift)
    yield within_scatter(shifted, FIVE_LABELS) - within_scatter(K, FIVE_LABELS), shift * (5 - 2)


@identity(
    number=32,
    lesson=7,
    title="Shifting the diagonal",
    statement=r"\begin{gathered} K \to K + sI \quad\text{gives}\quad W \to W + s(n-N), \\ "
    r"d_{ik} \to d_{ik} + s\,(1 \mp 1/n_k), \quad \text{minus for the point's own cluster} "
    r"\end{gathered}",
    conditions="Any symmetric $K$. The best partition is unchanged, but $s > 0$ makes Lloyd's step "
    "stick. The check takes $s = 4$, by giving each point a private feature of length 2.",
    formula=shift_gains,
    wrong_formula=lambda labels, shift: np.full(membership(labels).shape, shift),
    proof=Proof(
        "fixed size",
        "a symbolic 5 x 5 matrix K and a symbolic shift, in clusters of two and three.",
        prove_diagonal_shift,
    ),
)
def check_diagonal_shift(s: Sample, formula: Formula) -> Claims:
    F = np.hstack([s.F, 2 * np.eye(s.n)])
    W, predicted = explicit_objective(F, s.labels), within_scatter(s.K, s.labels) + 4 * (s.n - s.N)
    yield Claim(r"W \text{ from features}", W, "=", "W + 4(n-N)", predicted, s.K.trace())
    gains = explicit_distances(F, s.labels) - centroid_distances(s.K, s.labels)
    yield Claim(r"\text{gain in } d", gains, "=", r"4\,(1 \mp 1/n_k)", formula(s.labels, 4), s.K)


def expected_cost(Delta: Matrix, nearest: Vector, seeds_left: int) -> float:
    """The mean cost over every way of drawing the remaining seeds, each with its probability."""
    if seeds_left == 0 or not nearest.any():
        return nearest.sum()
    outcomes = [expected_cost(Delta, np.minimum(nearest, row), seeds_left - 1) for row in Delta]
    return nearest @ outcomes / nearest.sum()


def prove_seeding_bound() -> Equations:
    K = symmetric_symbols("K", 5)
    yield pair_distances(K).sum(axis=1).mean(), 2 * total_scatter(K)


@identity(
    number=51,
    lesson=7,
    title="k-means++ in feature space",
    statement=r"\begin{gathered} \text{cost} = \sum_i \min_{j \text{ a seed}} \Delta_{ij}, \qquad "
    r"\mathbb{E}[\text{cost of one seed}] = 2T \\ "
    r"\mathbb{E}[\text{cost of } N \text{ seeds}] \le 8\,(\ln N + 2)\,\min W \end{gathered}",
    conditions="Any valid kernel. The first seed is drawn uniformly, and each later one in "
    "proportion to its least $\\Delta$ to a seed so far. The bound is Arthur and Vassilvitskii's.",
    formula=total_scatter,
    wrong_formula=spread,
    proof=Proof(
        "fixed size",
        "the cost of one seed, for a symbolic 5 x 5 matrix K. The bound is not proved here.",
        prove_seeding_bound,
    ),
    lists_partitions=True,
)
def check_seeding_bound(s: Sample, formula: Formula) -> Claims:
    Delta = squared_distances(s.F, s.F)
    one, every = (np.mean([expected_cost(Delta, row, N - 1) for row in Delta]) for N in (1, s.N))
    bound = 8 * (log(s.N) + 2) * least_objective(s.K, s.N)
    yield Claim(r"\text{mean cost of one seed}", one, "=", "2T", 2 * formula(s.K), s.K)
    yield Claim(r"\text{mean cost of } N", every, "<=", r"8(\ln N + 2)\min W", bound, s.K)
