"""The spectral relaxation: eigenvectors in place of partitions, and the way back."""

import numpy as np

from kkm_teach.arrays import Labels, Matrix, Scalar, Vector
from kkm_teach.derivation.partitions import renumber
from kkm_teach.derivation.scatter import total_scatter
from kkm_teach.kernels import centre


def top_eigenpairs(K: Matrix, count: int) -> tuple[Vector, Matrix]:
    """The `count` largest eigenvalues of K, descending, and their unit eigenvectors as columns.

    The sign of each eigenvector is chosen to make its first clearly non-zero entry positive.
    """
    if not 0 <= count <= len(K):
        raise ValueError(f"A matrix of {len(K)} rows has {len(K)} eigenvalues, not {count}.")
    values, vectors = np.linalg.eigh(K.astype(float))
    values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
    first = (abs(vectors) > 1e-6).argmax(axis=0)
    return values, vectors * np.sign(vectors[first, np.arange(count)])


def cut(K: Matrix, y: Vector) -> Scalar:
    """The sum of K_ij over the pairs that the signs y = +1, -1 separate, each pair once."""
    # 1 - y_i y_j is 2 across the cut and 0 otherwise, and the sum meets each pair twice
    return (K.sum() - y @ K @ y) / 4


def split_vector(y: Vector) -> Vector:
    """q: the signs y, shifted to sum to 0 and scaled to length 1."""
    shifted = y - y.mean()
    return shifted / np.linalg.norm(shifted)


def lower_bound(K: Matrix, N: int) -> float:
    """A number that W cannot go below, for any partition into N clusters."""
    # W >= T - (lambda^c_1 + ... + lambda^c_(N-1))
    values, _ = top_eigenpairs(centre(K), N - 1)
    return float(total_scatter(K) - values.sum())


def relaxed_membership(K: Matrix, N: int) -> Matrix:
    """The relaxed Y: the constant vector, and the top N - 1 eigenvectors of the centred kernel."""
    _, vectors = top_eigenpairs(centre(K), N - 1)
    # QR changes only signs here, unless an eigenvalue is 0 and its vector is not orthogonal to 1
    return np.linalg.qr(np.column_stack([np.ones(len(K)), vectors]))[0]


def round_to_labels(V: Matrix) -> Labels:
    """N non-empty clusters from N orthonormal columns, in time linear in the number of rows.

    If V were Y times a rotation, its rows would lie along N perpendicular axes, one for each
    cluster. So find such axes, and give each row to the nearest. Rotating V changes nothing.
    """
    from scipy.linalg import qr

    N = V.shape[1]
    # pivoted QR takes the longest row, then the row farthest from the span of those taken, ...
    leaders = qr(V.T, mode="r", pivoting=True)[1][:N]
    # the perpendicular axes that lie closest to those N rows
    left, _, right = np.linalg.svd(V[leaders])
    axes = left @ right
    labels = (V @ axes.T).argmax(axis=1)
    labels[leaders] = np.arange(N)
    return renumber(labels)


def spectral_labels(K: Matrix, N: int) -> Labels:
    """Relax, solve the relaxed problem exactly, and round. The result need not be optimal."""
    return round_to_labels(relaxed_membership(K, N))
