"""The approximate fit: cluster a sample in a few hundred features, then label every row."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.sparse import issparse

from kkm_teach.arrays import Labels, Vector
from kkm_teach.clustering.bases import fourier_basis, nystroem_basis
from kkm_teach.clustering.choice import KernelChoice
from kkm_teach.clustering.chunks import Block, Source
from kkm_teach.clustering.crew import Crew
from kkm_teach.clustering.diagnostics import check_geometry, check_width
from kkm_teach.clustering.labelling import Fitted, Labeller, labeller_for, nearest_members
from kkm_teach.clustering.loop import Partition
from kkm_teach.clustering.models import Expansion, Screened
from kkm_teach.clustering.products import Factored, Tiled
from kkm_teach.clustering.rows import distinct_rows, squared_norms
from kkm_teach.clustering.sampling import (
    Sample,
    better_sample,
    first_sample,
    importance,
    left_to_luck,
)
from kkm_teach.clustering.search import search
from kkm_teach.clustering.space import Model, Plan, Rows
from kkm_teach.clustering.tiles import CallableTiles

TRUE_INERTIA_ROWS = 5_000
REFITS = 3


@dataclass(frozen=True)
class Survey:
    """Each row's label and squared distance, and each cluster's nearest row, with its own."""

    labels: Vector
    own: Vector
    members: Labels
    least: Vector

    @staticmethod
    def of_block(labeller: Labeller, N: int, block: Block) -> "Survey":
        labels, own = labeller.assign(block)
        eligible = own if block.weights is None else np.where(block.weights > 0, own, np.inf)
        members, least = nearest_members(labels, eligible, N)
        return Survey(labels, own, members + block.first, least)

    @staticmethod
    def of_all(labeller: Labeller, N: int, source: Source, crew: Crew) -> "Survey":
        crew.announce("labelling")
        parts = source.map(partial(Survey.of_block, labeller, N), crew, labeller.row_cost)
        least = np.array([part.least for part in parts])
        return Survey(
            np.concatenate([part.labels for part in parts]),
            np.concatenate([part.own for part in parts]),
            np.array([part.members for part in parts])[least.argmin(axis=0), np.arange(N)],
            least.min(axis=0),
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
        sample = first_sample(source, plan, crew)
        for refits in range(REFITS + 1):
            fitted, diagonal = self._fit_sample(sample, start, plan, crew)
            survey = Survey.of_all(fitted.labeller, N, source, crew)
            own, weights = survey.own, source.weights
            total = float(own.sum(dtype=float) if weights is None else own @ weights)
            if sample.complete or refits == REFITS:
                break
            own[own < 1e-9 * float(np.median(abs(diagonal)))] = 0  # rounding error
            shares = importance(survey.labels, own, weights, N)
            if not left_to_luck(sample, shares):
                break
            sample = better_sample(sample, shares, source, plan)
        check_geometry(fitted.solution, diagonal, N)
        found = np.isfinite(survey.least)
        return replace(
            fitted,
            labels=survey.labels,
            medoids=np.where(found, survey.members, survey.members[found][0]),
            inertia=fitted.inertia if _gives_true_inertia(sample) else total,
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
            # Sorting by exponential clocks draws without replacement, in proportion to the odds.
            odds = np.bincount(distinct.stand_in, sample.landmark_odds)
            clocks = plan.rng.exponential(size=X.shape[0]) / odds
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
        if _gives_true_inertia(sample):
            K = Tiled(kernel, kernel.right(X), crew)
            inertia = Partition(K, weights, solution.labels, plan.n_clusters).inertia
        # Distances in the features leave out what the projection loses of each point.
        lost = diagonal - squared_norms(F)
        solution = replace(solution, distances=solution.distances + lost[:, None])
        medoids = np.empty(0, np.intp)
        return Fitted(labeller, solution.labels, medoids, inertia, solution, gamma, size), diagonal


def _gives_true_inertia(sample: Sample) -> bool:
    return sample.complete and len(sample.rows) <= TRUE_INERTIA_ROWS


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
