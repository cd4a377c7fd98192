"""Running a learner's code so that an endless loop cannot take the notebook with it."""

import ctypes
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from io import TextIOBase
from time import monotonic
from traceback import walk_stack
from typing import Any, TextIO, cast

SECONDS = 3.0
SECONDS_TO_IMPORT = 30.0


class TookTooLong(Exception):
    """The code was still running when its time was up."""


class _Halt(BaseException):
    """Never finishes being raised, so the thread sleeps for good and no `except` can catch it."""

    def __init__(self) -> None:
        threading.Event().wait()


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
            _wait(thread)
            late = thread.is_alive()
        finally:
            _stop(thread)
    if late:
        raise TookTooLong
    if isinstance(error := outcome.get("error"), BaseException):
        raise error if isinstance(error, Exception) else RuntimeError(f"It called for {error!r}.")
    return outcome["value"]


def _wait(thread: threading.Thread) -> None:
    """Wait for SECONDS, not counting imports: a module stopped halfway would stay broken."""
    left = {False: SECONDS, True: SECONDS_TO_IMPORT}
    while thread.is_alive() and min(left.values()) > 0:
        began = monotonic()
        thread.join(0.05)
        left[_is_importing(thread)] -= monotonic() - began


def _is_importing(thread: threading.Thread) -> bool:
    frame = sys._current_frames().get(thread.ident or 0)
    stack = walk_stack(frame) if frame else ()
    return any(caller.f_code.co_name == "_find_and_load" for caller, _ in stack)


def _stop(thread: threading.Thread) -> None:
    # A bare `except:` can swallow SystemExit every time, and then the thread is halted instead.
    for signal in [*[SystemExit] * 50, *[_Halt] * 10]:
        if not thread.is_alive():
            return
        target = ctypes.c_ulong(thread.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(target, ctypes.py_object(signal))
        thread.join(0.01)
