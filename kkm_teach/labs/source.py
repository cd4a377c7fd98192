"""The library's own source, shown inside a lesson."""

from inspect import getsource
from textwrap import dedent
from typing import Any

from kkm_teach.notation import Shown


def source(*definitions: Any) -> Shown:
    """The code of these functions or classes, as it stands in the library."""
    code = "\n\n".join(dedent(getsource(definition)) for definition in definitions).rstrip()
    return Shown(f"```python\n{code}\n```", code)
