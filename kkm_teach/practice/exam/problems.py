"""The problems of an exam. The derivation works out every answer, in exact fractions."""

from dataclasses import dataclass
from html import escape
from random import Random

import numpy as np

from kkm_teach.derivation.centroids import (
    centroid_distances,
    centroid_norms,
    new_distances,
    pair_distances,
)
from kkm_teach.derivation.example import NAMES
from kkm_teach.derivation.lloyd import dual_kmeans, own_distances, reassign
from kkm_teach.derivation.membership import centroids, membership
from kkm_teach.derivation.moves import move_changes
from kkm_teach.derivation.scatter import between_scatter, total_scatter, within_scatter
from kkm_teach.kernels import Linear
from kkm_teach.practice.exam import numbers
from kkm_teach.practice.exam.markup import added, clusters, point, squared_paper, table
from kkm_teach.practice.exam.numbers import KERNEL, PAIRS
from kkm_teach.practice.interview import cards_on
from kkm_teach.practice.interview.text import as_plain


@dataclass(frozen=True)
class Part:
    marks: int
    question: str
    answer: str


@dataclass(frozen=True)
class Problem:
    title: str
    given: str
    parts: list[Part]


def problems(seed: int) -> list[Problem]:
    """The exam for a seed."""
    rng = Random(f"exam {seed}")  # as text, since Random(-1) and Random(1) are the same
    return [make(rng) for make in (lloyds_loop, kernel_alone, getting_stuck, in_words)]


def lloyds_loop(rng: Random) -> Problem:
    X, start = numbers.plane_points(rng)
    K = Linear()(X)
    first, last = dual_kmeans(K, start).steps
    before, after = (centroids(X, step.labels) for step in (first, last))
    mean, sizes = X.sum(axis=0) / len(X), np.bincount(last.labels)
    between = (f"{n} × {((mu - mean) ** 2).sum()}" for n, mu in zip(sizes, after, strict=True))
    T, W, B = total_scatter(K), last.objective, between_scatter(K, last.labels)
    return Problem(
        "Lloyd's loop",
        f"{squared_paper(X)}Six points start in the clusters {clusters(start)}."
        + table({"point": map(point, X)}),
        [
            Part(
                4,
                "Find both centroids, each point's squared distance to each of them, and W.",
                f"The centroids are the means: μ_0 = {point(before[0])}, μ_1 = {point(before[1])}."
                + table({"d_i0": first.distances[:, 0], "d_i1": first.distances[:, 1]})
                + "Add each point's distance to its own centroid: "
                f"W = {added(own_distances(first.distances, start))} = <b>{first.objective}</b>.",
            ),
            Part(
                4,
                "Reassign the points. Find the new centroids and the new W.",
                f"Each point takes its smaller distance: <b>{clusters(last.labels)}</b>. "
                f"Now μ_0 = {point(after[0])} and μ_1 = {point(after[1])}."
                + table({"d_i0": last.distances[:, 0], "d_i1": last.distances[:, 1]})
                + f"W = {added(own_distances(last.distances, last.labels))} = <b>{W}</b>. "
                "Every point is nearest to its own centroid, so the loop stops.",
            ),
            Part(
                4,
                "For the new clusters find T and B separately, and check that T = W + B.",
                f"The mean of all is μ = {point(mean)}. "
                f"T = Σ ‖x_i‖² − 6 ‖μ‖² = {K.trace()} − {6 * (mean @ mean)} = <b>{T}</b>. "
                f"B = Σ n_k ‖μ_k − μ‖² = {added(between)} = <b>{B}</b>. And {W} + {B} = {T}.",
            ),
        ],
    )


