"""Opening every page of the built site in Chromium, and listing what a reader would trip over."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import Any
from urllib.parse import unquote, urldefrag

from playwright.sync_api import Page, Route

from tools.browser import PATIENCE_MS, chromium

TYPESET = "async () => { await window.MathJax?.startup?.promise; await document.fonts.ready }"
FAULTS = r"""async () => {
    const faults = [], article = document.querySelector('article') ?? document.body;
    const all = selector => [...article.querySelectorAll(selector)];
    all('details').forEach(folded => folded.open = true);
    for (const error of all('mjx-merror, mjx-mtext[style*="red"]'))
        faults.push(`bad formula: ${error.closest('mjx-container').textContent.slice(0, 80)}`);
    const prose = article.cloneNode(true);
    prose.querySelectorAll('pre, code, mjx-container, script').forEach(node => node.remove());
    const markup = /.{0,30}(\\[a-zA-Z(\[]|\$\$|\$\S[^$\n]*\$|\*\*\w).{0,30}/g;
    for (const [raw] of prose.textContent.matchAll(markup))
        faults.push(`unrendered markup: ${raw}`);
    for (const output of all('.result, .printed'))
        if (!output.textContent.trim()) faults.push('blank output');
    for (const image of all('img')) {
        await image.decode().catch(() => faults.push(`broken image ${image.src}`));
        if (!image.alt) faults.push(`no alt text on ${image.src}`);
    }
    for (const lab of all('.lab')) {
        const [slider, image] = [lab.querySelector('input'), lab.querySelector('img')];
        const seen = new Set();
        for (const end of [slider.min, slider.max]) {
            slider.value = end;
            slider.dispatchEvent(new Event('input'));
            await image.decode().catch(() => faults.push(`broken frame ${image.src}`));
            seen.add(image.src);
        }
        if (seen.size < 2) faults.push(`a lab does not scrub: ${image.alt}`);
    }
    if (document.documentElement.scrollWidth > innerWidth + 1) faults.push('wider than a phone');
    return faults;
}"""


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any, **__: Any) -> None:
        pass


@contextmanager
def served(folder: Path) -> Iterator[str]:
    """The address of a web server for the folder, on this machine only."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=folder)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def site_problems(site: Path) -> Iterator[str]:
    anchors: dict[str, set[str]] = {}
    links: set[tuple[str, str]] = set()
    with served(site) as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 390, "height": 844})
        page.set_default_timeout(PATIENCE_MS)
        noticed = _watch(page, address)
        for file in sorted(site.rglob("*.html")):
            if (name := file.relative_to(site).as_posix()).startswith("_static"):
                continue
            page.goto(f"{address}/{name}")
            page.evaluate(TYPESET)
            yield from (f"{name}: {fault}" for fault in [*page.evaluate(FAULTS), *noticed])
            noticed.clear()
            anchors[name] = {"", *page.eval_on_selector_all("[id]", "all => all.map(n => n.id)")}
            targets = page.eval_on_selector_all("a[href]", "all => all.map(a => a.href)")
            links |= {
                (name, unquote(t[len(address) + 1 :])) for t in targets if t.startswith(address)
            }
        page.goto(f"{address}/search.html?q=Voronoi")
        page.wait_for_selector("ul.search li a[href^='01_']", timeout=30_000)
    for name, link in sorted(links):
        target, fragment = urldefrag(link)
        if not (site / target).is_file() or fragment not in anchors.get(target, {""}):
            yield f"{name}: broken link to {link}"


def _watch(page: Page, address: str) -> list[str]:
    """A list that fills with console errors and outside requests, none of which is let out."""
    noticed: list[str] = []

    def refuse(route: Route) -> None:
        noticed.append(f"outside request to {route.request.url}")
        route.abort()

    page.route(lambda url: not url.startswith(address), refuse)
    page.on("pageerror", lambda error: noticed.append(f"script error: {error}"))
    page.on(
        "console", lambda m: noticed.append(f"console: {m.text}") if m.type == "error" else None
    )
    return noticed
