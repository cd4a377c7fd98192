"""The approximate fit: cluster a sample in a few hundred features, then label every row."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.sparse import issparse, vstack

from kkm_teach.arrays import Labels, Vector
from kkm_teach.clustering.bases import fourier_basis, nystroem_basis
from kkm_teach.clustering.choice import KernelChoice
from kkm_teach.clustering.chunks import Block, Source
from kkm_teach.clustering.crew import Crew
from kkm_teach.clustering.diagnostics import check_geometry, check_width
from kkm_teach.clustering.labelling import Fitted, Labeller, labeller_for, nearest_members
from kkm_teach.clustering.limits import MOST_DISTANCES
from kkm_teach.clustering.loop import Partition
from kkm_teach.clustering.models import Expansion, Screened
from kkm_teach.clustering.products import Factored, Tiled
from kkm_teach.clustering.rows import distinct_rows, squared_norms
from kkm_teach.clustering.search import search
from kkm_teach.clustering.space import Model, Plan, Rows
from kkm_teach.clustering.tiles import CallableTiles

SAMPLE_ROWS = 20_000
SAMPLE_ROWS_PER_CLUSTER = 100
TRUE_INERTIA_ROWS = 5_000
REFITS = 3


@dataclass(frozen=True)
class Survey:
    """One block's labels and cost, its best row for each cluster, and its costliest rows."""

    labels: Vector
    cost: float
    members: Labels
    least: Vector
    strays: Labels
    stray_costs: Vector


def survey(labeller: Labeller, N: int, block: Block) -> Survey:
    labels, own = labeller.assign(block)
    cost = own if block.weights is None else own * block.weights
    eligible = own if block.weights is None else np.where(block.weights > 0, own, np.inf)
    members, least = nearest_members(labels, eligible, N)
    strays = np.argpartition(cost, -min(N, len(cost)))[-N:]
    total = float(cost.sum(dtype=float))
    return Survey(labels, total, members + block.first, least, strays + block.first, cost[strays])


@dataclass(frozen=True)
class Sample:
    """Rows drawn from the data, each with the weight that it stands for.

    They are `complete` if no other row has any weight.
    The last `strays` of them were added afterwards, and must be landmarks.
    """

    rows: Labels
    X: Rows
    weights: Vector
    complete: bool
    strays: int = 0

    @property
    def gives_true_inertia(self) -> bool:
        return self.complete and len(self.rows) <= TRUE_INERTIA_ROWS

    def joined_by(self, rows: Labels, source: Source) -> "Sample":
        extra = source.take(rows)
        X = vstack([self.X, extra], "csr") if issparse(extra) else np.vstack([self.X, extra])
        weights = np.ones(len(rows)) if source.weights is None else source.weights[rows]
        return Sample(
            np.append(self.rows, rows),
            X,
            np.append(self.weights, weights),
            self.complete,
            self.strays + len(rows),
        )


