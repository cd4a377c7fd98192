"""KernelKMeans(kernel="graph") beside its peers, given only the number of clusters.

python -m benchmarks.graph quality PATH...   labelled CSV files, or folders of them
python -m benchmarks.graph speed             against SpectralClustering, on generated data

A CSV file has a header, and the true label in its last column. Genie needs the `peers` group.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.datasets import make_blobs, make_moons
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

from benchmarks.timing import header, row
from kkm_teach import KernelKMeans
from kkm_teach.arrays import Labels, Matrix

OURS, SPECTRAL = "Graph kernel", "SpectralClustering"


def methods(X: Matrix, N: int) -> dict[str, Any]:
    k_means = KMeans(N, n_init=10, random_state=0)
    features = Nystroem(
        gamma=1 / X.var(axis=0).sum(), n_components=min(256, len(X)), random_state=0
    )
    found = {
        "KMeans": k_means,
        "Nystroem + KMeans": make_pipeline(features, k_means),
        SPECTRAL: SpectralClustering(N, affinity="nearest_neighbors", random_state=0, n_jobs=-1),
    }
    if find_spec("genieclust"):
        from genieclust import Genie

        found["Genie"] = Genie(N)
    return found | {OURS: KernelKMeans(N, kernel="graph", progress=False)}


def print_row(*cells: object) -> None:
    row(*(f"{c:.3f}" if isinstance(c, float) else c for c in cells))


def quality(path: Path) -> None:
    """The adjusted Rand index of each method on a file, or on each file of a folder."""
    files = sorted(path.glob("*.csv")) if path.is_dir() else [path]
    if not files or not path.exists():
        raise SystemExit(f"There is no CSV file at {path}.")
    table = []
    for file in files:
        data = pd.read_csv(file)
        X, truth = data.iloc[:, :-1].to_numpy(float), data.iloc[:, -1]
        models = methods(X, truth.nunique())
        if not table:
            header("Data", *models)
        table.append([adjusted_rand_score(truth, m.fit_predict(X)) for m in models.values()])
        print_row(file.stem, *table[-1])
    if len(table) > 1:
        print_row("**Mean**", *np.mean(table, axis=0))
    print()


def generated(n: int) -> Iterator[tuple[str, Matrix, Labels]]:
    yield "two moons", *make_moons(n, noise=0.08, random_state=0)
    centres = 5 * np.mgrid[:3, :3].reshape(2, -1).T
    yield "nine touching blobs", *make_blobs(n, centers=centres, random_state=0)
    # In 16 dimensions, SpectralClustering's factorisation is too slow to time on more rows.
    if n <= 10_000:
        yield (
            "ten blobs in 16 dimensions",
            *make_blobs(n, 16, centers=10, cluster_std=3, random_state=0),
        )


def best_time(fit: Callable[[Matrix], Labels], X: Matrix, repeats: int) -> tuple[float, Labels]:
    times = []
    for _ in range(repeats):
        start = perf_counter()
        labels = fit(X)
        times.append(perf_counter() - start)
    return min(times), labels


def speed(sizes: list[int], repeats: int) -> None:
    header("Data", "n", f"{SPECTRAL}, s", f"{OURS}, s", "Ratio", "Their ARI", "Our ARI")
    for n in sizes:
        for name, X, truth in generated(n):
            models = methods(X, truth.max() + 1)
            runs = [best_time(models[m].fit_predict, X, repeats) for m in (SPECTRAL, OURS)]
            (theirs, _), (ours, _) = runs
            scores = [adjusted_rand_score(truth, labels) for _, labels in runs]
            print_row(name, f"{n:,}", theirs, ours, f"{theirs / ours:.1f}x", *scores)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("quality").add_argument("paths", nargs="+", type=Path)
    timing = commands.add_parser("speed")
    timing.add_argument("--sizes", nargs="+", type=int, default=[10_000, 100_000])
    timing.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", "Graph is not fully connected")
    if arguments.command == "speed":
        speed(arguments.sizes, arguments.repeats)
        return
    if not find_spec("genieclust"):
        print("Genie is left out, since genieclust is not installed.\n")
    for path in arguments.paths:
        quality(path)


if __name__ == "__main__":
    main()
