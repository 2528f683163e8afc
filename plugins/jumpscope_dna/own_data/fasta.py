"""FASTA. A `key=value` in the titles, as in ">site7 label=donor", is read as a column."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from jumpscope_dna.own_data.records import ABOVE_THE_DATA, Column, Records, limit_cells

COMMENTS = ("#", ";", "!")
TITLES_SEARCHED, MOST_KEYS = 1000, 32
_PAIR = re.compile(r'(?<![^\s|;\[])(\w+)=("[^"]*"|[^\s|;\]]*)')
_NUMBERING = str.maketrans("", "", "0123456789\t\N{NO-BREAK SPACE}")


def content(lines: Iterable[str]) -> Iterator[str]:
    """The lines that are neither blank nor comments."""
    return (line for line in map(str.strip, lines) if line and not line.startswith(COMMENTS))


def read_fasta(lines: Sequence[str]) -> Records:
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    sequences: list[str] = []
    cells: dict[str, list[str]] = {}
    for title, sequence in SimpleFastaParser(content(lines)):  # type: ignore[no-untyped-call]
        pairs = {key.lower(): value.strip('",') for key, value in _PAIR.findall(title)}
        if len(sequences) < TITLES_SEARCHED:
            for key in [key for key in pairs if key not in cells][: MOST_KEYS - len(cells)]:
                cells[key] = [""] * len(sequences)
        limit_cells(len(sequences), len(cells))
        for key, column in cells.items():
            column.append(pairs.get(key, ""))
        sequences.append(sequence.translate(_NUMBERING))
    columns = [Column(key, column) for key, column in cells.items()]
    left_out = {ABOVE_THE_DATA: sum(1 for _ in takewhile(lambda s: s[0] != ">", content(lines)))}
    return Records("FASTA", sequences, "record", range(1, len(sequences) + 1), columns, left_out)
