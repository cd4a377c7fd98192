"""A kernel for things that have no coordinates: strings, compared by the pieces that they share."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from kkm_teach.arrays import Matrix


def pieces(text: str, p: int) -> Counter[str]:
    """How often each run of p characters occurs in the text. Runs may overlap."""
    if p < 1:
        raise ValueError(f"A piece has at least one character, not {p}.")
    return Counter(text[start : start + p] for start in range(len(text) - p + 1))


def spectrum_kernel(texts: Sequence[str], p: int) -> Matrix:
    """K, with K_ij the number of ways to match a run of p characters in text i to one in text j."""
    counts = [pieces(text, p) for text in texts]
    # sum over pieces u of count_i(u) count_j(u): only the pieces that both texts hold contribute
    return np.array(
        [[sum(a[u] * b[u] for u in a.keys() & b.keys()) for b in counts] for a in counts]
    )
