"""All the pages of the book, written into one folder for Sphinx."""

import re
import shutil
from inspect import cleandoc
from pathlib import Path
from pkgutil import iter_modules

from book.lessons import boxed, folded, lesson_page
from kkm_teach import derivation
from kkm_teach.course import shipped_notebooks
from kkm_teach.identities import all_identities
from kkm_teach.practice import all_exercises
from kkm_teach.practice.cheat_sheet import cheat_sheet
from kkm_teach.practice.interview import all_cards

ROOT = Path(__file__).parents[1]
LESSONS = [path.stem for path in shipped_notebooks()]
BACK_MATTER = ["identities", "cards", "cheat_sheet", "docs/glossary"]


def write_pages(source: Path, pdf_name: str | None) -> None:
    (pictures := source / "extra" / "pictures").mkdir(parents=True)
    shutil.copytree(ROOT / "docs", source / "docs")
    pages = {path.stem: lesson_page(path, pictures) for path in shipped_notebooks()}
    pages |= {
        "index": front_page(pdf_name),
        "paper": paper_front_page(),
        "identities": identities_page(),
        "cards": cards_page(),
        "cheat_sheet": f"# Cheat sheet\n\n{cheat_sheet().markdown}",
        "solutions": solutions_page(),
    }
    pages |= {f"docs/{doc.stem}": doc.read_text("utf-8") for doc in (ROOT / "docs").glob("*.md")}
    for name, text in pages.items():
        text = re.sub(r"\]\((\.\./)?(?:notebooks/)?(\d\d_\w+)\.ipynb", r"](\1\2.md", text)
        (source / f"{name}.md").write_text(text, encoding="utf-8")
    (source / "api.rst").write_text(api_page(), encoding="utf-8")


def contents(caption: str, pages: list[str]) -> str:
    return "\n".join(["```{toctree}", f":caption: {caption}", ":maxdepth: 1", "", *pages, "```"])


def introduction() -> str:
    """The README down to its first section, so that the book is introduced in one place."""
    opening = (ROOT / "README.md").read_text(encoding="utf-8").split("\n## ")[0]
    return re.sub(r"^# .*", "# Kernel k-means", opening, count=1)


def front_page(pdf_name: str | None) -> str:
    manual = sorted({f"docs/{page.stem}" for page in (ROOT / "docs").glob("*.md")} - {*BACK_MATTER})
    download = f'<p><a href="{pdf_name}">The whole book as a PDF</a></p>' if pdf_name else ""
    parts = [contents("Lessons", LESSONS), contents("To look up", BACK_MATTER)]
    return "\n\n".join([introduction(), download, *parts, contents("Manual", [*manual, "api"])])


def paper_front_page() -> str:
    return f"{introduction()}\n\n{contents('Contents', [*LESSONS, 'solutions', *BACK_MATTER])}"


def lesson_link(number: int) -> str:
    return f"[lesson {number:02}]({LESSONS[number]}.md)"


def identities_page() -> str:
    parts = [
        "# Index of identities",
        "`kkm check` tests each of these numerically and verifies each proof. In a notebook, "
        "`check(name, X)` tries one on your own data. A *general* proof holds for any number of "
        "points; a *fixed size* proof has symbolic entries but one shape.",
    ]
    for found in all_identities():
        proof = (
            f"{found.proof.kind}: {found.proof.scope}" if found.proof else "argued in the lesson."
        )
        facts = [
            f"**Conditions:** {found.conditions}",
            f"**Proof:** {proof}",
            f"**Where:** {lesson_link(found.lesson)}, as `{found.name}`.",
        ]
        parts += [f"## {found.number}. {found.title}", f"$$\n{found.statement}\n$$"]
        parts.append("\n".join(f"- {fact}" for fact in facts))
    return "\n\n".join(parts)


def cards_page() -> str:
    parts, topic = ["# Interview cards", "Answer aloud first. Then unfold the card."], None
    for card in all_cards():
        if card.topic != topic:
            parts.append(f"## {(topic := card.topic).capitalize()}")
        question, answers = card.markdown("").split("\n\n", 1)
        parts.append(boxed("exercise", f"{question}\n\n{folded('Answers', answers, 'card')}"))
    return "\n\n".join(parts)


def solutions_page() -> str:
    parts, lesson = ["# Solutions"], None
    for task in all_exercises():
        if task.lesson != lesson:
            parts.append(f"## Lesson {(lesson := task.lesson):02}")
        parts += [f"**{task.title}.** {cleandoc(task.explanation)}", task.written_answer()]
    return "\n\n".join(parts)


def api_page() -> str:
    def section(title: str, directive: str, target: str, members: str = "") -> str:
        return f"{title}\n{'-' * len(title)}\n\n.. {directive}:: {target}\n   :members: {members}\n"

    steps = [f"derivation.{module.name}" for module in iter_modules(derivation.__path__)]
    modules = ["kernels", *steps, "identities", "practice", "datasets"]
    return "\n".join(
        [
            "API reference\n=============\n",
            section(
                "KernelKMeans",
                "autoclass",
                "kkm_teach.KernelKMeans",
                "fit, predict, transform, score",
            ),
            *(section(name, "automodule", f"kkm_teach.{name}") for name in modules),
            section(
                "Exercise", "autoclass", "kkm_teach.practice.base.Exercise", "check, hint, solution"
            ),
        ]
    )
