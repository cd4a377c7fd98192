"""The keys are checked as a marker would: from the printed numbers, with no use of the library."""

import re
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from kkm_teach.cli import main
from kkm_teach.practice.exam.problems import problems

SEEDS = range(-2, 10)
paper = cache(problems)


def numbers(text):
    return [Fraction(number) for number in re.findall(r"-?\d+(?:/\d+)?", text)]


def row(html, name):
    return numbers(re.search(rf"<tr><th>{name}</th>(<td>.*?)</tr>", html)[1])


def bold(part):
    return re.findall(r"<b>(.*?)</b>", part.answer)


def clusters(html):
    return [["abcdef".index(n) for n in c.split(", ")] for c in re.findall(r"\{(.*?)\}", html)]


def distances(points, groups, others=None, weights=1):
    """A row for each cluster, from explicit coordinates."""
    means = [points[group].sum(axis=0) / len(group) for group in groups]
    targets = points if others is None else others
    return np.array([(weights * (targets - mean) ** 2).sum(axis=1) for mean in means])


def nearest(d):
    assert (d[0] != d[1]).all(), "a tie"
    return [np.flatnonzero(d.argmin(axis=0) == k).tolist() for k in (0, 1)]


def scatter(points, groups):
    return sum(d[group].sum() for d, group in zip(distances(points, groups), groups, strict=True))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_key_to_lloyds_loop(seed):
    problem = paper(seed)[0]
    X, start = np.reshape(row(problem.given, "point"), (6, 2)), clusters(problem.given)
    first, second, third = problem.parts
    end = nearest(distances(X, start))
    assert start != end == nearest(distances(X, end)) == clusters(bold(second)[0])
    for part, groups in ((first, start), (second, end)):
        assert [row(part.answer, f"d_i{k}") for k in (0, 1)] == distances(X, groups).tolist()
        assert Fraction(bold(part)[-1]) == scatter(X, groups)
    T = scatter(X, [list(range(6))])
    assert list(map(Fraction, bold(third))) == [T, T - scatter(X, end)]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_key_to_the_kernel_problem(seed):
    problem = paper(seed)[1]
    matrix, norms, assigning, new = problem.parts
    x, z, groups = row(problem.given, "x"), numbers(new.question), clusters(problem.given)
    # (xz + 1)^2 = 1 + 2 xz + x^2 z^2
    F, F_new = (np.array([[v**0, v, v**2] for v in values]) for values in (x, z))
    weights = np.array([1, 2, 1])
    assert [row(matrix.answer, name) for name in "abcd"] == ((F * weights) @ F.T).tolist()
    assert list(map(Fraction, bold(norms))) == list(distances(F, groups, 0 * F_new, weights).flat)
    d, d_new = distances(F, groups, F, weights), distances(F, groups, F_new, weights)
    assert [row(assigning.answer, f"d_i{k}") for k in (0, 1)] == d.tolist()
    assert groups != nearest(d) == clusters(bold(assigning)[0])
    assert bold(new) == [*map(str, d_new.flat), f"μ_{nearest(d_new).index([0])}"]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_key_to_getting_stuck(seed):
    problem = paper(seed)[2]
    X, groups = np.array(row(problem.given, "x"))[:, None], clusters(problem.given)
    wall, move, seeding = problem.parts
    assert nearest(distances(X, groups)) == groups
    assert len(set(distances(X, groups, np.array([numbers(bold(wall)[0])])).flat)) == 1
    assert Fraction(bold(move)[0]) == scatter(X, [[0, 1], [2, 3, 4]]) - scatter(X, groups) < 0
    odds = distances(X, [[0]])[0]
    assert row(seeding.answer, "chance") == list(odds / odds.sum())


def test_seeds_differ_and_the_numbers_suit_a_blackboard():
    assert len({paper(seed)[0].given for seed in SEEDS}) == len(SEEDS)
    for seed in SEEDS:
        working = " ".join(part.answer for problem in paper(seed)[:3] for part in problem.parts)
        assert not re.search(r"\d\.\d|\d{4}", working)


def exam(folder, seed=7):
    return main(["exam", "--seed", str(seed), "-o", str(folder)])


def test_two_self_contained_files_of_which_only_the_key_has_answers(tmp_path):
    assert exam(tmp_path / "new") == 0
    key, worksheet = (p.read_text(encoding="utf-8") for p in sorted((tmp_path / "new").iterdir()))
    assert "<b>" in key and "<b>" not in worksheet
    assert key.count("marks]") == worksheet.count("marks]") == key.count('class="answer"')
    assert not re.search(r"http|<script|src=|[\\$_]", key + worksheet)


def test_an_edited_file_is_never_overwritten(tmp_path, capsys):
    assert exam(tmp_path) == exam(tmp_path) == 0
    key, worksheet = sorted(tmp_path.iterdir())
    key.write_text("my corrections")
    worksheet.unlink()
    assert exam(tmp_path) == 2 and key.name in capsys.readouterr().err
    assert key.read_text() == "my corrections" and not worksheet.exists()
