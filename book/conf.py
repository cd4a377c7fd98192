"""Sphinx settings. The tag `paper` marks the single page from which the PDF is printed."""

import re
from typing import Any

on_paper = "paper" in tags  # noqa: F821  (Sphinx provides it)

project = html_title = "Kernel k-means"
author = "The kkm_teach authors"
copyright = "2027, the kkm_teach authors. MIT licence"
root_doc = "paper" if on_paper else "index"
exclude_patterns = [
    "extra",
    *(
        ["index.md", "api.rst", "docs/[!g]*", "docs/graph*"]
        if on_paper
        else ["paper.md", "solutions.md"]
    ),
]

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_enable_extensions = ["dollarmath", "amsmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
# On paper, links to the manual's pages become plain text.
suppress_warnings = ["myst.xref_missing"] if on_paper else []
default_role = "code"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
napoleon_use_ivar = True

mathjax_path = "mathjax/tex-chtml-full.js"
mathjax3_config = {"options": {"enableMenu": False}}
html_static_path = ["static"]
html_css_files = ["book.css", *(["paper.css"] if on_paper else [])]
html_js_files = ["scrub.js"]
html_favicon = "static/icon.svg"
html_copy_source = html_use_index = html_domain_indices = False
html_theme = "basic" if on_paper else "sphinx_book_theme"
html_theme_options = (
    {"nosidebar": True} if on_paper else {"use_download_button": False, "navbar_persistent": []}
)
html_context = {"default_mode": "light"}
pygments_style = "friendly"


def keep_formulas_plain(
    app: Any, what: str, name: str, obj: Any, options: Any, lines: list[str]
) -> None:
    """Docstrings write lengths as |x|, which reStructuredText would take for markup."""
    lines[:] = [re.sub(r"\|", r"\\|", line) for line in lines]


def setup(app: Any) -> None:
    app.connect("autodoc-process-docstring", keep_formulas_plain)
