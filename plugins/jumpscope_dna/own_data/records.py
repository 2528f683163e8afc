"""What every reader returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from jumpscope.api import InputError

ABOVE_THE_DATA, NO_SEQUENCE = "titles and totals", "rows with no sequence"
OTHER_MARKS, MODIFICATIONS = "rows with other marks among their bases", "oligos' modifications"
GAPS = "-.~"
ROWS_JUDGED, LETTERS_ENOUGH = 200, 20


@dataclass(frozen=True)
class Column:
    """A table's column, or a `key=value` of FASTA titles: a cell for each sequence."""

    name: str
    cells: list[str]
    unheaded: bool = False
    """Whether a header leaves it blank, as pandas and R do for their row numbers."""


@dataclass(frozen=True)
class Records:
    """`places` number the sequences in `unit`s of the file. `left_out` counts by reason."""

    form: str
    sequences: list[str]
    unit: str
    places: Sequence[int]
    columns: dict[int, Column] = field(default_factory=dict)
    left_out: dict[str, int] = field(default_factory=dict)
    delimiter: str | None = None

    def with_matches_filled_in(self) -> "Records":
        """An alignment may write a dot for "as the first", and spell out only what differs."""
        dotted = list(islice((s for s in self.sequences[1:] if "." in s), ROWS_JUDGED))
        first = _letters(self.sequences[0]) if dotted else np.empty(0, "U1")
        aligned = [_letters(s) for s in dotted if len(s) == len(first)]
        if not aligned or not _dots_are_matches(first, np.stack(aligned)):
            return self
        sequences = list(self.sequences)
        for at, sequence in enumerate(sequences):
            if "." in sequence:
                if len(sequence) != len(first):
                    place = f"{self.unit} {self.places[at]}"
                    cause = "has dots for the first sequence's bases, but another length"
                    raise InputError(f"{place} {cause}", "data")
                own = _letters(sequence)
                sequences[at] = "".join(np.where(own == ".", first, own).tolist())
        return replace(self, sequences=sequences, form=f"{self.form}; a dot is the first's base")

    def without_gaps(self) -> "Records":
        joined = "\n".join(self.sequences)
        if not (gaps := sum(map(joined.count, GAPS))):
            return self
        sequences = joined.translate(str.maketrans("", "", GAPS)).split("\n")
        return replace(self, sequences=sequences, left_out=self.left_out | {"gaps": gaps})


def _dots_are_matches(first: NDArray[np.str_], others: NDArray[np.str_]) -> bool:
    """Around gaps the letters mostly agree with the first's. Padding stands only at the ends."""
    rows, first = others[:, first != "."], first[first != "."]
    spelt, dots = np.strings.isalpha(rows), rows == "."
    agreeing = (spelt & (rows == first)).sum() / max(spelt.sum(), 1)
    inner = dots & (spelt.cumsum(1) > 0) & (spelt[:, ::-1].cumsum(1)[:, ::-1] > 0)
    enough = dots.any() and max(spelt.sum(), dots.sum()) >= LETTERS_ENOUGH
    return bool(enough and (agreeing < 0.1 or (agreeing < 0.4 and inner.sum() > spelt.sum())))


def _letters(sequence: str) -> NDArray[np.str_]:
    return np.array([sequence.upper()]).view("U1")
