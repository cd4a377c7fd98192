"""Writing a file so that it appears whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft path with the same suffix, which takes the place of `path` on success."""
    if path.is_char_device() or path.is_fifo():
        yield path
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"The folder {path.parent} does not exist.")
    draft = path.with_name(f".{path.stem}.{os.getpid()}.draft{path.suffix}")
    try:
        if path.is_file():
            draft.touch(path.stat().st_mode & 0o777 | 0o200)  # a private file stays private
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
