"""Kernel k-means: a notebook course, and the library that it derives."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kkm_teach.clustering.estimator import KernelKMeans
    from kkm_teach.derivation.lloyd import dual_kmeans

__all__ = ["KernelKMeans", "dual_kmeans"]

_HOMES = {"KernelKMeans": "clustering.estimator", "dual_kmeans": "derivation.lloyd"}
_SUBMODULES = ("derivation", "identities", "kernels", "labs", "practice")


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `kkm --help` does not wait for scikit-learn.
    if name in _HOMES:
        return getattr(import_module(f"kkm_teach.{_HOMES[name]}"), name)
    if name in _SUBMODULES:
        return import_module(f"kkm_teach.{name}")
    raise AttributeError(f"module 'kkm_teach' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBMODULES]