def kernel_alone(rng: Random) -> Problem:
    X, Z = numbers.kernel_points(rng)
    K, A = KERNEL(X), membership(PAIRS)
    sums, d = K @ A, centroid_distances(K, PAIRS)
    norms = centroid_norms(sums, A)
    k_z, own = KERNEL(Z, X), KERNEL(Z).diagonal()
    d_new = new_distances(K, PAIRS, k_z, own)[0]
    working = (f"{own[0]} − {(k_z @ A)[0, k]} + {norms[k]} = <b>{d_new[k]}</b>" for k in (0, 1))
    return Problem(
        "From the kernel alone",
        f"Four points on a line are in the clusters {clusters(PAIRS)}. "
        "<br>The kernel is κ(x, z) = (xz + 1)². Do not use its feature map." + table({"x": X}),
        [
            Part(
                3,
                "Write down the kernel matrix K.",
                table(dict(zip(NAMES, K, strict=False))),
            ),
            Part(
                2,
                "Find the squared length of each centroid in feature space.",
                "It is the mean of the cluster's own block of K: "
                f"‖μ_0‖² = ({added(K[:2, :2].flat)})/4 = <b>{norms[0]}</b> and "
                f"‖μ_1‖² = ({added(K[2:, 2:].flat)})/4 = <b>{norms[1]}</b>.",
            ),
            Part(
                4,
                "Find each point's squared distance to each centroid. Reassign the points once.",
                "d_ik = K_ii − (2/n_k) (KA)_ik + ‖μ_k‖², where (KA)_ik sums row i of K over "
                "cluster k, and 2/n_k = 1."
                + table(
                    {"K_ii": K.diagonal()}
                    | {f"(KA)_i{k}": sums[:, k] for k in (0, 1)}
                    | {f"d_i{k}": d[:, k] for k in (0, 1)}
                )
                + f"The new clusters are <b>{clusters(reassign(d, PAIRS))}</b>.",
            ),
            Part(
                3,
                f"Which of the two <i>original</i> centroids is nearer to a new point z = {Z[0]}?",
                f"κ(z, z) = {own[0]}, and its kernel values with a to d are {point(k_z[0])}. "
                f"The same formula gives {' and '.join(working)}, "
                f"so it is <b>μ_{d_new.argmin()}</b>.",
            ),
        ],
    )


def getting_stuck(rng: Random) -> Problem:
    X, labels = numbers.stuck_points(rng)
    K, moved = Linear()(X), np.array([0, 0, 1, 1, 1])
    d, mu = centroid_distances(K, labels), centroids(X[:, None], labels)[:, 0]
    change = move_changes(d, labels, np.bincount(labels))[2, 1]
    odds = pair_distances(K)[0]
    return Problem(
        "Getting stuck",
        f"Five points on a line are in the clusters {clusters(labels)}. Use ordinary distances."
        + table({"x": X}),
        [
            Part(
                3,
                "Show that Lloyd's loop moves no point.",
                f"μ_0 = {mu[0]} and μ_1 = {mu[1]}, so the wall between the cells is midway, at "
                f"<b>{mu.sum() / 2}</b>. As {X[2]} &lt; {mu.sum() / 2} &lt; {X[3]}, every point is "
                "on its own centroid's side.",
            ),
            Part(
                4,
                "Find the change in W if c alone moves to C_1, and explain why the loop misses it.",
                "The change is n_1/(n_1 + 1) d_c1 − n_0/(n_0 − 1) d_c0 = "
                f"(2/3) × {d[2, 1]} − (3/2) × {d[2, 0]} = <b>{change}</b>: W falls from "
                f"{within_scatter(K, labels)} to {within_scatter(K, moved)}. The loop holds the "
                "centroids still while it compares, but both of them move when c does.",
            ),
            Part(
                3,
                "k-means++ has drawn a as its first seed. Find each point's chance of being next.",
                "The chances are in proportion to the squared distances from a, which add up to "
                f"{odds.sum()}." + table({"Δ": odds, "chance": odds / odds.sum()}),
            ),
        ],
    )


def in_words(rng: Random) -> Problem:
    cards = [rng.choice(cards_on(topic)) for topic in ("algorithm", "kernels")]
    return Problem(
        "In words",
        "Answer each in three or four sentences.",
        [
            Part(
                3,
                escape(as_plain(card.question)),
                f"{escape(as_plain(card.short))}<br><i>A common wrong answer:</i> "
                + escape(as_plain(card.wrong)),
            )
            for card in cards
        ],
    )
