"""Reading algebra as a learner types it: 2x, x^2 and (a + b)(a - b) all work."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

FUNCTIONS = ("sqrt", "exp", "log", "ln", "cos", "sin", "tanh", "abs", "pi")
LONGEST = 500
TYPOGRAPHY = str.maketrans({"−": "-", "·": "*", "×": "*", "²": "^2", "³": "^3", "[": "(", "]": ")"})


class Unreadable(ValueError):
    """The text is not an expression in the exercise's symbols."""


def parse(text: str, names: Mapping[str, Any]) -> Any:
    """The SymPy expression for `text`. Only arithmetic on the given names is ever evaluated."""
    import sympy
    from sympy.parsing import sympy_parser as parser

    typed = text.translate(TYPOGRAPHY)
    if len(typed) > LONGEST or re.search(r"(\^|\*\*)[\s(]*(\d{4}|\d+[\s)]*(\^|\*\*))", typed):
        raise Unreadable(f"Keep a step under {LONGEST} characters, and its powers small.")
    if stray := re.search(r"[^\w\s+\-*/^().]|\.(?!\d)", typed):
        raise Unreadable(f"I cannot read {stray[0]!r} in {text!r}. Use + - * / ^ and brackets.")
    for word in re.findall(r"[^\W\d]\w*", re.sub(r"(?<=\d)e[+-]?\d+", "", typed)):
        if word not in names and word not in FUNCTIONS:
            near = get_close_matches(word, list(names), n=1)
            guess = f" Did you mean {near[0]}?" if near else ""
            guess = " Write e^x as exp(x)." if word == "e" else guess
            known = f"Use {', '.join(names)}, with * between them." if names else "Use numbers."
            raise Unreadable(f"{word!r} is not a symbol of this exercise.{guess} {known}")
    rules = (parser.convert_xor, parser.implicit_multiplication, parser.rationalize)
    try:
        expression = parser.parse_expr(
            typed, dict(names), (*parser.standard_transformations, *rules)
        )
    except Exception:
        expression = None
    if not isinstance(expression, sympy.Expr):
        raise Unreadable(f"I cannot read {text!r}. Check its brackets and operators.")
    return expression
