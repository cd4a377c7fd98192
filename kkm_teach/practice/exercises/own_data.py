"""Lesson 15: scaling, judging a partition, and a kernel on strings."""

from collections.abc import Iterator

import numpy as np

from kkm_teach.arrays import Labels, Matrix, Scalar
from kkm_teach.derivation.partitions import all_objectives, all_partitions
from kkm_teach.derivation.scatter import between_scatter, total_scatter, within_scatter
from kkm_teach.kernels import Gaussian
from kkm_teach.practice.base import Mistake
from kkm_teach.practice.coding import Case, CodeExercise
from kkm_teach.practice.predicting import ConstructExercise, NumberExercise


def scale_new(X: Matrix, X_new: Matrix) -> Matrix:
    deviation = X.std(axis=0)
    deviation[deviation == 0] = 1
    return (X_new - X.mean(axis=0)) / deviation


def _by_scikit_learn(X: Matrix, X_new: Matrix) -> Matrix:
    from sklearn.preprocessing import StandardScaler

    return StandardScaler().fit(X).transform(X_new)


def _divided(values: Matrix, by: Matrix) -> Matrix:
    return values / np.where(by == 0, 1, by)


def _unguarded(X: Matrix, X_new: Matrix) -> Matrix:
    with np.errstate(all="ignore"):
        return (X_new - X.mean(axis=0)) / X.std(axis=0)


def _tables(rng: np.random.Generator) -> Iterator[Case]:
    yield np.array([[1.0], [5.0]]), np.array([[7.0]])
    yield np.array([[0.0, 3000.0], [4.0, 5000.0]]), np.array([[2.0, 6000.0]])
    yield np.array([[0.0, 7.0], [4.0, 7.0]]), np.array([[6.0, 7.0], [0.0, 9.0]])
    for m in (2, 3, 5):
        units = 10.0 ** rng.integers(-2, 4, m)
        yield rng.normal(5, 1, (12, m)) * units, rng.normal(6, 2, (4, m)) * units


SCALE_NEW = CodeExercise(
    name="scale-new-rows",
    lesson=15,
    level="warm-up",
    title="Next season's penguins",
    task="""
        You standardised the table `X` and clustered it. Now more rows arrive in `X_new`, and you
        want to know which cluster each is nearest. Write `scale_new(X, X_new)`, which returns the
        new rows in the coordinates that the clusters live in. Standard deviations divide by $n$.
        A column that is constant in `X` is shifted but not divided.
    """,
    hints=[
        "A bird that weighs 4 kg must land in the same place whoever it was weighed with.",
        "Take one mean and one standard deviation for each column (`axis=0`), from `X` alone.",
        "Replace any standard deviation of 0 by 1 before you divide.",
    ],
    explanation="""
        The means and deviations are part of the fitted model, just as the clusters are. If new
        rows were scaled by their own, a boatload of nothing but Gentoos would be centred on the
        average penguin and shared out among all three clusters. A scikit-learn pipeline
        remembers the scaling for exactly this reason.
    """,
    answer=scale_new,
    other_answer=_by_scikit_learn,
    cases=_tables,
    mistakes=[
        Mistake(
            lambda X, X_new: _divided(X_new - X_new.mean(axis=0), X_new.std(axis=0)),
            "the new rows are scaled by their own means and deviations. Use those of X.",
        ),
        Mistake(
            lambda X, X_new: (X_new - X.mean()) / X.std(),
            "one mean and one deviation serve the whole table. Each column needs its own: axis=0.",
        ),
        Mistake(
            lambda X, X_new: _divided(X_new - X.mean(axis=0), X.var(axis=0)),
            "dividing by the variance. Its square root is what has the units of the column.",
        ),
        Mistake(
            lambda X, X_new: _divided(X_new - X.mean(axis=0), X.std(axis=0, ddof=1)),
            "the standard deviation divides by n - 1, as in pandas. Divide by n.",
        ),
        Mistake(_unguarded, "a constant column has deviation 0, and you divide by it."),
    ],
)

