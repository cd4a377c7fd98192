"""Pictures of the feature space: r coordinates for each point, and what they leave out."""

import numpy as np

from kkm_teach.arrays import Matrix, Scalar
from kkm_teach.derivation.cuts import laplacian
from kkm_teach.derivation.scatter import total_scatter
from kkm_teach.derivation.spectral import top_eigenpairs
from kkm_teach.kernels import centre, centre_new


def kernel_from_distances(Delta: Matrix) -> Matrix:
    """K_c from squared distances alone: the step that classical scaling adds to kernel PCA."""
    # -H Delta H / 2
    return -centre(Delta) / 2


def kernel_pca(K: Matrix, r: int) -> Matrix:
    """Z, the n x r picture that keeps the most scatter. An axis with none to show is all 0."""
    values, vectors = top_eigenpairs(centre(K), r)
    rounding = len(K) * np.finfo(float).eps * float(abs(K).max())
    # column j is sqrt(lambda^c_j) v_j
    return vectors * np.sqrt(np.where(values > rounding, values, 0))


def lost_scatter(K: Matrix, Z: Matrix) -> float:
    """The part of T that the picture does not show: the sum of the eigenvalues left out."""
    return float(total_scatter(K) - (Z**2).sum())


def place_new(K_new: Matrix, K: Matrix, Z: Matrix) -> Matrix:
    """Where new points fall in the picture Z of K. K_new has a row k_x for each."""
    # v_j' H (k_x - K 1 / n) / sqrt(lambda^c_j), and column j of Z has squared length lambda^c_j
    values = (Z**2).sum(axis=0)
    return centre_new(K_new, K).astype(float) @ Z / np.where(values > 0, values, 1)


def layout_cost(M: Matrix, E: Matrix) -> Scalar:
    """The energy of a layout E, if a spring of strength M_ij joins each ordered pair."""
    # sum_ij M_ij |E_i - E_j|^2 = 2 tr(E' L E)
    return 2 * (E * (laplacian(M) @ E)).sum()


def laplacian_layout(M: Matrix, r: int) -> Matrix:
    """The n x r layout of least cost among those with E'E = I and E'1 = 0."""
    if M.min() < 0:
        raise ValueError("A layout needs weights M_ij >= 0. Try a Gaussian kernel matrix.")
    if not 0 < r < len(M):
        raise ValueError(f"A layout of {len(M)} points has 1 to {len(M) - 1} axes, not {r}.")
    L = laplacian(M.astype(float))
    # Adding a multiple of 11' lifts the constant eigenvector above all others and moves no other.
    # Skipping the first eigenvector instead would fail on a graph in several pieces.
    lifted = L + 2 * (L.trace() or 1) / len(L)
    return top_eigenpairs(-lifted, r)[1]
