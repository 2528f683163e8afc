"""LaTeX to SVG outlines."""

import warnings
from dataclasses import dataclass
from functools import lru_cache
from xml.etree import ElementTree

SIZE = 20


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
    svg = ziamath.Latex(tex, size=SIZE).svg()
    _, top, width, height = map(float, ElementTree.fromstring(svg).attrib["viewBox"].split())
    return Typeset(svg, width, height, -top)
