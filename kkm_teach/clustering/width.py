"""The default scale of a kernel, taken from the data."""

import numpy as np
from scipy.sparse import issparse
from scipy.spatial.distance import pdist

from kkm_teach.arrays import Matrix, Vector
from kkm_teach.clustering.rows import squared_norms
from kkm_teach.clustering.space import Rows

PROBES = 256


def default_length(X: Rows, weights: Vector) -> float:
    """1 / sqrt(gamma) for the Gaussian kernel. X holds distinct rows in canonical order."""
    probes, unit = _probes(X, weights)
    gaps = pdist(probes)
    if not gaps.any():
        return unit
    near, across = np.quantile(gaps[gaps > 0], [0.25, 0.97], method="lower")
    # If one cluster holds most rows, `near` lies inside it, and so narrow a kernel would sooner
    # halve that cluster than split off a small, distant one. The cap is for wild outliers.
    return float(np.clip(across / 3, near, 10 * near)) * unit


def typical_length(X: Rows, weights: Vector) -> float:
    """1 / sqrt(gamma) for kernels of x.z: the root mean square length of a row."""
    probes, unit = _probes(X, weights)
    return float(np.sqrt(squared_norms(probes).mean()) or 1) * unit


def _probes(X: Rows, weights: Vector) -> tuple[Matrix, float]:
    """Rows spaced evenly by weight, in a unit that keeps their squares in range."""
    if X.shape[0] > PROBES:
        marks = (np.arange(PROBES) + 0.5) / PROBES * weights.sum()
        picks = np.unique(np.searchsorted(weights.cumsum(), marks))
        # A few heavy rows must not be all that is seen.
        X = X[picks if len(picks) > PROBES // 8 else np.arange(PROBES) * X.shape[0] // PROBES]
    if issparse(X):
        X = X[:, np.union1d(X.indices, [0])].toarray()
    probes = X.astype(float)
    unit = 2.0 ** (np.frexp(abs(probes).max())[1] - 1)
    return probes / unit, float(unit)
