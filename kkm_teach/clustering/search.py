"""Where to start the loop, and how many times."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse import issparse

from kkm_teach.arrays import Labels, Matrix, Vector
from kkm_teach.clustering.crew import Crew
from kkm_teach.clustering.loop import run
from kkm_teach.clustering.products import Stored
from kkm_teach.clustering.space import Plan, Product, Solution, distances_from_means
from kkm_teach.derivation.seeding import draw_seeds
from kkm_teach.derivation.spectral import round_to_labels

AUTO_STARTS = 10
PILOT_POINTS = 2000
LARGEST_PILOT = 4000
POWER_STEPS = 6


def search(K: Product, weights: Vector, start: Labels | None, plan: Plan, crew: Crew) -> Solution:
    """The best run: from the given labels, or else from the starts that the plan asks for."""
    if start is not None:
        return run(K, weights, start, plan, crew)
    if plan.n_init == "auto" and wants_pilot(len(weights), plan.n_clusters) and not _is_sparse(K):
        return run(K, weights, _pilot_start(K, weights, plan, crew), plan, crew)
    best = None
    for number, labels in enumerate(_starts(K, weights, plan), 1):
        crew.run_name = f"start {number}, "
        found = run(K, weights, labels, plan, crew)
        # A later start must win by more than rounding, or the units could decide a tie.
        if best is None or found.inertia < best.inertia - 1e-11 * abs(best.inertia):
            best = found
    crew.run_name = ""
    assert best is not None
    return best


def wants_pilot(n: int, N: int) -> bool:
    """Whether to try the starts on a sample, and run only the winner on all the points."""
    return n > 1.5 * _pilot_size(N) and 4 * N <= _pilot_size(N)


def _pilot_size(N: int) -> int:
    return min(max(PILOT_POINTS, 20 * N), LARGEST_PILOT)


def _is_sparse(K: Product) -> bool:
    """A sample of a sparse kernel matrix would lose nearly all of its links."""
    return isinstance(K, Stored) and issparse(K.K)


def _starts(K: Product, weights: Vector, plan: Plan) -> Iterator[Labels]:
    n, N = len(weights), plan.n_clusters
    if N in (1, n):
        yield np.arange(n) % N
        return
    if plan.init == "spectral" or (plan.init == "k-means++" and plan.n_init == "auto"):
        yield from spectral_starts(K, weights, N, plan.rng)
    if plan.init == "spectral":
        return
    for _ in range(AUTO_STARTS if plan.n_init == "auto" else plan.n_init):
        if plan.init == "random":
            yield plan.rng.permutation(n) % N
        else:
            yield _seeded(K, weights, N, plan.rng)[0]


def _seeded(K: Product, weights: Vector, N: int, rng: np.random.Generator) -> tuple[Labels, Vector]:
    """Each point's nearest k-means++ seed, and its squared distance from that seed."""

    def distances_from(points: Labels) -> Matrix:
        return distances_from_means(K.diagonal, K.rows(points), K.diagonal[points]).T

    seeds = draw_seeds(distances_from, weights, N, rng, trials=2 + int(np.log(N)))
    to_seeds = distances_from(seeds)
    labels = to_seeds.argmin(axis=0)
    labels[seeds] = np.arange(N)
    return labels, to_seeds.min(axis=0).clip(0)


def spectral_starts(
    K: Product, weights: Vector, N: int, rng: np.random.Generator
) -> Iterator[Labels]:
    """Round two relaxations: that of the objective itself, and that of the normalised cut.

    The second is blind to density, so it still finds a thin cluster beside a dense one.
    """
    root = np.sqrt(weights)
    yield _rounded(K, root, root, N, rng)
    degrees = K.times(np.arange(len(weights)), weights[None, :])[0]
    if degrees.min() > 0:
        yield _rounded(K, root / np.sqrt(degrees), root * np.sqrt(degrees), N, rng)


def _rounded(K: Product, scale: Vector, first: Vector, N: int, rng: np.random.Generator) -> Labels:
    """Labels from `first` and the top N - 1 eigenvectors, orthogonal to it, of the scaled K."""
    n, first = len(scale), first / np.linalg.norm(first)

    def centred(V: Matrix) -> Matrix:
        return V - np.outer(first, first @ V)

    def apply(V: Matrix) -> Matrix:
        return centred((K.times(np.arange(n), centred(V).T * scale) * scale).T)

    # Subspace iteration: each step is one pass over K for all the vectors at once.
    V = rng.normal(size=(n, min(N + 10, n)))
    for _ in range(POWER_STEPS * (25 if _is_sparse(K) else 1)):
        V = np.linalg.qr(apply(V))[0]
    top = V @ np.linalg.eigh(V.T @ apply(V))[1][:, ::-1][:, : N - 1]
    return round_to_labels(np.linalg.qr(np.column_stack([first, top]))[0])


def _pilot_start(K: Product, weights: Vector, plan: Plan, crew: Crew) -> Labels:
    """Cluster a weighted sample, and give every point to the nearest of its centroids."""
    N = plan.n_clusters
    crew.announce("seeding")
    rough, cost = _seeded(K, weights, N, plan.rng)
    # Far points and small groups are drawn more often and weigh less, so that none is missed.
    odds = weights / weights.sum() + weights / (N * np.bincount(rough, weights)[rough])
    odds += weights * cost / (weights @ cost or 1)
    chance = np.minimum(odds * _pilot_size(N) / odds.sum(), 1)
    chosen = plan.rng.random(len(weights)) < chance
    chosen[np.unique(rough, return_index=True)[1]] = True
    points = np.flatnonzero(chosen)
    stand_for = weights[points] / np.maximum(chance[points], 1 / len(weights))
    pilot = search(K.subset(points), stand_for, None, replace(plan, hartigan=False), crew)
    order, means = pilot.sorted_means(stand_for)
    products = K.times(points[order], means)
    return distances_from_means(K.diagonal, products, pilot.norms).argmin(axis=1)
