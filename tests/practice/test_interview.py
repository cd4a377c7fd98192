import csv
import re

import numpy as np
import pytest

from kkm_teach.course import course_folder, shipped_notebooks
from kkm_teach.derivation.lloyd import dual_kmeans
from kkm_teach.derivation.partitions import best_partition
from kkm_teach.identities import all_identities
from kkm_teach.kernels import Linear
from kkm_teach.practice import all_exercises, exercise
from kkm_teach.practice.cheat_sheet import CHOSEN, cheat_sheet
from kkm_teach.practice.interview import all_cards, card, cards_on, mock, topics
from kkm_teach.practice.interview.anki import anki_file
from kkm_teach.practice.interview.drill import Drill
from kkm_teach.practice.interview.mock import MockInterview
from kkm_teach.practice.interview.order import weakest_first
from kkm_teach.practice.interview.revisit import Revisit
from kkm_teach.practice.interview.text import as_html, as_plain
from kkm_teach.practice.progress import FILE_NAME, Attempt, attempts, record
from kkm_teach.practice.summary import summary


def press(panel, label):
    (button,) = [button for button in panel.buttons.children if button.description == label]
    for callback in button._click_handlers.callbacks:  # click() would only log an error
        callback(button)


def right_code(K, labels):
    return dual_kmeans(K, labels).labels


def test_there_are_fifty_different_cards():
    assert len({c.name for c in all_cards()}) == len({c.question for c in all_cards()})
    assert len({c.name for c in all_cards()}) == len(all_cards()) >= 50


@pytest.mark.parametrize("one", all_cards(), ids=lambda one: one.name)
def test_a_card_is_complete_and_reads_in_a_terminal_and_as_markdown(one):
    assert 35 <= len(one.short.split()) <= 75  # half a minute of speech
    assert 180 <= len(one.long.split()) <= 400
    assert one.follow_up.endswith("?") and one.follow_up_answer and one.wrong.startswith('"')
    assert not re.search(r"[\\$`*{}]", repr(one))
    assert not re.search(r"(?m)^(\d+[.)]|[-+*>#]) ", one.markdown()), "this would start a list"
    assert all(part in one.markdown() for part in (one.short, one.long, one.follow_up_answer))


def test_every_card_links_to_a_lesson_that_exists():
    names = {path.name for path in shipped_notebooks()}
    for one in all_cards():
        assert re.search(r"\]\(\.\./(.+)\)\.$", one.markdown("../"))[1] in names


def test_maths_is_rewritten_for_terminals_and_browsers():
    text = "**So** $\\sum_{j \\in C_k} \\|\\mu_k\\|^2 < \\sqrt{K_{ii} K_{jj}}$\nin `f`.\n\nNext"
    assert as_plain(text) == "So Σ_(j ∈ C_k) ‖μ_k‖² < √(K_ii K_jj) in f.\n\nNext"
    assert as_html("**So** $a < b$\nin `f`.\n\nNext") == (
        r"<p><b>So</b> \(a &lt; b\) in <code>f</code>.</p><p>Next</p>"
    )


def test_missed_cards_come_first_then_unseen_then_the_least_secure():
    cards = all_cards()[:6]
    runs = ["yy", "ny", "y", "", "yn", "nn"]
    marks = [(c.name, mark == "y") for c, run in zip(cards, runs, strict=True) for mark in run]
    history = [Attempt("card", name, knew, when) for when, (name, knew) in enumerate(marks)]
    assert weakest_first(cards, history) == [cards[i] for i in (5, 4, 3, 1, 2, 0)]


def test_the_seed_fixes_the_order_of_unseen_cards():
    orders = [weakest_first(all_cards(), [], seed) for seed in (1, 1, 2)]
    assert orders[0] == orders[1] != orders[2]


def test_the_anki_file_has_a_note_for_each_card():
    lines = anki_file(all_cards()).splitlines()
    assert {"#separator:Tab", "#html:true", "#tags column:3"} <= set(lines[:6])
    notes = list(csv.reader(lines[6:], delimiter="\t"))
    for one, (front, back, tags) in zip(all_cards(), notes, strict=True):
        assert front == as_html(one.question) and as_html(one.brief()) in back
        assert "$" not in back and "{{" not in back
        assert tags.split() == [f"kkm::{one.topic}", f"kkm::lesson-{one.lesson:02}"]


def test_the_summary_goes_by_the_latest_attempt_and_puts_the_worst_lesson_first():
    for name, passed in (("lloyd", False), ("width", True), ("width", False), ("seeding", False)):
        record("card", name, passed)
    record("card", "cost", False)
    record("card", "cost", True)
    record("card", "no longer in the course", False)
    record("exercise", "kernel-kmeans", False)
    text = summary(attempts())
    assert f"1 of {len(all_cards())} known, 3 to revisit" in text
    assert f"0 of {len(all_exercises())} solved, 1 to revisit" in text
    assert re.findall(r"Revisit lesson (\d+)", text) == ["07", "01", "06"]
    assert 'card("cost")' not in text and all_exercises()[0].name in text.splitlines()[-1]


