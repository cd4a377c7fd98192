"""A timed mock interview: questions aloud, then kernel k-means on a blank page."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random
from time import monotonic
from typing import Any

from anywidget import AnyWidget
from traitlets import Dict

from kkm_teach.practice.base import Feedback
from kkm_teach.practice.catalogue import exercise
from kkm_teach.practice.interview.deck import Card, cards_on
from kkm_teach.practice.interview.panel import Panel
from kkm_teach.practice.progress import ProgressError, record

QUICK_TOPICS = ("algorithm", "choices", "rivals", "geometry")
DEEP_TOPICS = ("kernels", "spectral", "scale")
QUICK, DEEP, FOLLOW_UP, BLANK_PAGE = 30, 180, 60, 16 * 60  # seconds
LAST_QUESTION = (
    "Write `kernel_kmeans(K, labels)` in NumPy, on a blank page. From a kernel matrix and starting "
    "labels, numbered from 0, run the loop until nothing moves and return the final labels."
)


@dataclass(frozen=True)
class Question:
    card: Card
    asked: str
    answer: str
    seconds: int


def script(seed: int | None) -> list[Question]:
    """A quick question on each early topic, then a deep one and its follow-up on each late one."""
    rng = Random(seed)
    quick, deep = ([rng.choice(cards_on(t)) for t in part] for part in (QUICK_TOPICS, DEEP_TOPICS))
    questions = [Question(card, card.question, card.short, QUICK) for card in quick]
    for card in deep:
        questions.append(Question(card, card.question, f"{card.short}\n\n{card.long}", DEEP))
        questions.append(Question(card, card.follow_up, card.follow_up_answer, FOLLOW_UP))
    return questions


class Clock(AnyWidget):
    _esm = Path(__file__).with_name("clock.js").read_text(encoding="utf-8")
    countdown = Dict().tag(sync=True)


class MockInterview(Panel):
    """Half an hour against the clock. Model answers are held back until the code is handed in."""

    def __init__(self, seed: int | None = None) -> None:
        self.clock = Clock()
        super().__init__(self.clock)
        self.questions = script(seed)
        self._sample = script(seed or 0)
        self.limits = [*(question.seconds for question in self.questions), BLANK_PAGE]
        self.times: list[float] = []
        self.marks: list[bool] = []
        self._asked_at: float | None = None
        self._code_passed = False
        self._trouble = ""
        self.show(
            f"{len(self.questions)} questions to answer aloud, then some code: "
            f"{sum(self.limits) // 60} minutes in all. The model answers come at the end.",
            {"Start the clock": self._next},
        )

    def hand_in(self, function: Any) -> Feedback:
        """Grade the blank-page code. If it passes, the clock stops and the debrief begins."""
        feedback = exercise("kernel-kmeans").check(function)
        if self._asked_at is None or len(self.times) != len(self.questions):
            return feedback
        time = f"{_minutes(monotonic() - self._asked_at)} of {_minutes(BLANK_PAGE)} used"
        if feedback.passed:
            self._code_passed = True
            self._next()
            time += ". Go back to the interview for the debrief"
        return replace(feedback, message=f"{feedback.message}\n{time}.")

    def static(self) -> str:
        asked = [*(question.asked for question in self._sample), LAST_QUESTION]
        lines = [
            f"{number}. ({_minutes(limit)}) {text}"
            for number, (text, limit) in enumerate(zip(asked, self.limits, strict=True), 1)
        ]
        opening = "*A live notebook runs the clock. On paper, have a friend ask and time these.*"
        return "\n".join([opening, "", *lines])

    def __repr__(self) -> str:
        return f"Mock interview: {len(self.limits)} questions in {sum(self.limits) // 60} minutes"

    def _next(self) -> None:
        now = monotonic()
        if self._asked_at is not None:
            self.times.append(now - self._asked_at)
        self._asked_at, turn = now, len(self.times)
        if turn == len(self.limits):
            self.clock.countdown = {}
            self._debrief()
            return
        self.clock.countdown = {"turn": turn, "seconds": self.limits[turn]}
        place = f"Question {turn + 1} of {len(self.limits)}"
        if turn < len(self.questions):
            self.show(f"{place}\n\n**{self.questions[turn].asked}**", {"Next question": self._next})
        else:
            how = "Run the cell that calls `hand_in` as often as you like, until it passes."
            self.show(f"{place}\n\n{LAST_QUESTION}\n\n{how}", {"Give up": self._next})

    def _debrief(self) -> None:
        turn = len(self.marks)
        if turn == len(self.questions):
            self.show(self._verdict(), {})
            return
        question = self.questions[turn]
        self.show(
            f"Debrief {turn + 1} of {len(self.questions)}: you took {_minutes(self.times[turn])} "
            f"of {_minutes(question.seconds)}.\n\n**{question.asked}**\n\n{question.answer}",
            {"I said that": partial(self._mark, True), "I missed it": partial(self._mark, False)},
        )

    def _mark(self, said: bool) -> None:
        question = self.questions[len(self.marks)]
        self.marks.append(said)
        # A card and its follow-up are one attempt, which a good follow-up alone does not pass.
        marks = [
            m for q, m in zip(self.questions, self.marks, strict=False) if q.card is question.card
        ]
        if len(marks) == sum(q.card is question.card for q in self.questions):
            try:
                record("card", question.card.name, all(marks))
            except ProgressError as error:
                self._trouble = f"\n\nNot saved: {error}"
        self._debrief()

    def _verdict(self) -> str:
        late = sum(time > limit for time, limit in zip(self.times, self.limits, strict=True))
        missed = {q.card.lesson for q, m in zip(self.questions, self.marks, strict=True) if not m}
        lessons = sorted(
            missed if self._code_passed else missed | {exercise("kernel-kmeans").lesson}
        )
        advice = f" Lessons to revisit: {', '.join(f'{n:02}' for n in lessons)}." if lessons else ""
        return (
            f"**You answered {sum(self.marks)} of {len(self.marks)}, and your code "
            f"{'passed' if self._code_passed else 'did not pass'}.** You took "
            f"{_minutes(sum(self.times))} and ran over on {late}.{advice}{self._trouble}"
        )


def _minutes(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))
