"""What every reader returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

ABOVE_THE_DATA, NO_SEQUENCE = "titles and totals", "rows with no sequence"
GAPS = "-.~"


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

    def without_gaps(self) -> "Records":
        joined = "\n".join(self.sequences)
        if not (gaps := sum(map(joined.count, GAPS))):
            return self
        sequences = joined.translate(str.maketrans("", "", GAPS)).split("\n")
        return replace(self, sequences=sequences, left_out=self.left_out | {"gaps": gaps})
