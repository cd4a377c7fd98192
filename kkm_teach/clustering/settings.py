"""Checks on what the user passes, with errors that say what to change."""

from collections.abc import Mapping
from math import isfinite
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kkm_teach.arrays import Labels, Vector, as_labels

KERNELS = ("rbf", "linear", "poly", "sigmoid", "graph", "precomputed")
INITS = ("k-means++", "random", "spectral")
ALGORITHMS = ("lloyd", "hartigan")
APPROXIMATIONS = ("auto", None, "nystroem", "fourier")
MOST_COMPONENTS = 10_000


def check_settings(settings: Mapping[str, Any]) -> None:
    def require(name: str, holds: bool, what: str) -> None:
        if not holds:
            raise ValueError(f"{name} must be {what}, not {settings[name]!r}.")

    def among(name: str, options: tuple[str | None, ...], otherwise: str = "") -> None:
        holds = isinstance(settings[name], str | None) and settings[name] in options
        require(name, holds, f"one of {', '.join(map(repr, options))}{otherwise}")

    for name in ("n_clusters", "max_iter", "n_components"):
        require(name, _is_count(settings[name]), "a positive integer")
    size, degree, n_init, gamma = map(
        settings.__getitem__, ("n_components", "degree", "n_init", "gamma")
    )
    require("n_components", size <= MOST_COMPONENTS, f"at most {MOST_COMPONENTS:,}")
    require("degree", _is_number(degree) and degree >= 1 and degree % 1 == 0, "a positive integer")
    require("n_init", _is_count(n_init) or str(n_init) == "auto", "a positive integer or 'auto'")
    require(
        "gamma", gamma is None or (_is_number(gamma) and gamma > 0), "a positive number or None"
    )
    require("coef0", _is_number(settings["coef0"]), "a finite number")
    among("algorithm", ALGORITHMS)
    among("approximation", APPROXIMATIONS)
    if not callable(settings["kernel"]):
        among("kernel", KERNELS, ", or a callable")
    if np.ndim(settings["init"]) == 0:
        among("init", INITS, ", or an array of labels")


def check_start(init: ArrayLike, n: int, n_clusters: int) -> Labels:
    try:
        labels = as_labels(init, n)
    except ValueError as error:
        raise ValueError(f"init must hold starting labels, not centres. {error}") from None
    if labels.max() >= n_clusters:
        raise ValueError(f"init's labels must run from 0 to {n_clusters - 1}, not {labels.max()}.")
    return labels


def check_weights(sample_weight: Any, n: int) -> Vector | None:
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, dtype=float)
    weights = np.full(n, weights) if weights.ndim == 0 else weights
    if weights.shape != (n,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {n} rows.")
    if len(bad := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))):
        raise ValueError(
            f"sample_weight must be finite and not negative: row {bad[0]} has {weights[bad[0]]}."
        )
    if not weights.any():
        raise ValueError("Every sample weight is zero. At least one must be positive.")
    if not 1e-100 < weights.max() < 1e100:
        raise ValueError("The sample weights are too small or too large. Divide by the largest.")
    # The square of a smaller weight would round to zero.
    return weights if weights.min() > 1e-150 else np.where(weights > 1e-150, weights, 0)


def _is_count(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 1


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and isfinite(value)
