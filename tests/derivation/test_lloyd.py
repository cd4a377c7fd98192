import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris

from kkm_teach import dual_kmeans
from kkm_teach.arrays import exact
from kkm_teach.datasets import blobs
from kkm_teach.derivation.example import BEST, POINTS, START
from kkm_teach.derivation.lloyd import own_distances, reassign, refill
from kkm_teach.derivation.membership import centroids
from kkm_teach.derivation.partitions import same_partition
from kkm_teach.derivation.scatter import within_scatter
from kkm_teach.derivation.seeding import kmeans_plus_plus
from kkm_teach.kernels import Gaussian, Linear, Polynomial, Sigmoid

pytestmark = pytest.mark.filterwarnings("error")

CASES = json.loads(Path(__file__).with_name("octave_cases.json").read_text())["cases"]
EMPTYING = [case for case in CASES if case["numpy_cross_check"]["first_pass_with_empty_cluster"]]
seeds = st.integers(0, 2**32 - 1)


def run_case(case):
    settings = dict(case["kernel"])
    kind = {"linear": Linear, "polynomial": Polynomial, "rbf": Gaussian}[settings.pop("name")]
    K = kind(**settings)(case["X"])
    return K, dual_kmeans(K, case["initial_labels"], case["n_clusters"])


@pytest.mark.parametrize("case", [c for c in CASES if c not in EMPTYING], ids=lambda c: c["name"])
def test_reproduces_octave(case):
    _, result = run_case(case)
    assert result.converged
    assert result.labels.tolist() == case["dualkmeans"]["labels"] == case["knkmeans"]["labels"]
    assert result.objective == pytest.approx(case["knkmeans"]["energy"], rel=1e-10)
    assert len(result.steps) == case["numpy_cross_check"]["passes"]
    distances = np.add(case["dualkmeans"]["d"], case["kernel_diagonal"])
    assert_allclose(own_distances(result.steps[-1].distances, result.labels), distances, atol=1e-10)


def test_refills_the_cluster_that_octave_loses():
    (case,) = EMPTYING
    K, result = run_case(case)
    assert len(set(case["knkmeans"]["labels"])) < case["n_clusters"]
    assert all(len(set(step.labels)) == case["n_clusters"] for step in result.steps)
    assert result.converged and result.objective < case["knkmeans"]["energy"]
    assert result.objective == pytest.approx(within_scatter(K, result.labels))


def test_the_running_example_in_fractions():
    result = dual_kmeans(Linear()(POINTS), START)
    assert [step.objective for step in result.steps] == [36, Fraction(45, 2), 12]
    assert same_partition(result.labels, BEST)


@pytest.mark.parametrize("seed", range(5))
def test_the_linear_kernel_gives_scikit_learns_k_means(seed):
    X, _ = blobs(60, noise=0.7, seed=seed)
    start = kmeans_plus_plus(X @ X.T, 3, np.random.default_rng(seed))
    theirs = KMeans(3, init=centroids(X, start), n_init=1, tol=0).fit(X)
    ours = dual_kmeans(X @ X.T, start)
    assert ours.labels.tolist() == theirs.labels_.tolist()
    assert ours.objective == pytest.approx(theirs.inertia_)


@given(seeds, st.integers(1, 6))
def test_with_ties_and_repeats_it_converges_and_never_climbs(seed, N):
    rng = np.random.default_rng(seed)
    K = Linear()(exact(rng.integers(0, 3, (8, 2))))
    result = dual_kmeans(K, rng.integers(0, N, 8), N)
    assert result.converged
    assert (np.diff([step.objective for step in result.steps]) < 0).all()
    assert all(len(set(step.labels)) == N for step in result.steps)


@given(seeds, st.integers(2, 4))
def test_ends_on_any_symmetric_matrix_and_calls_only_a_fixed_point_converged(seed, N):
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(9, 9))
    result = dual_kmeans(noise + noise.T, rng.integers(0, N, 9), N)
    d = result.steps[-1].distances
    following = reassign(d, result.labels)
    following = refill(following, own_distances(d, following), N)
    assert len({step.labels.tobytes() for step in result.steps}) == len(result.steps)
    assert result.converged == np.array_equal(following, result.labels)


def test_a_cycle_is_not_convergence():
    result = dual_kmeans(Sigmoid()([1, 2]), [0, 1])
    assert [step.labels.tolist() for step in result.steps] == [[0, 1], [1, 0]]
    assert not result.converged


def test_after_an_early_stop_the_objective_is_that_of_the_labels():
    K = Gaussian(gamma=1)(load_iris().data)
    result = dual_kmeans(K, np.arange(150) % 3, max_passes=1)
    assert not result.converged and len(result.steps) == 2
    assert result.objective == pytest.approx(within_scatter(K, result.labels))


