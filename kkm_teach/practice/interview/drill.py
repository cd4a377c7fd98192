"""The card drill, in a notebook."""

from functools import partial

from kkm_teach.practice.interview.deck import cards_on
from kkm_teach.practice.interview.order import weakest_first
from kkm_teach.practice.interview.panel import Panel
from kkm_teach.practice.progress import ProgressError, attempts, record


class Drill(Panel):
    """Rounds of `count` cards, weakest first. Answer aloud, turn the card, and mark yourself."""

    def __init__(self, topic: str | None = None, count: int = 10, seed: int | None = None) -> None:
        if count < 1:
            raise ValueError(f"A round needs at least one card, not {count}.")
        super().__init__()
        self.pool, self.count, self.seed = cards_on(topic), count, seed
        self._deal()

    def static(self) -> str:
        sample = self.pool[0]
        return (
            f"*In a live notebook the drill deals from {len(self.pool)} cards, weakest first, and "
            f"hides each answer until you ask. Here is one.*\n\n**{sample.question}**\n\n"
            f"{sample.brief()}"
        )

    def __repr__(self) -> str:
        return f"Drill: {len(self.pool)} interview cards, weakest first"

    def _deal(self) -> None:
        self.marks: list[bool] = []
        try:
            history, self.trouble = attempts(), ""
        except ProgressError as error:
            history, self.trouble = [], f"Not saved: {error}\n\n"
        self.hand = weakest_first(self.pool, history, self.seed)[: self.count]
        self._ask()

    def _front(self) -> str:
        card = self.hand[len(self.marks)]
        place = f"Card {len(self.marks) + 1} of {len(self.hand)} ({card.topic})"
        return f"{self.trouble}{place}\n\n**{card.question}**"

    def _ask(self) -> None:
        if len(self.marks) < len(self.hand):
            self.show(self._front(), {"Show the answer": self._turn})
        else:
            tally = f"{self.trouble}You knew {sum(self.marks)} of {len(self.marks)}."
            self.show(tally, {"Another round": self._deal})

    def _turn(self, fully: bool = False) -> None:
        card = self.hand[len(self.marks)]
        parts = [self._front(), card.brief(), *[card.in_depth()] * fully]
        marks = {"I knew it": partial(self._mark, True), "Not yet": partial(self._mark, False)}
        more = {} if fully else {"The 3-minute answer": partial(self._turn, True)}
        self.show("\n\n".join(parts), {**marks, **more})

    def _mark(self, knew: bool) -> None:
        try:
            record("card", self.hand[len(self.marks)].name, knew)
        except ProgressError as error:
            self.trouble = f"Not saved: {error}\n\n"
        self.marks.append(knew)
        self._ask()
