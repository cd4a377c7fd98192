import numpy as np
from sklearn.decomposition import PCA

from kkm_teach.derivation import shortcuts
from kkm_teach.derivation.example import BEST, POINTS
from kkm_teach.derivation.membership import centroids


def test_only_the_locality_hash_keeps_neighbours_together():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 20)) + 100
    twins = np.vstack([X, X + 1e-4 * rng.normal(size=X.shape)])
    for hashed, together in ((shortcuts.locality_hash, 1), (shortcuts.random_hash, 1 / 8)):
        first, second = hashed(twins, 3, rng).reshape(2, -1)
        assert set(first) == set(range(8))
        assert abs((first == second).mean() - together) < 0.05


def test_merging_by_size_gives_the_mean_of_the_rows():
    pieces = np.array([0, 0, 1, 2, 3, 3])
    merged = shortcuts.merged_centres(centroids(POINTS, pieces), np.bincount(pieces), [0, 0, 1, 1])
    assert merged.tolist() == centroids(POINTS, BEST).tolist() == [[1, 1], [5, 3]]


def test_spaced_rows_are_the_middles_of_equal_runs():
    key = np.array([9, 1, 8, 2, 7, 3, 6, 4, 5])
    assert key[shortcuts.spaced_rows(key, 3)].tolist() == [2, 5, 8]


def test_principal_axes_agree_with_scikit_learn_up_to_sign():
    X = np.random.default_rng(0).normal(size=(50, 4)) * [1, 5, 2, 3] + 10
    assert np.allclose(abs(PCA(2).fit(X).components_ @ shortcuts.principal_axes(X, 2)), np.eye(2))


def test_random_axes_keep_squared_length_on_average():
    r = 20_000
    image = np.array([3, 4]) @ shortcuts.random_axes(2, r, np.random.default_rng(0))
    assert abs(image @ image / 25 - 1) < 8 * np.sqrt(2 / r)


def test_each_centre_is_the_mean_of_what_it_won_and_an_idle_one_stays():
    start = np.array([[0.0], [10], [99]])
    batches = [np.array([[1], [2], [9]]), np.array([[3], [13]])]
    assert shortcuts.minibatch_kmeans(batches, start).tolist() == [[2], [11], [99]]
    assert start.tolist() == [[0], [10], [99]]
