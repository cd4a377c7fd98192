"""Time and memory, as a lesson measures them."""

import tracemalloc
from time import perf_counter
from typing import Any, Self


class Meter:
    """`with Meter() as used:` gives `used.seconds` and `used.megabytes` afterwards.

    The memory is the most that Python and NumPy held at once, beyond what they held on entry.
    """

    def __enter__(self) -> Self:
        self._was_tracing = tracemalloc.is_tracing()
        tracemalloc.start()
        tracemalloc.reset_peak()
        self._held, self._began = tracemalloc.get_traced_memory()[0], perf_counter()
        return self

    def __exit__(self, *_: Any) -> None:
        self.seconds = perf_counter() - self._began
        self.megabytes = (tracemalloc.get_traced_memory()[1] - self._held) / 1e6
        if not self._was_tracing:
            tracemalloc.stop()

    def __repr__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.1f} MB at the peak (measured)"
