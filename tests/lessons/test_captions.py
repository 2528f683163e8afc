import html
import re

import pytest

from jumpscope.engine.captions import caption_html


def test_markdown_and_formulas_are_set():
    found = caption_html("**Rates** of $a_1 < b_1$\n\n$$x^2$$\n\n- one")
    assert "<strong>Rates</strong>" in found
    assert "<li>one</li>" in found
    assert re.findall('alt="(.*?)" src="data:', found) == ["a_1 &lt; b_1", "x^2"]


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        '<img src="picture.png">',
        "![a](picture.png) [b](page.html) <file:///page.html>",
        "[b]\n\n[b]: page.html",
        "It costs $5, or $6.",
        r"$\frac{<b>$",
    ],
)
def test_all_else_stays_text(text):
    found = caption_html(text)
    assert set(re.findall(r"</?(\w+)", found)) <= {"p", "code"}
    assert html.unescape(re.sub("<.*?>", "", found)).split() == text.split()
