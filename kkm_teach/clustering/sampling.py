"""Which rows the approximate fit learns from, and when it must draw again."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import issparse

from kkm_teach.arrays import Labels, Vector
from kkm_teach.clustering.chunks import Source
from kkm_teach.clustering.crew import Crew
from kkm_teach.clustering.limits import MOST_DISTANCES
from kkm_teach.clustering.space import Plan, Rows
from kkm_teach.derivation.tiles import blocks

SAMPLE_ROWS = 20_000
SAMPLE_ROWS_PER_CLUSTER = 100
# The share of all the importance that may hang on whether one row happens to be drawn.
MOST_LEFT_TO_LUCK = 1e-3
ROWS_AT_ONCE = 1 << 16

Importances = Iterable[tuple[slice, Vector]]


@dataclass(frozen=True)
class Sample:
    """Rows drawn from the data, the weight that each stands for, and its odds of being a landmark.

    `chances` holds the chance that each row of the data had. The sample is `complete` if no other
    row has any weight.
    """

    rows: Labels
    X: Rows
    weights: Vector
    landmark_odds: Vector
    chances: Vector
    complete: bool


def first_sample(source: Source, plan: Plan, crew: Crew) -> Sample:
    """Rows from all over the data, with odds set by weight."""
    n, given, size = source.X.shape[0], source.weights, _sample_size(plan)
    complete = (n if given is None else np.count_nonzero(given)) <= size
    if given is None:
        chances = np.broadcast_to(min(size / n, 1.0), n)
        rows = np.arange(n) if complete else np.sort(plan.rng.choice(n, size, replace=False))
    else:
        chances = np.sign(given) if complete else (given / _certain_weight(given, size)).clip(0, 1)
        rows = np.flatnonzero(given) if complete else _drawn(chances, plan)
    X = source.take(rows)
    if not np.isfinite(X.data if issparse(X) else X).all():
        source.map(lambda block: None, crew, 1)  # names the row by its number in the whole data
    weights = _stood_for(rows, chances, source)
    return Sample(rows, X, weights, weights, chances, bool(complete))


def left_to_luck(sample: Sample, importances: Importances) -> bool:
    """Whether rows that matter, such as a small far group, had too little chance to be drawn."""
    at_risk = 0.0
    for span, share in importances:
        chance = sample.chances[span]
        doubtful = np.flatnonzero(share > MOST_LEFT_TO_LUCK * chance)
        at_risk += share[doubtful] @ (chance[doubtful] < 1)
    return at_risk > MOST_LEFT_TO_LUCK


def better_sample(sample: Sample, importances: Importances, source: Source, plan: Plan) -> Sample:
    """Draw again. Important rows are drawn more often and weigh less, so no sum is biased."""
    shares = np.empty(len(sample.chances), np.float32)
    for span, share in importances:
        shares[span] = share
    # Importances sum to 2, so the sample grows by at most a half.
    chances = shares * (_sample_size(plan) / 4)
    chances.clip(sample.chances, 1, out=chances)
    rows = _drawn(chances, plan)
    weights = _stood_for(rows, chances, source)
    odds = weights / weights.sum() + shares[rows] / chances[rows]
    return Sample(rows, source.take(rows), weights, odds, chances, False)


def _sample_size(plan: Plan) -> int:
    N = plan.n_clusters
    return max(SAMPLE_ROWS, min(SAMPLE_ROWS_PER_CLUSTER * N, MOST_DISTANCES // N))


def _drawn(chances: Vector, plan: Plan) -> Labels:
    # A stream of its own: the user's weights may have been drawn from this very seed.
    rng = np.random.default_rng(plan.rng.integers(2**63))
    parts = (chances[span] for span in blocks(len(chances), ROWS_AT_ONCE))
    return np.flatnonzero(np.concatenate([rng.random(len(part)) < part for part in parts]))


def _stood_for(rows: Labels, chances: Vector, source: Source) -> Vector:
    return (1 if source.weights is None else source.weights[rows]) / chances[rows].astype(float)


def _certain_weight(weights: Vector, size: int) -> float:
    """The t for which taking each row with chance min(1, w / t) gives `size` rows on average."""
    split = np.partition(weights, -size)
    heaviest = np.sort(split[-size:])
    # If the rows above this one are certain, it and the lighter ones share the places left.
    shares = (split[:-size].sum() + heaviest.cumsum()) / np.arange(1, size + 1)
    return float(shares[np.flatnonzero(heaviest <= shares)[-1]])
