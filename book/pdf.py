"""Printing the book's single page to a PDF."""

from io import BytesIO
from pathlib import Path

from playwright.sync_api import Page
from pypdf import PdfReader

from book.proofread import TYPESET, served
from tools.browser import PATIENCE_MS, chromium

PDF_NAME = "kernel-k-means.pdf"
TEXT_WIDTH_PX = 680
PREPARE = """() => {
    document.querySelectorAll('details.card').forEach(card => card.open = true);
    // Sphinx repeats section ids across the joined pages, so the contents get their own.
    const chapters = [...document.querySelectorAll('.toctree-wrapper h2')];
    const entries = chapters.map((heading, i) => {
        heading.id = `chapter-${i}`;
        heading.querySelector('.headerlink')?.remove();
        return `<li><a href="#chapter-${i}">${heading.innerHTML}</a><span></span></li>`;
    });
    document.querySelector('.toctree-wrapper').insertAdjacentHTML(
        'beforebegin', `<nav id="contents"><p>Contents</p><ul>${entries.join('')}</ul></nav>`);
    document.querySelectorAll('a[href^="paper.html#"]').forEach(
        link => link.setAttribute('href', link.hash));
    document.querySelectorAll('mjx-container[display] > mjx-math').forEach(formula => {
        const room = formula.parentNode.clientWidth, width = formula.getBoundingClientRect().width;
        if (room && width > room) formula.style.zoom = room / width;
    });
}"""
NUMBER = """pages => document.querySelectorAll('#contents span').forEach(
    (place, i) => place.textContent = pages[`/chapter-${i}`])"""


def print_book(folder: Path, target: Path) -> None:
    with served(folder) as address, chromium() as browser:
        page = browser.new_page(viewport={"width": TEXT_WIDTH_PX, "height": 1000})
        page.set_default_timeout(PATIENCE_MS)
        page.emulate_media(media="print")
        page.goto(f"{address}/paper.html")
        page.evaluate(TYPESET)
        page.evaluate(PREPARE)
        # The first printing finds the page on which each chapter starts.
        draft = PdfReader(BytesIO(_printed(page, final=False)))
        places = {k: v for k, v in draft.named_destinations.items() if k.startswith("/chapter")}
        page.evaluate(
            NUMBER, {k: (draft.get_destination_page_number(v) or 0) + 1 for k, v in places.items()}
        )
        target.write_bytes(_printed(page, final=True))


def _printed(page: Page, final: bool) -> bytes:
    return page.pdf(prefer_css_page_size=True, print_background=True, outline=final, tagged=final)
