"""Lesson 16 and the exam papers in real Chromium: live widgets, and what comes off the printer."""

import re

import pytest

from kkm_teach.practice.cheat_sheet import CHOSEN
from kkm_teach.practice.exam.pages import key, worksheet
from kkm_teach.practice.progress import attempts
from tools import browser as tools

PATIENCE_MS = 60_000
MARGINS = dict.fromkeys(("top", "right", "bottom", "left"), "15mm")
A4_TEXT_WIDTH = 680
ALONE_ON_THE_PAGE = """(sheet, width) => {
    document.body.replaceChildren(sheet);
    for (const node of [document.documentElement, document.body])
        node.style.cssText = 'position: static; height: auto; overflow: visible';
    sheet.style.cssText = `width: ${width}px; padding: 0; display: block`;
    return sheet.scrollWidth;
}"""


def printed_pages(page, paper):
    return len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper, margin=MARGINS)))


def test_the_widgets_work_and_the_cheat_sheet_prints_on_one_page(browser, tmp_path):
    with (
        tools.kkm_lab(tmp_path) as server,
        tools.running_lesson(browser, server, "16_interview.ipynb") as page,
    ):
        page.set_default_timeout(PATIENCE_MS)
        for label in ("Show the answer", "Not yet", "Start the clock"):
            page.get_by_role("button", name=label).click()
        page.get_by_role("timer").filter(has_text=re.compile(r"0:[012]\d left")).wait_for()
        (missed,) = attempts(server.course)
        page.get_by_role("button", name="Refresh", exact=True).click()
        page.get_by_text(f'card("{missed.name}")').wait_for()

        sheet = page.locator(".jp-RenderedMarkdown", has_text="Kernel k-means on one page")
        sheet.scroll_into_view_if_needed()
        sheet.locator("td mjx-container").nth(len(CHOSEN) - 1).wait_for()
        assert sheet.locator("mjx-merror").count() == 0
        assert sheet.evaluate(ALONE_ON_THE_PAGE, A4_TEXT_WIDTH) <= A4_TEXT_WIDTH
        assert [printed_pages(page, paper) for paper in ("A4", "Letter")] == [1, 1]


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_an_exam_prints_on_a_few_pages(browser, paper):
    page = browser.new_page()
    for make in (worksheet, key):
        page.set_content(make(1))
        assert 2 <= printed_pages(page, paper) <= 4
    page.close()
