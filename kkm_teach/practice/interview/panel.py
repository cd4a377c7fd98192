"""What the widgets of the interview track share."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from kkm_teach.practice.interview.text import as_html


class Panel:
    """Text above a row of buttons where there is a kernel, and fixed Markdown everywhere else."""

    def __init__(self, *above: widgets.Widget) -> None:
        self.page = widgets.HTMLMath(layout={"max_width": "52em"})
        self.buttons = widgets.HBox(layout={"flex_flow": "row wrap"})
        self.widget = widgets.VBox([*above, self.page, self.buttons])

    def static(self) -> str:
        """The form for the book and the PDF. It must not depend on the learner's progress."""
        raise NotImplementedError

    def show(self, markdown: str, actions: dict[str, Callable[[], None]]) -> None:
        """Put up new text, and a button for each action."""
        style = "font-size: var(--jp-content-font-size1, 14px); line-height: 1.5"
        text = as_html(markdown).replace("<p>", "<p style='margin: 0 0 0.7em'>")
        self.page.value = f"<div style='{style}'>{text}</div>"
        old, self.buttons.children = self.buttons.children, [_button(*a) for a in actions.items()]
        for button in old:
            button.close()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        fixed = {"text/markdown": self.static(), "text/plain": repr(self)}
        return self.widget._repr_mimebundle_() | fixed


def _button(label: str, action: Callable[[], None]) -> widgets.Button:
    made = widgets.Button(description=label, layout={"width": "auto"})
    made.on_click(lambda _: action())
    return made
