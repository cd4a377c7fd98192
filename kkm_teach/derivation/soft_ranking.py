"""Soft ranking, solved twice: over the weights w from features, and over multipliers from K."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kkm_teach.arrays import Labels, Matrix, Vector, as_kernel_matrix
from kkm_teach.derivation.ranking import adjacent_tests, as_ranks, largest_nu, slacks
from kkm_teach.kernels import centre

# Each solver is given data of size 1, so that this precision means the same in any units.
PRECISION = {"ftol": 1e-16, "maxiter": 2000}


@dataclass(frozen=True)
class Ranker:
    """The score of x is k_x @ coefficients. All are 0 if no direction earns a positive optimum."""

    coefficients: Vector
    thresholds: Vector
    margin: float
    multipliers: Vector
    slacks: Vector


def best_thresholds(scores: Vector, ranks: Labels, C: float) -> tuple[Vector, float]:
    """The best b and rho for given scores: with w held fixed, the problem is a linear program."""
    from scipy.optimize import linprog

    at_point, at_threshold = adjacent_tests(ranks)
    tests, cuts = at_threshold.shape
    middle, size = scores.mean(), np.ptp(scores) or 1.0
    # over (b, rho, xi): minimise -rho + C sum xi, with t b + rho - xi <= t s
    found = linprog(
        np.r_[np.zeros(cuts), -1, np.full(tests, C)],
        np.c_[at_threshold, np.ones(tests), -np.eye(tests)],
        at_point @ (scores - middle) / size,
        bounds=[(None, None)] * (cuts + 1) + [(0, None)] * tests,
        options={"primal_feasibility_tolerance": 1e-10},
    )
    return middle + size * found.x[:cuts], size * found.x[cuts]


def solve_primal(F: Matrix, ranks: Labels, C: float, ordered: bool = False) -> tuple[Vector, float]:
    """The best w and its value rho - C sum xi. With `ordered`, b_1 <= b_2 <= ... is imposed."""
    from scipy.optimize import LinearConstraint, NonlinearConstraint, minimize

    at_point, at_threshold = adjacent_tests(ranks)
    (tests, cuts), m = at_threshold.shape, F.shape[1]
    F = F - F.mean(axis=0)
    size = np.linalg.norm(F, axis=1).max() or 1.0
    # The unknowns stand in one vector v = (w, b, rho, xi), and these rows pick out the parts.
    w, b, rho, xi = np.split(np.eye(m + cuts + 1 + tests), [m, m + cuts, m + cuts + 1])
    cost = C * xi.sum(axis=0) - rho[0]
    non_negative = [at_point @ F @ w / size - at_threshold @ b - rho + xi, xi]
    non_negative += [np.diff(b, axis=0)] if ordered else []
    ball = NonlinearConstraint(lambda v: v[:m] @ v[:m], -np.inf, 1, jac=lambda v: 2 * v[:m] @ w)
    found = minimize(
        lambda v: (cost @ v, cost), np.zeros_like(cost), jac=True, method="SLSQP",
        constraints=[LinearConstraint(np.vstack(non_negative), 0), ball], options=PRECISION,
    )  # fmt: skip
    return found.x[:m], -size * found.fun


def solve_dual(K: Matrix, ranks: Labels, C: float) -> Vector:
    """The multipliers alpha, one for each adjacent test, that minimise beta' K beta."""
    from scipy.optimize import LinearConstraint, minimize

    at_point, at_threshold = adjacent_tests(ranks)
    tests = len(at_point)
    # beta = at_point' alpha sums to 0, so centring K changes nothing but the rounding
    form = at_point @ centre(K) @ at_point.T
    form = form / (abs(form).max() or 1.0)
    total, balance = LinearConstraint(np.ones(tests), 1, 1), LinearConstraint(at_threshold.T, 0, 0)
    # At the largest nu the constraints leave no room at all, and the solver can stall without any.
    bounds = [(0, C * (1 + 1e-10))] * tests
    return minimize(
        lambda alpha: (alpha @ form @ alpha, 2 * form @ alpha), np.full(tests, 1 / tests), jac=True,
        method="SLSQP", bounds=bounds, constraints=[total, balance], options=PRECISION,
    ).x  # fmt: skip


def soft_ranking(K: ArrayLike, ranks: ArrayLike, nu: float) -> Ranker:
    """Learn to rank from the kernel matrix alone, with C = 1 / (nu n). For up to ~200 points."""
    K = as_kernel_matrix(K).astype(float)
    y = as_ranks(ranks, len(K))
    if not 0 < nu <= largest_nu(y):
        raise ValueError(f"With these ranks nu must be above 0 and at most {largest_nu(y):.4g}.")
    C = 1 / (nu * len(K))
    alpha = solve_dual(K, y, C)
    beta = adjacent_tests(y)[0].T @ alpha
    # w = F' beta / sqrt(beta' K beta), unless that length is only rounding error
    square, size = beta @ centre(K) @ beta, abs(centre(K)).max()
    coefficients = beta / np.sqrt(square) if square > 1e-12 * size else 0 * beta
    scores = K @ coefficients
    b, rho = best_thresholds(scores, y, C)
    xi = slacks(scores, b, rho, y)
    # A ranker that reaches the dual's ceiling is optimal, whatever the solver thought of its work.
    if not abs((rho - C * xi.sum()) ** 2 - square) <= 1e-5 * size + 1e-12 * abs(K).max():
        raise ValueError("The primal and the dual do not meet. Is K a valid kernel matrix?")
    return Ranker(coefficients, b, rho, alpha, xi)
