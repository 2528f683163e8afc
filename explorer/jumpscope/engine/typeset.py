"""LaTeX to SVG outlines."""

import threading
import warnings
from dataclasses import dataclass
from functools import lru_cache
from xml.etree import ElementTree

SIZE = 20
_FONT_IN_USE = threading.Lock()  # ziamath reads its font through one shared cursor.


@dataclass(frozen=True)
class Typeset:
    """Black on nothing, at font size `SIZE`, with the baseline `ascent` below the top."""

    svg: str
    width: float
    height: float
    ascent: float


@lru_cache(maxsize=1024)
def typeset(tex: str) -> Typeset:
    warnings.filterwarnings("ignore", category=DeprecationWarning, module="zia(math|font)")
    import ziamath

    ziamath.config.svg2 = False  # Qt reads SVG 1
    with _FONT_IN_USE:
        svg = ziamath.Latex(tex, size=SIZE).svg()
    _, top, width, height = map(float, ElementTree.fromstring(svg).attrib["viewBox"].split())
    # In an exported SVG or PDF, Qt would give the letters an outline.
    svg = svg.replace("<svg ", '<svg stroke-width="0" ', 1)
    return Typeset(svg, width, height, -top)
