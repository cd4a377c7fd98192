"""Numbers and arrays written as a reader would write them, in LaTeX and in plain text."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

LARGEST_SHOWN = 10


@dataclass(frozen=True)
class Shown:
    """Text that a notebook renders as Markdown and a terminal prints plainly."""

    markdown: str
    plain: str

    def _repr_markdown_(self) -> str:
        return self.markdown

    def __repr__(self) -> str:
        return self.plain


def _tidy(value: Any, digits: int, scale: float) -> Any:
    """An array of strings. Floats that are only rounding error beside `scale` become 0."""
    array = np.asarray(value)
    if array.dtype.kind == "f":
        scale = max(scale, abs(array[np.isfinite(array)]).max(initial=0))
        array = np.where(abs(array) <= 1e-11 * scale, 0.0, array)
    words = [f"{v:.{digits}g}" if isinstance(v, float) else v for v in array.ravel().tolist()]
    return np.array(words, dtype=object).reshape(array.shape)


def _latex_entry(entry: Any) -> str:
    if isinstance(entry, Fraction) and entry.denominator != 1:
        return rf"{'-' if entry < 0 else ''}\tfrac{{{abs(entry.numerator)}}}{{{entry.denominator}}}"
    mantissa, _, exponent = str(entry).partition("e")
    if exponent[1:].isdigit():
        return rf"{mantissa} \times 10^{{{int(exponent)}}}"
    return str(entry)


def latex(value: Any, digits: int = 4, scale: float = 0, most: int = LARGEST_SHOWN) -> str:
    """A number, vector or matrix in LaTeX, cut to `most` rows and columns."""
    entries = _tidy(value, digits, scale)
    if entries.ndim == 0:
        return _latex_entry(entries.item())
    rows = entries.reshape(-1, entries.shape[-1])
    more = [r"\cdots"] * (rows.shape[1] > most)
    lines = [" & ".join([*map(_latex_entry, row[:most]), *more]) for row in rows[:most]]
    lines += [r"\vdots"] * (len(rows) > most)
    return r"\begin{bmatrix} " + r" \\ ".join(lines) + r" \end{bmatrix}"


def plain(value: Any, digits: int = 4, scale: float = 0, most: int = LARGEST_SHOWN) -> str:
    """A number, vector or matrix on one line of text, cut to `most` rows and columns."""

    def written(entries: Any) -> str:
        if not isinstance(entries, list):
            return str(entries)
        return (
            "[" + ", ".join([*map(written, entries[:most]), *["..."] * (len(entries) > most)]) + "]"
        )

    return written(_tidy(value, digits, scale).tolist())


def show(named: dict[str, Any] | None = None, /, *, digits: int = 4, **values: Any) -> Shown:
    r"""Typeset values side by side: ``show(K=K, W=W)``, or ``show({r"\mu_0": mu})``."""
    values = {**(named or {}), **values}
    parts = [
        (rf"\text{{{name.replace('_', ' ')}}}" if _is_word(name) else name)
        + f" = {latex(value, digits)}"
        for name, value in values.items()
    ]
    lines = [f"{name} = {plain(value, digits)}" for name, value in values.items()]
    return Shown("$$" + r", \qquad ".join(parts) + "$$", "\n".join(lines))


def _is_word(name: str) -> bool:
    return name.isidentifier() and len(name.split("_")[0]) > 2 and not name.isupper()
