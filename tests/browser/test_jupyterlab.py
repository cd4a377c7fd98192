"""The course as `kkm lab` serves it, in real Chromium."""

from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from kkm_teach.course import shipped_notebooks
from kkm_teach.labs.nearest_centre import VoronoiLab
from tools import browser as tools
from tools.slides import slide_problems

FINGERPRINT = """image => {
    const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext('2d');
    canvas.drawImage(image, 0, 0);
    const pixels = canvas.getImageData(0, 0, image.naturalWidth, image.naturalHeight).data;
    return pixels.reduce((hash, value) => (hash * 31 + value) | 0, 0);
}"""


def voronoi_picture(page):
    image = page.get_by_alt_text(VoronoiLab.alt)
    page.wait_for_function("i => i.naturalWidth", arg=image.element_handle())
    page.wait_for_timeout(1000)  # run-all ends by scrolling to the last cell
    image.evaluate("node => node.scrollIntoView({block: 'center'})")
    return image


def place_of(handles, image):
    box, (x, y) = image.bounding_box(), handles.on_screen()[0]
    return box["x"] + x * box["width"], box["y"] + (1 - y) * box["height"]


def test_the_server_wants_its_token(server):
    get = build_opener(ProxyHandler({})).open
    with pytest.raises(HTTPError, match="403"):
        get(f"{server.url}/api/contents")
    assert b"00_start_here" in get(f"{server.url}/api/contents?token={server.token}").read()


BURST = """async ([image, x, y]) => {
    let frames = 0;
    new MutationObserver(() => frames++).observe(image, {attributeFilter: ['src']});
    for (let step = 0; step < 100; step++)
        image.dispatchEvent(new PointerEvent('pointermove', {clientX: x + step / 2, clientY: y}));
    while (!frames) await new Promise(requestAnimationFrame);
    await jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestKernelInfo();
    await new Promise(resolve => setTimeout(resolve, 1000));
    return frames;
}"""


def test_a_fast_drag_skips_frames_and_builds_no_backlog(browser, server):
    with tools.running_lesson(browser, server, "01_nearest_centre.ipynb") as page:
        image = voronoi_picture(page)
        start = place_of(VoronoiLab().handles[0], image)
        page.mouse.move(*start)
        page.mouse.down()
        assert page.evaluate(BURST, [image.element_handle(), *start]) <= 3


def test_a_slider_and_a_drag_change_the_picture(browser, server):
    with tools.running_lesson(browser, server, "01_nearest_centre.ipynb") as page:
        image = voronoi_picture(page)
        lab = page.locator(".jp-OutputArea-output", has=image)

        def drag_and_see_a_change(start, by):
            before = image.evaluate(FINGERPRINT)
            page.mouse.move(*start)
            page.mouse.down()
            page.mouse.move(start[0] + by[0], start[1] + by[1], steps=8)
            page.mouse.up()
            changed = f"([i, old]) => i.complete && i.naturalWidth && ({FINGERPRINT})(i) !== old"
            page.wait_for_function(changed, arg=[image.element_handle(), before], timeout=30_000)

        for handles in VoronoiLab().handles:
            drag_and_see_a_change(place_of(handles, image), (25, -20))
            page.wait_for_timeout(500)
        knob = lab.locator(".noUi-handle").first.bounding_box()
        drag_and_see_a_change((knob["x"] + 5, knob["y"] + 5), (60, 0))


@pytest.mark.parametrize("name", [path.name for path in shipped_notebooks()])
def test_a_lesson_runs_with_live_labs_and_every_slide_fits(browser, server, name):
    with tools.running_lesson(browser, server, name) as page:
        assert tools.lesson_problems(page) == []
        assert list(slide_problems(page)) == []
