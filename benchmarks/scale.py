"""The Nystroem fit on millions of rows against scikit-learn, with 256 landmarks and k = 10.

python -m benchmarks.scale [LABELLED.csv]

It writes 3.3 GB of temporary files, and the plain pipeline needs about 8 GB of memory.
"""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.cluster import KMeans
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics import normalized_mutual_info_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import Pipeline, make_pipeline

from benchmarks.timing import against, header, in_new_process, race, resident_mb, row, seconds
from kkm_teach import KernelKMeans
from kkm_teach.arrays import Labels, Matrix
from kkm_teach.derivation.scatter import within_scatter
from kkm_teach.derivation.tiles import blocks

# Of 2,000 to 100,000 rows, the chunk with which scikit-learn's predict was quickest.
THEIR_CHUNK = 50_000


def write_clouds(path: Path, n: int, m: int, dtype: str) -> Labels:
    """Ten overlapping clouds. As uint8 they have mean 128 and standard deviation 25."""
    rng = np.random.default_rng(0)
    centres, truth = (
        rng.normal(0, (4.5 if m < 100 else 6) / m**0.5, (10, m)),
        rng.integers(10, size=n),
    )
    X = np.lib.format.open_memmap(path, "w+", dtype, (n, m))
    for span in blocks(n, 20_000):
        block = rng.standard_normal((span.stop - span.start, m), np.float32) + centres[truth[span]]
        X[span] = (128 + 25 * block).clip(0, 255) if dtype == "u1" else block
    return truth


def gamma_for(X: Matrix) -> float:
    return float(1 / (2 * X[:1000].var(axis=0).sum()))


def ours(X: Matrix) -> Labels:
    model = KernelKMeans(
        10, gamma=gamma_for(X), approximation="nystroem", random_state=0, progress=False
    )
    return model.fit(X).labels_


def pipeline(X: Matrix) -> Pipeline:
    features = Nystroem(gamma=gamma_for(X), n_components=256, random_state=0)
    return make_pipeline(features, KMeans(10, random_state=0))


def sample_then_predict(X: Matrix) -> Labels:
    sample = np.sort(np.random.default_rng(0).choice(len(X), 20_000, replace=False))
    model = pipeline(X).fit(X[sample].astype("f4", copy=False))
    chunks = (X[span].astype("f4", copy=False) for span in blocks(len(X), THEIR_CHUNK))
    return np.concatenate([model.predict(chunk) for chunk in chunks])


def plain_pipeline(X: Matrix) -> Labels:
    return pipeline(X).fit_predict(X)


def memory(path: str) -> None:
    X = np.load(path, mmap_mode="r")
    ours(X)
    print(f"{X.shape}: the process peaks {resident_mb() - X.nbytes / 1e6:.0f} MB above X")


def speed(folder: Path) -> None:
    truth = write_clouds(tall := folder / "tall.npy", 10_000_000, 64, "f4")
    wide_truth = write_clouds(wide := folder / "wide.npy", 1_000_000, 784, "u1")
    X = np.load(tall)
    header("Work", "Ours", "Against", "Its time", "NMI, ours", "NMI, theirs")
    for name, data, known, rival in [
        ("10,000,000 x 64 float32", X, truth, sample_then_predict),
        ("2,000,000 x 64 float32", X[:2_000_000], truth[:2_000_000], plain_pipeline),
        ("1,000,000 x 784 uint8, mapped", np.load(wide, "r"), wide_truth, sample_then_predict),
    ]:
        (our_time, their_time), labels = race(partial(ours, data), partial(rival, data))
        scores = (f"{normalized_mutual_info_score(known, found):.4f}" for found in labels)
        row(
            name,
            seconds(our_time),
            rival.__name__.replace("_", " "),
            against(their_time, our_time),
            *scores,
        )
    (small, large), _ = race(partial(ours, X[:1_000_000]), partial(ours, X))
    print(f"\nFrom one million rows to ten million takes {large / small:.1f}x the time", flush=True)
    for path in (tall, wide):
        in_new_process("benchmarks.scale", "--memory", str(path))


def objective(path: str) -> None:
    """The true objective of the approximate labels, on a CSV whose last column is the class."""
    X = np.loadtxt(path, delimiter=",", skiprows=1)[:, :-1]
    exact = KernelKMeans(10, approximation=None, random_state=0).fit(X)
    K = rbf_kernel(X, gamma=exact.gamma_)
    for method in ("nystroem", "fourier"):
        fits = (KernelKMeans(10, approximation=method, random_state=s).fit(X) for s in range(10))
        excess = [within_scatter(K, fit.labels_) / exact.inertia_ - 1 for fit in fits]
        print(
            f"{Path(path).name}, {method}, ten seeds: objective above the exact fit's "
            f"by {np.mean(excess):.2%}, at worst {max(excess):.2%}"
        )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--memory"]:
        memory(sys.argv[2])
    else:
        for table in sys.argv[1:]:
            objective(table)
        with TemporaryDirectory() as scratch:
            speed(Path(scratch))
