"""What to revisit, judged by the latest attempt at each exercise and card."""

from collections import defaultdict
from collections.abc import Sequence

from kkm_teach.practice.catalogue import all_exercises
from kkm_teach.practice.interview.deck import all_cards
from kkm_teach.practice.progress import Attempt, Kind, by_name


def summary(history: Sequence[Attempt]) -> str:
    """Markdown: the counts, what went wrong in each lesson (worst first), and where to go next."""
    exercises = {e.name: (e.lesson, f'`exercise("{e.name}")`: {e.title}') for e in all_exercises()}
    cards = {c.name: (c.lesson, f'`card("{c.name}")`: {c.question}') for c in all_cards()}
    kinds: list[tuple[Kind, str, dict[str, tuple[int, str]]]] = [
        ("exercise", "solved", exercises),
        ("card", "known", cards),
    ]
    counts, weak = [], defaultdict(list)
    for kind, good, items in kinds:
        # Names that the course no longer has are passed over.
        latest = {n: tries[-1].passed for n, tries in by_name(history, kind).items() if n in items}
        passed = sum(latest.values())
        counts.append(
            f"**{kind.title()}s:** {passed} of {len(items)} {good}, "
            f"{len(latest) - passed} to revisit, {len(items) - len(latest)} not tried."
        )
        for name, (lesson, line) in items.items():
            if latest.get(name) is False:
                weak[lesson].append(line)
    lines = []
    for lesson in sorted(weak, key=lambda lesson: (-len(weak[lesson]), lesson)):
        lines += [f"**Revisit lesson {lesson:02}**", *weak[lesson]]
    tried = by_name(history, "exercise")
    if untried := [entry for name, entry in exercises.items() if name not in tried]:
        lesson, line = untried[0]
        lines.append(f"**Next, in lesson {lesson:02}:** {line}")
    return "\n\n".join([*counts, *lines])
