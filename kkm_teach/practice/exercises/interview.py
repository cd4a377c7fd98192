"""Lesson 16: the small sums and short programs that interviewers ask for."""

import numpy as np

from kkm_teach.arrays import Matrix
from kkm_teach.practice.algebra import DeriveExercise
from kkm_teach.practice.base import Mistake
from kkm_teach.practice.coding import Cases, CodeExercise
from kkm_teach.practice.predicting import NumberExercise

points_that_fit = NumberExercise(
    name="points-that-fit",
    lesson=16,
    level="warm-up",
    title="On the back of an envelope",
    task="""You have 32 GB of memory to spare, where a GB is $10^9$ bytes. About how many points
    can you cluster if you store the whole kernel matrix in 8-byte numbers? Within 2% will do.""",
    hints=["How many numbers fit in the memory?", "The kernel matrix of $n$ points has $n^2$."],
    explanation=r"""There is room for $4 \times 10^9$ numbers, and the root of that is about 63,000.
    Because of the root, four times the memory holds only twice the points.""",
    tolerance=0.02,
    answer=63_246,
    other_answer="sqrt(32 * 10^9 / 8)",
    mistakes=[
        Mistake(4e9, "that is the number of entries. Each point needs a whole row of them."),
        Mistake(178_885, "each entry takes 8 bytes, not one."),
        Mistake(89_443, "that stores one triangle, or 4-byte numbers. The task has all of K in 8."),
    ],
)

cost_of_merging = DeriveExercise(
    name="cost-of-merging",
    lesson=16,
    level="core",
    title="The price of a merge",
    task="""On a line, one cluster has `p` points with mean `a`, and another has `q` points with
    mean `b`. By how much does $W$ rise if they are merged? Answer with a string in `p`, `q`, `a`
    and `b`. In a chain of steps parted by `=`, you may write `mu` for the merged mean.""",
    symbols="p q a b",
    positive="p q",
    definitions={"mu": "(p*a + q*b)/(p + q)"},
    start="p*(a - mu)^2 + q*(b - mu)^2",
    finish_in="p q a b",
    hints=[
        "Apply $T = W + B$ to these two clusters alone. Which term is the cost after the merge?",
        "The rise is $B$: each mean's squared distance to `mu`, times its cluster's size.",
        "`a - mu` is `q*(a - b)/(p + q)`.",
    ],
    explanation="""Before the merge the two clusters cost their $W$, and after it their $T$, so the
    rise is their $B$. It does not depend on how scattered either cluster is. Always making the
    cheapest merge is Ward's method of hierarchical clustering.""",
    answer="p*(a - mu)^2 + q*(b - mu)^2 = p*q*(a - b)^2/(p + q)",
    other_answer="(b - a)^2/(1/p + 1/q)",
    mistakes=[
        Mistake("(a - mu)^2 + (b - mu)^2", "each mean counts once for every one of its members."),
        Mistake("(p + q)*(a - b)^2/4", "the merged mean is midway only if the sizes are equal."),
        Mistake("(a - b)^2", "that is the gap between the means, but every point pays a share."),
    ],
)


def combine(means: Matrix, counts: Matrix) -> Matrix:
    sums = (means * counts[:, :, None]).sum(axis=0)
    return sums / counts.sum(axis=0)[:, None]


def combine_by_cluster(means: Matrix, counts: Matrix) -> Matrix:
    clusters = range(counts.shape[1])
    return np.array([np.average(means[:, k], axis=0, weights=counts[:, k]) for k in clusters])


def reports(rng: np.random.Generator) -> Cases:
    yield np.array([[[2.0]], [[10.0]]]), np.array([[3], [1]])
    yield np.array([[[1.0], [0.0]], [[4.0], [9.0]]]), np.array([[2, 0], [1, 5]])
    for machines, N, m in ((1, 3, 2), (3, 2, 4), (4, 4, 4), (5, 3, 2)):
        yield rng.normal(size=(machines, N, m)), rng.integers(1, 20, (machines, N))


combine_machines = CodeExercise(
    name="combine-machines",
    lesson=16,
    level="core",
    title="One update from many machines",
    task="""Several machines have each assigned their own points to the same $N$ centres. Machine
    `j` reports `counts[j, k]` points in cluster `k`, with the mean vector `means[j, k]` (zero if
    it has none). Write `combine(means, counts)`, which returns the $N \\times m$ centroids that one
    machine with all the points would have found. No cluster is empty on every machine.""",
    hints=[
        "Means cannot be added, but sums can. How do you get a machine's sum back?",
        "`counts[:, :, None]` lines up with `means`. Add over axis 0.",
    ],
    explanation="""A mean times its count is a sum, and sums and counts add up in any grouping.
    So the update is exact, and the traffic does not grow with the number of points.""",
    cases=reports,
    answer=combine,
    other_answer=combine_by_cluster,
    mistakes=[
        Mistake(
            lambda means, counts: means.mean(axis=0),
            "a plain mean of means. A machine with more of the cluster must count for more.",
        ),
        Mistake(
            lambda means, counts: (means * counts[:, :, None]).sum(axis=0) / counts.sum(),
            "dividing by all the points. Each cluster's sum is divided by its own size.",
        ),
        Mistake(
            lambda means, counts: np.average(means, axis=0, weights=counts.sum(axis=1)),
            "weighting by the machine's size. The weight is its count in this cluster.",
        ),
    ],
)

outlier_takes_over = NumberExercise(
    name="outlier-takes-over",
    lesson=16,
    level="hard",
    title="How far out is too far?",
    task="""Take the points $0, 1, 2, 10, 11, 12$ and one more at a whole number $z > 12$. What is
    the least $z$ for which the best partition into two clusters leaves $z$ on its own?""",
    hints=[
        "Two partitions compete. The cost of the one that leaves $z$ alone does not depend on $z$.",
        "A point that joins a cluster of $n_k$ adds $n_k/(n_k+1)$ of its squared distance to the "
        "old centroid.",
    ],
    explanation=r"""Leaving $z$ alone costs 154. Putting it with $10, 11, 12$ costs
    $2 + 2 + \tfrac34 (z - 11)^2$, which is more once $(z - 11)^2 > 200$, that is, beyond 25.1.
    That is not far: the two groups' own centroids are already 10 apart.""",
    answer=26,
    tolerance=1e-9,
    other_answer="11 + 15",
    mistakes=[
        Mistake(24, "the centroid moves to meet z, so only 3/4 of the squared distance is paid."),
        Mistake(25, "rounding down. At 25 it is still slightly cheaper to keep the groups apart."),
    ],
)
