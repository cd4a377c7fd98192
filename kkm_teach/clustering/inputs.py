"""From whatever holds the caller's rows to a source of blocks, without copying an array."""

from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils.validation import validate_data

from kkm_teach.clustering.chunks import DaskRows, LocalRows, Source, is_dask
from kkm_teach.clustering.settings import check_weights


def as_source(estimator: Any, X: Any, sample_weight: Any, fitting: bool) -> Source:
    """Every kind of missing value becomes NaN, to be named by row and column when it is read."""
    if is_dask(X):
        X = _dask_rows(estimator, X, fitting)
        return DaskRows(X, check_weights(sample_weight, len(X)))
    if np.ma.is_masked(X):
        X = X.astype(float).filled(np.nan)
    if hasattr(X, "notna") and np.any(X.dtypes == np.dtype(object)):
        X = X.where(X.notna(), np.nan)
    X = validate_data(estimator, X, reset=fitting, accept_sparse="csr", ensure_all_finite=False)
    if X.dtype.kind in "mM":
        X = np.where(np.isnat(X), np.nan, X.astype(float))
    elif X.dtype.kind not in "biuf" or X.dtype.itemsize > 8:
        X = X.astype(float)
    if issparse(X) and not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    names = getattr(estimator, "feature_names_in_", None)
    return LocalRows(X, check_weights(sample_weight, X.shape[0]), names)


def _dask_rows(estimator: Any, X: Any, fitting: bool) -> Any:
    import dask.array as da

    if estimator.kernel == "precomputed":
        raise ValueError("A precomputed kernel matrix cannot be a Dask array. Use X.compute().")
    like = da.utils.meta_from_array(X)
    if not isinstance(like, np.ndarray) or X.dtype.kind not in "biuf":
        raise ValueError("A Dask array must be made of dense NumPy chunks of real numbers.")
    if np.ma.isMaskedArray(like):
        X = da.ma.filled(X.astype(float), np.nan)
    if np.isnan(X.shape).any():
        X = X.copy().compute_chunk_sizes()
    # Checks the shape without reading any of the data.
    validate_data(estimator, np.zeros((min(len(X), 1), *X.shape[1:])), reset=fitting)
    return X
