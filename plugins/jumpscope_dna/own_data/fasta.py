"""FASTA and FASTQ. A `key=value` in the titles, as in ">site7 label=donor", is read as a column."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from jumpscope.kit.tables import limit_cells
from jumpscope_dna.own_data.letters import is_nucleotides
from jumpscope_dna.own_data.numerals import is_number
from jumpscope_dna.own_data.records import ABOVE_THE_DATA, Column, Records

COMMENTS = ("#", ";", "!")
TITLES_SEARCHED, MOST_KEYS = 1000, 32
_PAIR = re.compile(r'(?<![^\s|;\[])(\w+)=("[^"]*"|[^\s|;\]]*(?: +[^\s|;\[\]=]++(?!=))*)')
_NUMBERING = str.maketrans("", "", "0123456789\t\N{NO-BREAK SPACE}")


def content(lines: Iterable[str]) -> Iterator[str]:
    """The lines that are neither blank nor comments."""
    for line in map(str.strip, lines):
        if line and not line.startswith(COMMENTS):
            if line.find(">") > 0 and is_nucleotides(end := line.partition(">")[0]):
                yield end  # Two files were joined, and the first lacked its last newline.
                line = line.removeprefix(end)
            yield line


def read_fasta(lines: Sequence[str]) -> Records:
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    above = sum(1 for _ in takewhile(lambda line: line[0] != ">", content(lines)))
    return titled("FASTA", SimpleFastaParser(content(lines)), above)


def titled(form: str, entries: Iterable[Sequence[str]], above: int = 0) -> Records:
    """From entries that each begin with a title and a sequence."""
    sequences: list[str] = []
    cells: dict[str, list[str]] = {}
    for title, sequence, *_ in entries:
        pairs = {key.lower(): value.strip('",') for key, value in _PAIR.findall(title[:10_000])}
        if len(sequences) < TITLES_SEARCHED:
            for key in [key for key in pairs if key not in cells][: MOST_KEYS - len(cells)]:
                cells[key] = [""] * len(sequences)
        limit_cells(len(sequences), len(cells))
        for key, column in cells.items():
            column.append(pairs.get(key, ""))
        sequences.append(sequence.translate(_NUMBERING))
    columns = dict(enumerate(Column(key, _values(column)) for key, column in cells.items()))
    places = range(1, len(sequences) + 1)
    return Records(form, sequences, "record", places, columns, {ABOVE_THE_DATA: above})


def _values(cells: list[str]) -> list[str]:
    """A value may be several words. Words that do not recur with it only describe the record."""
    firsts = {cell: cell.partition(" ")[0].rstrip(",") for cell in set(cells)}
    described = 2 * len(firsts) > len(cells) or all(map(is_number, filter(None, firsts.values())))
    return [firsts[cell] for cell in cells] if described else cells
