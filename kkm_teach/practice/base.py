"""What every kind of exercise shares: a task, hints, a worked solution and known mistakes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from inspect import cleandoc
from typing import Any, ClassVar, Literal

from kkm_teach.notation import Shown
from kkm_teach.practice.progress import ProgressError, record


@dataclass(frozen=True)
class Feedback:
    """The verdict on an answer. It is plain text, because it may quote what the learner typed."""

    passed: bool
    message: str
    attempted: bool = True

    def __repr__(self) -> str:
        return ("✓ " if self.passed else "✗ " if self.attempted else "") + self.message


CORRECT = Feedback(True, "Correct.")
NOT_ATTEMPTED = Feedback(False, "Not attempted yet. Replace the ... with your answer.", False)


@dataclass(frozen=True)
class Mistake:
    """A plausible wrong answer, and what to tell a learner whose answer behaves like it."""

    answer: Any
    diagnosis: str


@dataclass(kw_only=True, eq=False, repr=False)
class Exercise:
    """`task`, `hints` and `explanation` are Markdown.

    `answer` is the model answer, and `other_answer` a right answer written differently. The tests
    require both to pass, and each of `mistakes` to fail with its own diagnosis.
    """

    kind: ClassVar[str]
    name: str
    lesson: int
    level: Literal["warm-up", "core", "hard"]
    title: str
    task: str
    hints: Sequence[str]
    explanation: str
    answer: Any
    other_answer: Any
    mistakes: Sequence[Mistake]
    _hints_seen: int = field(default=0, init=False)

    def judge(self, answer: Any) -> Feedback:
        """The verdict on an attempted answer."""
        raise NotImplementedError

    def written_answer(self) -> str:
        """The model answer, in Markdown."""
        return f"```python\n{self.answer!r}\n```"

    def check(self, answer: Any) -> Feedback:
        """Grade an answer, and note the attempt in the course folder."""
        feedback = NOT_ATTEMPTED if _is_blank(answer) else self.judge(answer)
        if feedback.attempted:
            try:
                record("exercise", self.name, feedback.passed)
            except ProgressError as error:
                return replace(feedback, message=f"{feedback.message}\n\nNot saved: {error}")
        return feedback

    def hint(self) -> Shown:
        """The hints so far, and one more with each call."""
        self._hints_seen = min(self._hints_seen + 1, len(self.hints))
        return _shown(
            *(
                f"**Hint {number} of {len(self.hints)}.** {cleandoc(hint)}"
                for number, hint in enumerate(self.hints[: self._hints_seen], 1)
            )
        )

    def solution(self) -> Shown:
        """The worked solution."""
        return _shown(f"**Solution.** {cleandoc(self.explanation)}", self.written_answer())

    def _repr_markdown_(self) -> str:
        return f"**Exercise: {self.title}** ({self.kind}, {self.level})\n\n{cleandoc(self.task)}"

    def __repr__(self) -> str:
        return self._repr_markdown_()


def _is_blank(answer: Any) -> bool:
    if isinstance(answer, list | tuple):
        return any(map(_is_blank, answer))
    return answer is None or answer is ... or (isinstance(answer, str) and not answer.strip(". \n"))


def _shown(*paragraphs: str) -> Shown:
    text = "\n\n".join(paragraphs)
    return Shown(text, text)
