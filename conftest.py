"""Settings for the tests and the notebooks alike."""

import os
from collections.abc import Iterator

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_configure() -> None:
    # Test processes run side by side, and idle BLAS threads would spin on each other's cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def own_course_folder(
    tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch
) -> Iterator[None]:
    """No test reads or writes the progress of whoever runs it."""
    monkeypatch.setenv("KKM_COURSE", str(tmp_path_factory.mktemp("course")))
    yield