SHARED_PIECES = NumberExercise(
    name="shared-pieces",
    lesson=15,
    level="warm-up",
    title="Cocoa and coconut",
    task=r"""
        Use the spectrum kernel with $p = 2$ on $s$ = `cocoa` and $t$ = `coconut`. By hand, find
        $\kappa(s,t)$ and the squared distance between the two words in feature space, with no
        normalising. Answer `[kernel, squared distance]`.
    """,
    hints=[
        "Slide a window of two letters along each word. In `cocoa`, one piece comes twice.",
        r"Multiply the counts of each shared piece and add up. Do the same for $\kappa(s,s)$.",
        r"The squared distance is $\kappa(s,s) - 2\kappa(s,t) + \kappa(t,t)$.",
    ],
    explanation=r"""
        `cocoa` has co twice, oc and oa. `coconut` has co twice, oc, on, nu and ut. So
        $\kappa(s,t) = 2 \cdot 2 + 1 = 5$, $\kappa(s,s) = 4 + 1 + 1 = 6$ and
        $\kappa(t,t) = 4 + 4 = 8$, and the squared distance is $6 - 10 + 8 = 4$. The feature vectors
        agree: they differ by 1 in the four coordinates oa, on, nu and ut.
    """,
    answer=[5, 4],
    tolerance=1e-9,
    other_answer=["2*2 + 1", "6 - 2*5 + 8"],
    mistakes=[
        Mistake([2, 4], "counting each shared piece once. co occurs twice in each word: 2 x 2."),
        Mistake([3, 4], "counting co as 2. An inner product multiplies the counts: 2 x 2."),
        Mistake(
            [5, 0], "a word's own kernel value is not its number of pieces. Square the counts."
        ),
        Mistake([5, 2], "giving the distance, where the task asks for its square."),
    ],
)

RAND_BY_HAND = NumberExercise(
    name="adjusted-rand",
    lesson=15,
    level="core",
    title="Better than chance?",
    task="""
        Eight birds have the species `A A A A B B B B`, and a clustering labels them
        `2 2 2 0 0 1 1 1`. Work out the adjusted Rand index by hand. A fraction such as `"3/7"`
        will do.
    """,
    hints=[
        "Write out the contingency table. It has two rows and three columns.",
        "A group of size $s$ holds $s(s-1)/2$ pairs. Count them by cell, by row and by column.",
        "Of the 28 pairs, 12 share a species and 7 share a cluster. How many share both by chance?",
    ],
    explanation=r"""
        The table has rows (1, 0, 3) and (1, 3, 0), so $t = 3 + 3 = 6$ pairs are together in both
        partitions. The species hold $t_1 = 6 + 6 = 12$ pairs, and the clusters $t_2 = 7$.
        Chance gives $12 \cdot 7 / 28 = 3$, and the index is $(6 - 3)/(19/2 - 3) = 6/13$. Only one
        pair is wrongly joined, yet the score is under a half: splitting a species costs too.
    """,
    answer="6/13",
    other_answer=0.46,
    tolerance=5e-3,
    mistakes=[
        Mistake("3/4", "this is the plain share of pairs treated alike. Allow for chance."),
        Mistake("12/19", "the pairs expected by chance are not taken off, above and below."),
        Mistake("6/19", "the pairs expected by chance are taken off above but not below."),
        Mistake("7/8", "this is purity, the share of birds in their cluster's commonest species."),
    ],
)


def _clear_best(X: Matrix) -> Labels | None:
    """The best split in two, unless another ties with it."""
    partitions, centred = all_partitions(len(X), 2), X - X.mean(axis=0)
    objectives = all_objectives(centred @ centred.T, partitions)
    best, next_best = np.sort(objectives)[:2]
    return partitions[objectives.argmin()] if next_best - best > 1e-9 * next_best else None


def _units_objection(X: Matrix) -> str:
    if X.shape != (4, 2):
        return "Give four points with two coordinates each: [[x, y], [x, y], [x, y], [x, y]]."
    before, after = _clear_best(X), _clear_best(X * [1, 10])
    if before is None or after is None:
        unit = "centimetres" if before is None else "millimetres"
        return f"With y in {unit}, two splits tie for best. Make one the clear winner."
    if np.array_equal(before, after):
        return (
            f"The best labels are {before.tolist()} in both units. The x column must decide "
            "at first, and y must decide once it is ten times as large."
        )
    return ""


