"""Running a learner's code so that an endless loop cannot take the notebook with it."""

import ctypes
import threading
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from io import TextIOBase
from typing import Any, TextIO, cast

SECONDS = 3.0


class TookTooLong(Exception):
    """The code was still running when its time was up."""


class _Discard(TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def run_limited(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call the function quietly in a thread of its own, and stop it after SECONDS."""
    outcome: dict[str, Any] = {}

    def work() -> None:
        try:
            outcome["value"] = function(*arguments)
        except BaseException as error:
            outcome["error"] = error

    thread = threading.Thread(target=work, daemon=True)
    quiet = cast(TextIO, _Discard())
    with redirect_stdout(quiet), redirect_stderr(quiet), warnings.catch_warnings(action="ignore"):
        thread.start()
        try:
            thread.join(SECONDS)
            late = thread.is_alive()
        finally:
            _stop(thread)
    if late:
        raise TookTooLong
    if isinstance(error := outcome.get("error"), BaseException):
        raise error if isinstance(error, Exception) else RuntimeError(f"It called for {error!r}.")
    return outcome["value"]


def _stop(thread: threading.Thread) -> None:
    # Raised again and again, in case a bare `except:` swallows it.
    for _ in range(100):
        if not thread.is_alive():
            return
        target = ctypes.c_ulong(thread.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(target, ctypes.py_object(SystemExit))
        thread.join(0.01)