def test_a_tied_point_stays():
    d = np.array([[1, 1], [1, 1], [2, 1]])
    assert reassign(d, np.array([1, 0, 0])).tolist() == [1, 0, 1]


def test_refill_takes_the_costliest_points_that_can_be_spared():
    labels, cost = np.array([0, 0, 0, 3]), np.array([1, 3, 2, 9])
    assert refill(labels, cost, 4).tolist() == [0, 1, 2, 3]
    assert labels.tolist() == [0, 0, 0, 3]


def test_a_cluster_that_empties_is_refilled():
    result = dual_kmeans(Linear()(exact([0, 1, 10, 12])), [0, 1, 2, 1])
    assert same_partition(result.labels, [0, 0, 1, 2]) and result.objective == Fraction(1, 2)


@pytest.mark.parametrize("seed", range(20))
def test_five_pairs_keep_five_clusters_and_restarts_find_them(seed):
    K, rng = (
        Gaussian(gamma=0.01)([0, 1, 10, 11, 20, 21, 30, 31, 40, 41]),
        np.random.default_rng(seed),
    )
    runs = [dual_kmeans(K, rng.integers(0, 5, 10), 5) for _ in range(10)]
    assert all(len(set(run.labels)) == 5 for run in runs)
    assert same_partition(min(runs, key=lambda run: run.objective).labels, np.arange(10) // 2)
    assert same_partition(dual_kmeans(K, kmeans_plus_plus(K, 5, rng)).labels, np.arange(10) // 2)


def test_the_centroids_own_norm_counts():
    result = dual_kmeans(Linear()([1, 2, 3, 101, 102, 103]), [0, 1, 0, 1, 0, 1])
    assert same_partition(result.labels, BEST) and result.objective == pytest.approx(4)


def test_the_objective_of_one_cluster():
    assert dual_kmeans(Gaussian(gamma=1)([0, 10]), [0, 0]).objective == pytest.approx(1)


def test_far_from_the_origin():
    x, start = np.array([0, 1, 2, 10, 11, 12]), [0, 1, 0, 1, 0, 1]
    near, far = (dual_kmeans(Gaussian(gamma=0.1)(x + offset), start) for offset in (0, 1.7e9))
    assert same_partition(far.labels, BEST) and far.objective == pytest.approx(near.objective)


@pytest.mark.parametrize("kernel", [Linear(), Gaussian(1)], ids=repr)
@pytest.mark.parametrize(("x", "N"), [([0, 0, 0, 5, 5, 5], 3), ([1, 1, 1, 1], 2), ([0.1] * 7, 3)])
def test_fewer_distinct_points_than_clusters(kernel, x, N):
    for seed in range(10):
        result = dual_kmeans(kernel(x), kmeans_plus_plus(kernel(x), N, np.random.default_rng(seed)))
        assert result.converged and len(set(result.labels)) == N
        assert result.objective == pytest.approx(0, abs=1e-12)


def test_a_start_whose_centroids_all_coincide_is_a_fixed_point():
    result = dual_kmeans(Linear()([0, 0, 0, 5, 5, 5]), [0, 1, 2, 0, 1, 2])
    assert result.converged and len(result.steps) == 1 and result.objective == 37.5


def test_the_callers_arrays_are_neither_changed_nor_kept():
    K, start = Linear()(POINTS.astype(float)), BEST.copy()
    K.flags.writeable = False
    result = dual_kmeans(K, start)
    assert start.tolist() == BEST.tolist()
    start[:] = 0
    assert result.labels.tolist() == BEST.tolist()


@pytest.mark.parametrize(
    ("K", "labels", "N", "cause"),
    [
        (abs(np.subtract.outer([0, 1, 10, 11], [0, 1, 10, 11])), [0, 0, 1, 1], 2, "distances"),
        (np.triu(np.ones((3, 3))), [0, 0, 1], 2, "not symmetric"),
        (np.ones((2, 3)), [0, 1], 2, "square"),
        ([[1, 0], [0, np.nan]], [0, 1], 2, "row 1, column 1"),
        (np.eye(2), [0, 1], 3, "cannot fill 3 clusters"),
        (np.eye(3), [0, 1, 2], 2, "from 0 to 1"),
        (np.eye(3), [0, 1], 2, "one label for each of 3"),
        (np.eye(2), [0, -1], 2, "cluster numbers"),
    ],
)
def test_bad_input_is_refused_with_its_cause(K, labels, N, cause):
    with pytest.raises(ValueError, match=cause):
        dual_kmeans(K, labels, N)
