"""k-means++ in feature space: seeds that tend to lie far from one another."""

from collections.abc import Callable

import numpy as np

from kkm_teach.arrays import Labels, Matrix, Vector
from kkm_teach.derivation.centroids import pair_distances
from kkm_teach.derivation.lloyd import refill


def draw_seeds(
    distances_from: Callable[[Labels], Matrix],
    weights: Vector,
    N: int,
    rng: np.random.Generator,
    trials: int = 1,
) -> Labels:
    """Draw each seed with odds in proportion to the squared distance to the nearest seed so far.

    `distances_from(rows)` gives those rows of Delta. With several `trials`, that many candidates
    are drawn for each seed, and the one that lowers the cost most is kept.
    """
    seeds = rng.choice(len(weights), 1, p=weights / weights.sum())
    nearest = distances_from(seeds)[0].clip(0)
    while len(seeds) < N:
        odds = weights * nearest
        odds[seeds] = 0
        if not odds.any():  # every point lies on a seed already
            odds = np.isin(np.arange(len(weights)), seeds, invert=True) * 1.0
        candidates = rng.choice(len(weights), trials, p=odds / odds.sum())
        outcomes = np.minimum(nearest, distances_from(candidates).clip(0))
        best = (outcomes @ weights).argmin()
        seeds, nearest = np.append(seeds, candidates[best]), outcomes[best]
    return seeds


def kmeans_plus_plus(K: Matrix, N: int, rng: np.random.Generator) -> Labels:
    """Starting labels: draw N seeds, and give each point to the nearest."""
    Delta = pair_distances(K).astype(float)
    to_seeds = Delta[:, draw_seeds(lambda rows: Delta[rows], np.ones(len(K)), N, rng)]
    return refill(to_seeds.argmin(axis=1), to_seeds.min(axis=1), N)
