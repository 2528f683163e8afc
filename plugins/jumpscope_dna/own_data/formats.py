"""Tells a file's format from its content, never from its name."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise

from jumpscope.api import InputError
from jumpscope_dna.own_data.fasta import content, read_fasta
from jumpscope_dna.own_data.letters import (
    LOOKED_AT,
    is_nucleotides,
    looks_like_protein,
    without_end_marks,
)
from jumpscope_dna.own_data.records import Records
from jumpscope_dna.own_data.tables import find_layout, read_table

HEAD_LINES = 500
RECORDS_JUDGED = 200
MOST_LINES = 2**24
PROTEIN = "it holds protein sequences, and this model learns DNA or RNA"
OTHER_FORMATS = {
    "FASTQ": re.compile(r"\s*@.*\n[A-Za-z.]+\n\+"),
    "GenBank": re.compile(r"\s*LOCUS  +\S"),
    "EMBL": re.compile(r"\s*ID   \S.*\nXX"),
    "Clustal": re.compile(r"\s*CLUSTAL "),
}


def _other_format(text: str) -> str | None:
    return next((name for name, opening in OTHER_FORMATS.items() if opening.match(text)), None)


def _is_fasta(head: Sequence[str]) -> bool:
    """Whether a title is followed by a line that is not a table's row."""
    return any(
        title[0] == ">" and line[0] != ">" and not re.search("[\t,;]", line)
        for title, line in pairwise(content(head))
    )


def _is_protein_table(head: Sequence[str]) -> bool:
    return find_layout(head, lambda cell: cell.isupper() and looks_like_protein(cell)) is not None


def _shares(records: Records) -> tuple[float, float]:
    """Of the letters at the start of the first records, how many are in DNA, and in protein."""
    starts = [text[:LOOKED_AT] for text in islice(filter(None, records.sequences), RECORDS_JUDGED)]
    total = sum(map(len, starts)) or 1
    protein = sum(map(len, filter(looks_like_protein, starts)))
    return sum(is_nucleotides(letter) for letter in "".join(starts)) / total, protein / total


def read_records(text: str, sequence_column: str | None = None) -> Records:
    if other := _other_format(text):
        raise InputError(f"it is in {other} format; convert it to FASTA", "data")
    if text.count("\n") > MOST_LINES:
        raise InputError(f"it has more than the limit of {MOST_LINES:,} lines", "data")
    lines = without_end_marks(text).split("\n")
    head = lines[:HEAD_LINES]
    if not _is_fasta(head) and (layout := find_layout(head)):
        return read_table(lines, layout, sequence_column)
    if not _is_fasta(head) and _is_protein_table(head):
        raise InputError(PROTEIN, "data")
    records = read_fasta(lines)
    dna, protein = _shares(records)
    if protein > 0.5:
        raise InputError(PROTEIN, "data")
    if dna < 0.9:
        raise InputError(
            "it holds no DNA as FASTA, as one sequence a line or as a column of a table", "data"
        )
    return records


def resemblance(start: str) -> float:
    """How surely a file that starts so holds sequences, even ones that will be refused."""
    head = without_end_marks(start).splitlines()[:HEAD_LINES]
    if _other_format(start):
        return 0.9
    if _is_fasta(head):
        dna, protein = _shares(read_fasta(head))
        # Prose under a quoted line has the letters of a protein, but it has spaces too.
        worded = [" " in line for line in content(head) if line[0] != ">"]
        return 1.0 if dna >= 0.9 or (protein > 0.5 and 2 * sum(worded) <= len(worded)) else 0.0
    if find_layout(head):
        return 0.95
    return 0.7 if _is_protein_table(head) else 0.0