def test_the_drill_hides_the_answer_saves_marks_and_brings_a_missed_card_back():
    drill = Drill("rivals", count=2, seed=0)
    missed = drill.hand[1]
    for mark in ("I knew it", "Not yet"):
        assert "30 seconds" not in drill.page.value
        press(drill, "Show the answer")
        assert "30 seconds" in drill.page.value and "Follow-up" not in drill.page.value
        press(drill, "The 3-minute answer")
        assert "Follow-up" in drill.page.value
        press(drill, mark)
    assert "You knew 1 of 2" in drill.page.value
    assert [a.passed for a in attempts()] == [True, False]
    press(drill, "Another round")
    assert drill.hand[0] is missed


def test_the_widgets_report_a_damaged_file_and_carry_on():
    (course_folder() / FILE_NAME).write_text("not a database")
    drill = Drill(count=1)
    press(drill, "Show the answer")
    press(drill, "I knew it")
    assert "damaged" in drill.page.value and "You knew 1 of 1" in drill.page.value
    assert "damaged" in Revisit().page.value


@pytest.mark.parametrize("kind", [Drill, MockInterview, Revisit])
def test_what_a_notebook_saves_does_not_depend_on_progress(kind):
    def saved():
        bundle = kind()._repr_mimebundle_()
        assert bundle.pop("application/vnd.jupyter.widget-view+json")
        return bundle

    fresh = saved()
    record("card", "ties", False)
    assert saved() == fresh and set(fresh) == {"text/markdown", "text/plain"}


def test_revisit_refreshes():
    panel = Revisit()
    record("card", "ties", False)
    press(panel, "Refresh")
    assert card("ties").question in panel.page.value


def test_the_mock_interview_from_start_to_verdict(monkeypatch):
    now = [0]
    monkeypatch.setattr(mock, "monotonic", lambda: now[0])
    interview = MockInterview(seed=3)
    assert sum(interview.limits) == 30 * 60
    assert {question.card.topic for question in interview.questions} == set(topics())
    press(interview, "Start the clock")
    for question in interview.questions:
        assert interview.clock.countdown["seconds"] == question.seconds
        now[0] += 45
        press(interview, "Next question")
    now[0] += 125
    wrong = interview.hand_in(lambda K, labels: labels)
    assert not wrong.passed and "2:05 of 16:00" in wrong.message and interview.clock.countdown
    assert interview.hand_in(right_code).passed and not interview.clock.countdown
    for turn in range(len(interview.questions)):
        assert "you took 0:45" in interview.page.value
        press(interview, "I missed it" if turn == 4 else "I said that")
    missed = interview.questions[4].card
    for words in ("9 of 10", "code passed", "9:35", "over on 4", f"revisit: {missed.lesson:02}."):
        assert words in interview.page.value
    marks = [(a.name, a.passed) for a in attempts() if a.kind == "card"]
    assert len(marks) == len(topics()) and [n for n, passed in marks if not passed] == [missed.name]


def test_code_handed_in_early_does_not_count_and_giving_up_ends_the_interview():
    interview = MockInterview()
    assert interview.hand_in(right_code).passed
    press(interview, "Start the clock")
    for label in [*["Next question"] * 10, "Give up", *["I said that"] * 10]:
        press(interview, label)
    assert "did not pass" in interview.page.value and "revisit: 06." in interview.page.value


def test_unknown_names_are_refused_with_the_choices():
    with pytest.raises(ValueError, match="algorithm, choices"):
        cards_on("sport")
    with pytest.raises(ValueError, match="ten-million"):
        card("ten million")


def test_the_cheat_sheet_is_a_table_of_the_declared_statements():
    rows = [row.split("|") for row in cheat_sheet().markdown.splitlines()[4:]]
    declared = {one.number: one for one in all_identities()}
    for number, (_, title, formula, _) in zip(CHOSEN, rows, strict=True):
        restored = formula.replace(r"\Vert", r"\|").replace(r"\vert", "|").replace(r"\small", "")
        restored = re.sub(r"\{array\}(\{l\})?", "{gathered}", restored)
        assert declared[number].title in title
        assert "".join(restored.split()) == "".join(f"${declared[number].statement}$".split())


def test_the_outlier_exercise_agrees_with_a_listing_of_partitions():
    def alone(z):
        return np.bincount(best_partition(Linear()([0, 1, 2, 10, 11, 12, z]), 2))[1] == 1

    assert exercise("outlier-takes-over").answer == next(filter(alone, range(13, 100)))
