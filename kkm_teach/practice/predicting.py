"""Exercises answered with numbers worked out by hand, or with data built to break a claim."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from kkm_teach.notation import plain
from kkm_teach.practice.base import CORRECT, Exercise, Feedback
from kkm_teach.practice.expressions import Unreadable, parse

MOST_NUMBERS = 1000
NOT_NUMBERS = "Answer with a number, or with lists of numbers of equal length."


def as_floats(answer: Any) -> Any:
    """A number or nested list as floats. Text such as "8/3" is worked out."""
    if isinstance(answer, str) and "," in answer:
        raise Unreadable('Write a number without commas, and several as a list: [1000, "8/3"].')
    try:
        entries = np.asarray(answer, dtype=object)
    except ValueError:
        raise Unreadable(NOT_NUMBERS) from None
    if not 0 < entries.size <= MOST_NUMBERS:
        raise Unreadable(f"Answer with at least one number and at most {MOST_NUMBERS}.")
    try:
        values = [float(parse(e, {}) if isinstance(e, str) else e) for e in entries.flat]
    except (TypeError, OverflowError):
        raise Unreadable(NOT_NUMBERS) from None
    if not np.isfinite(values).all():
        raise Unreadable("Your answer holds NaN or infinity.")
    return np.reshape(values, entries.shape)


@dataclass(kw_only=True, eq=False, repr=False)
class NumberExercise(Exercise):
    """A number, or a list of numbers, right to within a relative `tolerance`."""

    kind = "predict"
    tolerance: float = 2e-3

    def written_answer(self) -> str:
        return f"Answer: `{plain(self.answer, 6)}`"

    def judge(self, answer: Any) -> Feedback:
        try:
            given = as_floats(answer).squeeze()
        except Unreadable as error:
            return Feedback(False, str(error))

        def near(other: Any, tolerance: float) -> bool:
            target = as_floats(other).squeeze()
            return given.shape == target.shape and np.allclose(given, target, tolerance, 1e-12)

        if near(self.answer, self.tolerance):
            return CORRECT
        # An exact match comes first, since two mistakes may lie within the tolerance of each other.
        for tolerance, mistake in product((1e-9, self.tolerance), self.mistakes):
            if near(mistake.answer, tolerance):
                return Feedback(False, f"Not quite. Likely mistake: {mistake.diagnosis}")
        expected = as_floats(self.answer).squeeze()
        if given.shape != expected.shape:
            wanted = (
                f"{' x '.join(map(str, expected.shape))} numbers" if expected.ndim else "one number"
            )
            return Feedback(False, f"The answer is {wanted}.")
        if near(self.answer, 10 * self.tolerance):
            return Feedback(False, "Close. Give a fraction, or more digits.")
        wrong = np.flatnonzero(~np.isclose(given, expected, self.tolerance, 1e-12))
        where = f" Number {wrong[0] + 1} is the first that is off." if expected.ndim else ""
        return Feedback(False, f"Not quite.{where} .hint() gives a first step.")


@dataclass(kw_only=True, eq=False, repr=False)
class ConstructExercise(Exercise):
    """`objection(data)` gets the answer as a float array, and says why it fails ("" if it works).

    A mistake's diagnosis is a phrase that the objection to it must contain.
    """

    kind = "construct"
    objection: Callable[[Any], str]

    def judge(self, answer: Any) -> Feedback:
        try:
            objection = self.objection(as_floats(answer))
        except Unreadable as error:
            return Feedback(False, str(error))
        except (ValueError, TypeError, IndexError) as error:
            return Feedback(False, f"That is not in the form that the task asks for: {error}")
        return Feedback(False, objection) if objection else CORRECT