@dataclass(frozen=True)
class Approximation:
    """The estimator's `approximation` and `n_components`, with the kernel that they apply to."""

    method: str
    n_components: int
    choice: KernelChoice

    def fit(self, source: Source, start: Labels | None, plan: Plan, crew: Crew) -> Fitted:
        N = plan.n_clusters
        crew.announce("sampling")
        sample = _draw_sample(source, plan, crew)
        for refits in range(REFITS + 1):
            fitted, diagonal = self._fit_sample(sample, start, plan, crew)
            crew.announce("labelling")
            parts = source.map(partial(survey, fitted.labeller, N), crew, fitted.labeller.row_cost)
            least = np.array([part.least for part in parts])
            found, total = np.isfinite(least).any(axis=0), sum(part.cost for part in parts)
            # A row matters if it alone holds 0.1% of the objective, or could fill an empty cluster.
            notable = max(1e-9 * np.median(abs(diagonal)), total / 1000 if found.all() else 0)
            if refits == REFITS or not len(missed := _missed_rows(parts, sample, notable, N)):
                break
            sample = sample.joined_by(missed, source)
        check_geometry(fitted.solution, diagonal, N)
        members = np.array([part.members for part in parts])[least.argmin(axis=0), np.arange(N)]
        return replace(
            fitted,
            labels=np.concatenate([part.labels for part in parts]),
            medoids=np.where(found, members, members[found][0]),
            inertia=fitted.inertia if sample.gives_true_inertia else total,
        )

    def _fit_sample(
        self, sample: Sample, start: Labels | None, plan: Plan, crew: Crew
    ) -> tuple[Fitted, Vector]:
        """The fit to the sample alone, and the k(x, x) of the rows that it used."""
        distinct = distinct_rows(sample.X, sample.weights)
        X = self.choice.working_form(distinct.of(sample.X))
        kernel, gamma = self.choice.tiles(X, distinct.weights)
        if self.method == "fourier":
            basis = fourier_basis(kernel, X.shape[1], self.n_components, plan.rng)
        else:
            # Sorting by exponential clocks draws without replacement, in proportion to weight.
            clocks = plan.rng.exponential(size=X.shape[0]) / distinct.weights
            clocks[distinct.stand_in[len(sample.rows) - sample.strays :]] = -1
            basis = nystroem_basis(kernel, X, np.argsort(clocks)[: self.n_components])
        check_width(kernel, kernel.right(X[:: -(-X.shape[0] // 2000)]), plan.n_clusters)

        weights, (plan, labels) = distinct.weights, plan.on_rows(sample.rows[distinct.rows], start)
        F, diagonal = basis.features(X, crew)
        solution = search(Factored(F, crew), weights, labels, plan, crew)
        careful = basis.model(solution.means(weights) @ F, solution.norms)
        model: Model = careful if sample.complete else _sped_up(careful, X)
        size = len(basis.mixing)
        labeller = labeller_for(model, size, X, solution, 1e-12 * np.median(abs(diagonal)))
        inertia = solution.inertia
        if sample.gives_true_inertia:
            K = Tiled(kernel, kernel.right(X), crew)
            inertia = Partition(K, weights, solution.labels, plan.n_clusters).inertia
        # Distances in the features leave out what the projection loses of each point.
        lost = diagonal - squared_norms(F)
        solution = replace(solution, distances=solution.distances + lost[:, None])
        medoids = np.empty(0, np.intp)
        return Fitted(labeller, solution.labels, medoids, inertia, solution, gamma, size), diagonal


def _draw_sample(source: Source, plan: Plan, crew: Crew) -> Sample:
    """Rows from all over the data."""
    n, given = source.X.shape[0], source.weights
    N = plan.n_clusters
    size = max(SAMPLE_ROWS, min(SAMPLE_ROWS_PER_CLUSTER * N, MOST_DISTANCES // N))
    complete = (n if given is None else np.count_nonzero(given)) <= size
    if complete:
        rows = np.arange(n) if given is None else np.flatnonzero(given)
        weights = np.ones(n) if given is None else given[rows]
    elif given is None:
        rows, weights = np.sort(plan.rng.choice(n, size, replace=False)), np.full(size, n / size)
    else:
        certain = _certain_weight(given, size)
        # A stream of its own: the user's weights may have been drawn from this very seed.
        luck = np.random.default_rng(plan.rng.integers(2**63)).random(n)
        rows = np.flatnonzero(luck * certain < given)
        weights = np.maximum(given[rows], certain)
    X = source.take(rows)
    if not np.isfinite(X.data if issparse(X) else X).all():
        source.map(lambda block: None, crew, 1)  # names the row by its number in the whole data
    return Sample(rows, X, weights, bool(complete))


def _certain_weight(weights: Vector, size: int) -> float:
    """The t for which taking each row with chance min(1, w / t) gives `size` rows on average."""
    split = np.partition(weights, -size)
    heaviest = np.sort(split[-size:])
    # If the rows above this one are certain, it and the lighter ones share the places left.
    shares = (split[:-size].sum() + heaviest.cumsum()) / np.arange(1, size + 1)
    return float(shares[np.flatnonzero(heaviest <= shares)[-1]])


def _missed_rows(parts: list[Survey], sample: Sample, notable: float, N: int) -> Labels:
    rows = np.concatenate([part.strays for part in parts])
    costs = np.concatenate([part.stray_costs for part in parts])
    costs[np.isin(rows, sample.rows)] = 0
    worst = np.argsort(-costs, kind="stable")[:N]
    return np.sort(rows[worst[costs[worst] > notable]])


def _sped_up(model: Expansion, X: Rows) -> Model:
    """Label narrow data in single precision, if in a trial few points need a second look."""
    narrow = not issparse(X) and np.result_type(X.dtype, np.float32) == np.float32
    if not narrow or isinstance(model.kernel, CallableTiles) or len(model.norms) < 2:
        return model
    trial = X[:: -(-len(X) // 1000)]
    with np.errstate(all="ignore"):
        quick, true = model.in_single_precision(), model.distances(trial)
        margin = 16 * float(abs(quick.distances(trial) - true).max())
    first, second = np.sort(true, axis=1)[:, :2].T
    if np.mean(second - first > margin) > 0.9 and margin < 1e-2 * np.median(first):
        return Screened(quick, model, margin)
    return model
