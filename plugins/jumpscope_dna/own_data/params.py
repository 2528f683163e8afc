"""The settings that say how to read a file, and what to aim at in it."""

from collections.abc import Callable
from typing import Any, Literal

from jumpscope.api import Params, param
from jumpscope_dna.datasets import BUILT_IN
from jumpscope_dna.own_data.numerals import Decimal

Kind = Literal["class", "measurement", "gc", "motif"]


def _for_files(*kinds: Kind | None) -> Callable[[Any], bool]:
    """A setting applies to a file, and then only with these targets if any are named."""
    return lambda p: p.data not in BUILT_IN and (not kinds or p.target in kinds)


class FileParams(Params):
    target: Kind | None = param(
        None,
        "For a file: what guidance will aim at; by default its labels, or else high GC.",
        when=_for_files(),
    )
    target_column: str | None = param(
        None,
        "The name or number of the column that holds the classes or measurements, or nothing.",
        when=_for_files(None, "class", "measurement"),
    )
    target_class: str | None = param(
        None,
        "The class to aim at; by default a positive, or the rarest that is not a negative.",
        when=_for_files(None, "class"),
    )
    threshold: float | None = param(
        None,
        "The GC fraction or the measurement to reach; by default what a quarter of the data does.",
        when=_for_files(None, "gc", "measurement"),
    )
    motif: str | None = param(
        None,
        "The motif to contain, IUPAC codes allowed; by default the most over-represented.",
        when=lambda p: _for_files("motif")(p) or (_for_files(None)(p) and bool(p.motif)),
    )
    direction: Literal["above", "below"] | None = param(
        None,
        "Which side of the threshold meets the target; by default above, unless that is in doubt.",
        advanced=True,
        when=_for_files(None, "gc", "measurement"),
    )
    sequence_column: str | None = param(
        None,
        "The name or number of the column that holds the DNA.",
        advanced=True,
        when=_for_files(),
    )
    sheet: str | None = param(
        None, "The sheet to read, if several hold DNA.", advanced=True, when=_for_files()
    )
    decimal: Decimal | None = param(
        None,
        "The decimal mark of the measurements.",
        advanced=True,
        when=_for_files(None, "measurement"),
    )
