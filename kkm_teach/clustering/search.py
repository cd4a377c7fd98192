"""Where to start the loop, and how many times."""

from dataclasses import replace

from kkm_teach.arrays import Labels, Vector
from kkm_teach.clustering.crew import Crew
from kkm_teach.clustering.loop import Partition, begin, run, settle
from kkm_teach.clustering.pilot import draw_pilot
from kkm_teach.clustering.products import is_sparse
from kkm_teach.clustering.relocation import relocated
from kkm_teach.clustering.space import Plan, Product, Solution
from kkm_teach.clustering.starts import seeded, starts

PILOT_POINTS = 2000
LARGEST_PILOT = 4000
# With more clusters than this, every start goes wrong somewhere, and only relocation mends it.
FEW_ENOUGH_TO_RESTART = 20


def search(K: Product, weights: Vector, start: Labels | None, plan: Plan, crew: Crew) -> Solution:
    """The best run: from the given labels, or else from the starts that the plan asks for."""
    if start is not None:
        return run(K, weights, start, plan, crew)
    N, auto = plan.n_clusters, plan.n_init == "auto"
    relocates = auto and plan.init == "k-means++" and 1 < N < len(weights)
    # Seeds say little about a sparse kernel matrix, and a sample would lose most of its links.
    if not is_sparse(K):
        if relocates and N > FEW_ENOUGH_TO_RESTART:
            return relocated(*_best_run(K, weights, replace(plan, n_init=1), crew), plan, crew)
        if auto and wants_pilot(len(weights), N):
            return run(K, weights, _pilot_start(K, weights, plan, crew), plan, crew)
    now, best = _best_run(K, weights, plan, crew)
    return relocated(now, best, plan, crew) if relocates and best.ending == "converged" else best


def _best_run(K: Product, weights: Vector, plan: Plan, crew: Crew) -> tuple[Partition, Solution]:
    best = None
    for number, labels in enumerate(starts(K, weights, plan), 1):
        crew.run_name = f"start {number}, "
        now, found = settle(begin(K, weights, labels, plan.n_clusters, crew), plan, crew)
        if best is None or found.beats(best[1]):
            best = now, found
    crew.run_name = ""
    assert best is not None
    return best


def wants_pilot(n: int, N: int) -> bool:
    """Whether to try the starts on a sample, and run only the winner on all the points."""
    return n > 1.5 * _pilot_size(N) and 4 * N <= _pilot_size(N)


def _pilot_size(N: int) -> int:
    return min(max(PILOT_POINTS, 20 * N), LARGEST_PILOT)


def _pilot_start(K: Product, weights: Vector, plan: Plan, crew: Crew) -> Labels:
    """Cluster a weighted sample, and give every point to the nearest of its centroids."""
    N = plan.n_clusters
    crew.announce("seeding")
    pilot = draw_pilot(weights, *seeded(K, weights, N, plan.rng), _pilot_size(N), plan.rng)
    plan = replace(plan, hartigan=False)
    return pilot.labels_for_all(K, search(K.subset(pilot.points), pilot.weights, None, plan, crew))
