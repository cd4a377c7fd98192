"""Finding exercises by name."""

from functools import cache

from kkm_teach.catalogue import declared_in, look_up
from kkm_teach.practice import exercises
from kkm_teach.practice.base import Exercise


@cache
def all_exercises() -> tuple[Exercise, ...]:
    """Every exercise, lesson by lesson."""
    return tuple(sorted(declared_in(exercises, Exercise), key=lambda found: found.lesson))


def exercise(name: str) -> Exercise:
    """The exercise of that name, with `.check(answer)`, `.hint()` and `.solution()`."""
    return look_up(name, {found.name: found for found in all_exercises()}, "exercise")
