"""Which card to ask next."""

from collections.abc import Sequence
from itertools import takewhile
from random import Random

from kkm_teach.practice.interview.deck import Card
from kkm_teach.practice.progress import Attempt, by_name


def weakest_first(
    cards: Sequence[Card], history: Sequence[Attempt], seed: int | None = None
) -> list[Card]:
    """Cards missed last time, then unseen ones, then those with the shortest run of successes.

    Of two equally weak cards the one asked longer ago comes first. `seed` shuffles the unseen.
    """
    tries = by_name(history, "card")

    def strength(card: Card) -> tuple[int, float]:
        if card.name not in tries:
            return 0, 0.0
        last = tries[card.name][-1]
        run = len(list(takewhile(lambda a: a.passed == last.passed, reversed(tries[card.name]))))
        return run if last.passed else -run, last.when

    return sorted(Random(seed).sample(cards, len(cards)), key=strength)