CHANGE_OF_UNITS = ConstructExercise(
    name="change-of-units",
    lesson=15,
    level="core",
    title="The same birds, another ruler",
    task="""
        A colleague says that units cannot matter, since the birds are the same. Give four points
        `[[x, y], ...]` in centimetres whose best split into two clusters (linear kernel, no ties)
        changes when $y$ alone is rewritten in millimetres.
    """,
    hints=[
        "The corners of a rectangle have two natural splits. Which has the lower $W$?",
        "Make the rectangle wider than it is tall, but not ten times wider.",
    ],
    explanation="""
        For a rectangle of width $w$ and height $h$, left against right has $W = h^2$, and top
        against bottom has $W = w^2$. So k-means cuts the longer side. With $w = 3$ and $h = 1$ it
        splits left from right; with $h = 10$, top from bottom. Choosing units is choosing how
        much each column counts, whether or not you mean to.
    """,
    answer=[[0, 0], [0, 1], [3, 0], [3, 1]],
    other_answer=[[0, 0], [1, 1], [5, 0], [7, 1.2]],
    objection=_units_objection,
    mistakes=[
        Mistake([[0, 0], [0, 1], [1, 0], [1, 1]], "two splits tie"),
        Mistake([[0, 0], [0, 1], [30, 0], [30, 1]], "in both units"),
        Mistake([[0, 0, 3, 3], [0, 1, 0, 1]], "four points with two coordinates"),
    ],
)


def variance_ratio(K: Matrix, labels: Labels) -> Scalar:
    n, clusters = len(K), np.unique(labels)
    T = K.trace() - K.sum() / n
    W = K.trace() - sum(
        K[labels == k][:, labels == k].sum() / (labels == k).sum() for k in clusters
    )
    return ((T - W) / (len(clusters) - 1)) / (W / (n - len(clusters)))


def _from_features(K: Matrix, labels: Labels) -> Scalar:
    from sklearn.metrics import calinski_harabasz_score

    values, vectors = np.linalg.eigh(K)
    return calinski_harabasz_score(vectors * np.sqrt(values.clip(0)), labels)


def _ratio_of(between: Scalar, K: Matrix, labels: Labels) -> Scalar:
    N = labels.max() + 1
    return between / (N - 1) / (within_scatter(K, labels) / (len(K) - N))


def _partitions(rng: np.random.Generator) -> Iterator[Case]:
    for line, labels in (([0, 2, 10, 12], [0, 0, 1, 1]), ([0, 1, 2, 6, 9], [1, 1, 1, 0, 2])):
        yield np.outer(line, line).astype(float), np.array(labels)
    for n, N in ((8, 2), (11, 3), (17, 4)):
        X = rng.normal(1, 1, (n, 3))
        for K in (X @ X.T, Gaussian(1.5)(X)):
            yield K, rng.permutation(np.arange(n) % N)


VARIANCE_RATIO = CodeExercise(
    name="variance-ratio",
    lesson=15,
    level="hard",
    title="Another way to choose N",
    task=r"""
        The Calinski-Harabasz index rewards scatter between clusters but charges for each cluster:

        $$\frac{B/(N-1)}{W/(n-N)}.$$

        scikit-learn computes it from coordinates. Write `variance_ratio(K, labels)`, which needs
        only the kernel matrix. Use NumPy alone. Labels run from 0 to $N-1$.
    """,
    hints=[
        "$T = W + B$, so any two of the three will do.",
        r"$T = \operatorname{tr} K - \frac1n \sum_{i,j} K_{ij}$.",
        "$W$ adds up the same formula, applied to each cluster's own block of $K$.",
    ],
    explanation="""
        The total scatter is the trace of $K$ less its sum divided by $n$. A cluster's scatter is
        the same expression on its block, and $B = T - W$. Any score that is built from distances
        or scatters can be moved into feature space like this. As with the silhouette, compare it
        across $N$ for one kernel, and never across kernels.
    """,
    answer=variance_ratio,
    other_answer=_from_features,
    cases=_partitions,
    mistakes=[
        Mistake(
            lambda K, labels: between_scatter(K, labels) / within_scatter(K, labels),
            "this is B / W, which more clusters can always raise. Divide by N - 1 and n - N.",
        ),
        Mistake(
            lambda K, labels: _ratio_of(K.trace() - within_scatter(K, labels), K, labels),
            "scatter is measured from the origin, not the centre of mass. T is tr K - sum(K) / n.",
        ),
        Mistake(
            lambda K, labels: _ratio_of(total_scatter(K), K, labels),
            "the total scatter T stands where B = T - W should.",
        ),
    ],
)
