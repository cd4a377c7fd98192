"""From the user's kernel settings and data to a kernel that computes tiles."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from kkm_teach.arrays import Vector, require_kernel_matrix
from kkm_teach.clustering.rows import dense, typical_row
from kkm_teach.clustering.space import Rows
from kkm_teach.clustering.tiles import (
    CallableTiles,
    GaussianTiles,
    PolynomialTiles,
    SigmoidTiles,
    TileKernel,
)
from kkm_teach.clustering.width import default_length, typical_length


@dataclass(frozen=True)
class KernelChoice:
    """The estimator's `kernel`, `gamma`, `degree` and `coef0`."""

    kernel: Any
    gamma: float | None
    degree: int
    coef0: float

    @property
    def needs_length(self) -> bool:
        return self.gamma is None and self.kernel in ("rbf", "poly", "sigmoid")

    @property
    def is_indefinite(self) -> bool:
        return self.kernel == "sigmoid" or (self.kernel == "poly" and self.coef0 < 0)

    def tiles(self, X: Rows, weights: Vector) -> tuple[TileKernel, float | None]:
        """The kernel for this data, and its gamma. A default gamma needs distinct rows."""
        if callable(self.kernel):
            return _from_function(self.kernel, X), None
        middle = typical_row(X)
        if self.kernel == "linear":
            return TileKernel(origin=middle), None
        if self.gamma is not None:
            root = float(np.sqrt(self.gamma))
        elif self.kernel == "rbf":
            root = 1 / default_length(X, weights)
        else:
            root = 1 / typical_length(X, weights)
        gamma = root * root if self.gamma is None else self.gamma
        if self.kernel == "rbf":
            return GaussianTiles(origin=middle, scale=root * 2**0.5), gamma
        zero = csr_array(middle.shape) if issparse(X) else np.zeros_like(middle)
        if self.kernel == "sigmoid":
            return SigmoidTiles(origin=zero, scale=root, coef0=self.coef0), gamma
        return PolynomialTiles(origin=zero, scale=root, degree=self.degree, coef0=self.coef0), gamma

    def working_form(self, X: Rows) -> Rows:
        """Sparse rows are made dense when that is small or barely larger, as it is far quicker."""
        if not issparse(X) or callable(self.kernel):
            return X
        return dense(X) if X.shape[0] * X.shape[1] <= max(10 * X.nnz, 1_000_000) else X


def _from_function(function: Callable[..., Any], X: Rows) -> CallableTiles:
    """scikit-learn has both conventions: a function of two matrices, and one of two rows."""
    some = X[np.arange(5) % X.shape[0]].astype(float)
    try:
        by_pairs = np.shape(function(some[:2], some[2:])) != (2, 3)
    except (ValueError, TypeError, IndexError):
        by_pairs = True
    kernel = CallableTiles(origin=None, function=function, by_pairs=by_pairs)
    probes = kernel.right(X[:: max(X.shape[0] // 16, 1)])
    require_kernel_matrix(kernel.tile(probes, probes))
    return kernel
