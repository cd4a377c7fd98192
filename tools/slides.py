"""Present lessons in Chromium and list the slides that overflow 1280 x 720.

python -m tools.slides OUT notebooks/03_*.ipynb also saves a picture of each slide in OUT.
"""

import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page

from tools.browser import chromium, command, kkm_lab, running_lesson

NOTEBOOK = "jupyterapp.shell.currentWidget.content"
TYPES = f"{NOTEBOOK}.widgets.map(cell => cell.model.getMetadata('slideshow')?.slide_type)"
MEASURE = """async (index) => {
    const notebook = jupyterapp.shell.currentWidget.content, last = notebook.widgets[index].node;
    const frame = () => new Promise(requestAnimationFrame);
    for (let i = 0; i < 200 && !last.classList.contains('jp-deck-mod-visible'); i++) await frame();
    await frame(); await frame(); await frame();
    const cells = [...notebook.node.querySelectorAll('.jp-Cell.jp-deck-mod-visible')];
    const problems = [];
    if (notebook.activeCellIndex !== index) return ['the arrow key does not lead to it'];
    if (!cells.includes(last) || !last.offsetHeight) return ['it does not appear'];
    const boxes = cells.map(cell => cell.getBoundingClientRect()).filter(box => box.height);
    const top = Math.min(...boxes.map(b => b.top)), bottom = Math.max(...boxes.map(b => b.bottom));
    if (top < 0 || bottom > innerHeight)
        problems.push(`it runs from y = ${Math.round(top)} to ${Math.round(bottom)}`);
    const parts = cells.flatMap(cell => [...cell.querySelectorAll(
        '.cm-scroller, .jp-RenderedHTMLCommon, .jp-OutputArea-output, mjx-container, pre')]);
    if (boxes.some(box => box.left < notebook.node.getBoundingClientRect().left))
        problems.push('its left edge is cut off');
    if (parts.some(part => part.clientWidth && part.scrollWidth > part.clientWidth + 4))
        problems.push('it is too wide');
    if (cells.some(cell => cell.querySelector('mjx-merror, [data-mime-type$="stderr"]')))
        problems.push('it shows an error');
    return problems;
}"""


def slide_problems(page: Page, pictures: Path | None = None) -> Iterator[str]:
    """Present the open notebook by the keyboard, and describe each slide that does not fit."""
    page.evaluate(f"{NOTEBOOK}.activeCellIndex = 0")
    command(page, "deck:start")
    page.evaluate("document.activeElement.blur()")
    page.wait_for_selector(".jp-deck-mod-visible")
    shown = [(i, kind) for i, kind in enumerate(page.evaluate(TYPES)) if kind != "notes"]
    number = 0
    for (index, _), (_, following) in pairwise([*shown, (None, "slide")]):
        if index:
            page.keyboard.press("ArrowRight")
        if following != "slide":
            continue
        number += 1
        if problems := page.evaluate(MEASURE, index):
            page.wait_for_timeout(1000)  # formulas and widgets may still have been settling
            problems = page.evaluate(MEASURE, index)
        if pictures:
            page.screenshot(path=pictures / f"{number:02}.png")
        yield from (f"slide {number} (cell {index}): {problem}" for problem in problems)
    command(page, "deck:stop")


def main(out: Path, names: list[str]) -> int:
    found = 0
    with TemporaryDirectory() as scratch, kkm_lab(Path(scratch)) as server, chromium() as browser:
        for name in names:
            (pictures := out / Path(name).stem).mkdir(parents=True, exist_ok=True)
            with running_lesson(browser, server, name) as page:
                for problem in slide_problems(page, pictures):
                    print(f"{name}: {problem}")
                    found += 1
    print(f"{found} problems")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), [Path(name).name for name in sys.argv[2:]]))
