"""Exercises for lesson 14."""

from fractions import Fraction

import numpy as np

from kkm_teach.arrays import Labels, Matrix
from kkm_teach.derivation.approximations import nystroem_features
from kkm_teach.derivation.membership import centroids, membership
from kkm_teach.kernels import Gaussian, Linear
from kkm_teach.practice.algebra import DeriveExercise
from kkm_teach.practice.base import Mistake
from kkm_teach.practice.coding import Cases, CodeExercise
from kkm_teach.practice.predicting import NumberExercise

ENOUGH_FREQUENCIES = NumberExercise(
    name="enough-frequencies",
    lesson=14,
    level="warm-up",
    title="Two decimal places",
    task="""With a cosine and a sine for each frequency, how many frequencies $R$ are needed for
    the estimate of every kernel value, however near or far the pair, to have a standard deviation
    of at most 0.01?""",
    hints=[
        "For which value of $\\kappa$ is the variance largest?",
        "The standard deviation is the square root of the variance.",
    ],
    explanation="""Far pairs, with $\\kappa$ near 0, are the worst: their variance is $1/(2R)$, and
    that is $0.01^2$ at $R = 5000$. So two decimal places take 10,000 features, and each further
    place a hundred times as many. Neither $n$ nor $m$ comes into it.""",
    answer=5000,
    tolerance=1e-9,
    other_answer="1/(2*0.01^2)",
    mistakes=[
        Mistake(50, "that makes the variance 0.01. The standard deviation is its square root."),
        Mistake(10_000, "that counts the features, and each frequency gives two."),
    ],
)

ONE_LANDMARK = NumberExercise(
    name="one-landmark",
    lesson=14,
    level="core",
    title="A better landmark",
    task="""Take the six points (0,0), (2,0), (1,3), (4,3), (6,2) and (5,4), the linear kernel, and
    the single landmark $\\mathrm{d} = (4, 3)$. What is $\\operatorname{tr}(K - \\tilde K)$?""",
    hints=[
        "You need only the two diagonals, and $K_{JJ}$ is a single number.",
        "$\\tilde K_{ii}$ is the square of $x_i^\\top \\mathrm{d}$, divided by $K_{JJ}$.",
    ],
    explanation="""The inner products with $\\mathrm{d}$ are 0, 8, 13, 25, 30 and 32. Their squares
    add up to 2782, and $K_{JJ} = 25$, so the projections keep 111.28 of $\\operatorname{tr} K =
    120$. The loss is 8.72, against 38 with the landmark $\\mathrm{b}$: a good landmark points along
    the data.""",
    answer=Fraction(218, 25),
    other_answer="120 - 2782/25",
    mistakes=[
        Mistake(111.28, "that is the part which is kept. Take it from the trace of K."),
        Mistake(-2662, "the inverse of K_JJ is missing: the landmark does not have length 1."),
        Mistake(-436.4, "you divided by the landmark's length, but K_JJ is its squared length."),
    ],
)

SAMPLED_CENTRE = DeriveExercise(
    name="sampled-centre",
    lesson=14,
    level="core",
    title="The price of a sample",
    task="""A cluster has `n` rows, with scatter `S` about their mean. You draw `p` of them at
    random, with replacement, and use the mean of those as the centre. What do all `n` rows cost
    about that centre, on average? Answer in terms of `S`, `n` and `p`, with one expression in
    quotes or a chain of steps joined by `=`.""",
    hints=[
        "About any centre $c$, a cluster costs its scatter plus its size times the squared "
        "distance from its mean to $c$.",
        "One random row is at squared distance `S/n` from the mean, on average. Averaging `p` "
        "independent draws divides a variance by `p`.",
    ],
    explanation="""The cost is $S(1 + 1/p)$, and $n$ has cancelled: a hundred rows put a centre
    within 1% of the best cost, whether the cluster has a thousand rows or ten million. That is why
    one random block did so well. At $p = 1$ it is lesson 07's result that a random seed costs twice
    as much as the mean.""",
    symbols="S n p",
    positive="S n p",
    start="S + n*(S/n)/p",
    finish_in="S n p",
    answer="S + n*(S/n)/p = S*(1 + 1/p)",
    other_answer="(p + 1)*S/p",
    mistakes=[
        Mistake("S + S/(n*p)", "every one of the n rows pays for the centre's error."),
        Mistake("S + n*S/p", "S is a sum over n rows, so the variance of one row is S/n."),
        Mistake("S/p", "that is the excess alone. Even the true mean costs S."),
        Mistake("S + S/sqrt(p)", "the error falls as the root of p, but the cost is its square."),
    ],
)


