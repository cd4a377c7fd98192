import os

import pytest

from tools import browser as tools


@pytest.fixture(scope="module")
def browser():
    if not tools.find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with tools.chromium() as running:
        yield running


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with tools.kkm_lab(tmp_path_factory.mktemp("lab")) as running:
        yield running
