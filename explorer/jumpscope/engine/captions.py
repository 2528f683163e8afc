"""Captions: Markdown with $formulas$, as HTML that refers to nothing outside itself.

Raw HTML, links and images are left as the text that was typed.
"""

import base64
import html
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from jumpscope.engine.typeset import SIZE, Typeset, typeset

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MAX_FORMULA_CHARACTERS = 400
FORMULA_SCALE = 1.12
"""The mathematical font runs smaller than the text's."""


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark", {"html": False})
    parser.disable(["link", "image", "autolink", "reference"])
    # As in Pandoc, "$5 or $6" is money.
    parser.use(
        dollarmath_plugin,
        allow_labels=False,
        allow_space=False,
        allow_digits=False,
        double_inline=True,
    )
    for kind, form in (
        ("math_inline", "{}"),
        ("math_inline_double", "{}"),
        ("math_block", '<p align="center">{}</p>\n'),
    ):
        parser.add_render_rule(
            kind, lambda _, tokens, at, __, env, f=form: f.format(env["draw"](tokens[at].content))
        )
    return parser


def _typeset(tex: str) -> Typeset | None:
    try:
        return typeset(tex) if len(tex) <= MAX_FORMULA_CHARACTERS else None
    except Exception:  # The typesetter has no error of its own.
        return None


def embedded(tex: str, formula: Typeset) -> str:
    """For a browser: an image held in the tag, sized by the text and set on its baseline."""
    source = base64.b64encode(formula.svg.encode()).decode()
    em = FORMULA_SCALE / SIZE
    height, drop = formula.height * em, (formula.ascent - formula.height) * em
    return (
        f'<img class="formula" alt="{html.escape(tex)}" src="data:image/svg+xml;base64,{source}" '
        f'style="height:{height:.3f}em;vertical-align:{drop:.3f}em">'
    )


def caption_html(text: str, picture: Callable[[str, Typeset], str] = embedded) -> str:
    """`picture` gives a formula's tag. One that cannot be typeset is shown as it was typed."""

    def draw(tex: str) -> str:
        formula = _typeset(tex.strip())
        return picture(tex, formula) if formula else f"<code>${html.escape(tex)}$</code>"

    return str(_markdown().render(text, {"draw": draw}))


def broken_formulas(text: str) -> Iterator[str]:
    for block in _markdown().parse(text):
        for token in block.children or [block]:
            if token.type.startswith("math") and _typeset(token.content.strip()) is None:
                yield token.content.strip()