def centroid_products(K_JJ: Matrix, K_sample: Matrix, labels: Labels, K_new: Matrix) -> Matrix:
    means = np.array([K_sample[labels == k].mean(axis=0) for k in range(labels.max() + 1)])
    folded = np.linalg.pinv(K_JJ, 1e-11) @ means.T
    return K_new @ folded


def products_of_features(K_JJ: Matrix, K_sample: Matrix, labels: Labels, K_new: Matrix) -> Matrix:
    return nystroem_features(K_JJ, K_new) @ centroids(nystroem_features(K_JJ, K_sample), labels).T


def landmark_cases(rng: np.random.Generator) -> Cases:
    sample, labels = [1, 2, 6], np.array([0, 0, 1])
    for J in ([2], [2, 2]):
        yield Linear()(J), Linear()(sample, J), labels, Linear()([3], J)
    for n, count, N in ((8, 3, 2), (15, 5, 3)):
        X, new, kernel = rng.normal(size=(n, 4)), rng.normal(size=(4, 4)), Gaussian(2)
        yield kernel(X[:count]), kernel(X, X[:count]), np.arange(n) % N, kernel(new, X[:count])


CENTROID_PRODUCTS = CodeExercise(
    name="centroid-products",
    lesson=14,
    level="hard",
    title="Labels without features",
    task="""A sample has been clustered in Nyström features. Write
    `centroid_products(K_JJ, K_sample, labels, K_new)`, which returns the inner product of each new
    point's projection with each centroid, a row for each point. `K_sample` and `K_new` hold each
    point's kernel values with the landmarks, as a row. A landmark may have been drawn twice. Can
    you do it with just one product that involves `K_new`?""",
    hints=[
        "An inner product with a centroid is a mean of entries of $\\tilde K$.",
        "Write those entries as a product of three matrices, and move the brackets so that "
        "everything but `K_new` is multiplied first.",
        "A repeated landmark makes $K_{JJ}$ singular. See `np.linalg.pinv`.",
    ],
    explanation="""Average the rows of `K_sample` by cluster, and multiply by $K_{JJ}^+$. That small
    matrix is made once. A new row then costs $\\ell N$ multiplications on top of its kernel
    values, where forming its features first would cost $\\ell^2$.""",
    answer=centroid_products,
    other_answer=products_of_features,
    cases=landmark_cases,
    mistakes=[
        Mistake(
            lambda K_JJ, K_sample, labels, K_new: K_new @ centroids(K_sample, labels).T,
            "kernel values are not coordinates: the landmarks are not perpendicular unit vectors.",
        ),
        Mistake(
            lambda K_JJ, K_sample, labels, K_new: (
                K_new @ np.linalg.inv(K_JJ) @ centroids(K_sample, labels).T
            ),
            "a repeated landmark leaves K_JJ without an inverse. Use the pseudo-inverse.",
        ),
        Mistake(
            lambda K_JJ, K_sample, labels, K_new: (
                K_new @ np.linalg.pinv(K_JJ) @ K_sample.T @ membership(labels)
            ),
            "these are products with the clusters' sums. Divide by their sizes.",
        ),
    ],
)
