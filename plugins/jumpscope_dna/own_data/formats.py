"""Tells a file's format from its content, never from its name, and reads it."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any

from jumpscope.api import InputError
from jumpscope.kit.sheets import Content
from jumpscope.kit.tables import HEAD_CHARACTERS, HEAD_LINES, find_table, limit_lines
from jumpscope_dna.own_data.fasta import content, read_fasta, titled
from jumpscope_dna.own_data.letters import (
    LOOKED_AT,
    RUN_OF_DNA,
    is_nucleotides,
    looks_like_dna,
    looks_like_protein,
    without_marks,
)
from jumpscope_dna.own_data.oligos import plain_oligos
from jumpscope_dna.own_data.records import MODIFICATIONS, Records
from jumpscope_dna.own_data.tables import SEQUENCE_NAMES, read_table

RECORDS_JUDGED = 200
PROTEIN = "it holds protein sequences, and this model learns DNA or RNA"
OPENINGS = {
    "FASTQ": r"^@.*\n+(?:[A-Za-z.]+ *\n+)+\+",
    "GenBank": r"^LOCUS  +\S",
    "EMBL": r"^ID   \S.*\n+(?:XX|AC|SQ|DE)",
    "Stockholm": r"^# STOCKHOLM 1",
    "NEXUS": r"\A#(?i:NEXUS)",
    "MEGA": r"\A#(?i:MEGA)\b",
    "MSF": r"\A(?:!!.._MULTIPLE_ALIGNMENT|PileUp)",
    "PHYLIP": r"\A\d+[ \t]+\d+[ A-Z]*\n+.{0,40}[ACGTUacgtu-]{8}",
    # Aligners each put their own name first, so the blocks are what tells.
    "Clustal": r"\A(?:CLUSTAL|MUSCLE|PROBCONS|MSAPROBS|Kalign|T-COFFEE)\b"
    r"|\A(?:[^>].*\n\s*\n)?(\S+) +[A-Za-z.-]{8,}.*\n(?:(?!\1 )\S.*\n){2,}+"
    r"[\s*:.]*\n\1 +[A-Za-z.-]+\b",
}
"""Biopython reads all of these but MEGA."""
NOT_TAKEN = {
    r"\A@(HD|SQ)\t": "SAM; convert it with samtools fasta",
    r"\A##fileformat=VCF": "VCF, which lists variants and not sequences",
    r"\A##gff-version": "GFF, which lists places; get their sequences with bedtools getfasta",
    r"\A(track .*\n)?(chr\w+\t\d+\t\d+(\t(?![ACGTacgt]{7}).*?)?\n){3}(?s:(?!.*[ACGTacgt]{12}))": (
        "BED, which lists places; get their sequences with bedtools getfasta"
    ),
    r"\AMEME version|\A>.*\n\s*A\s*\[": "a motif's matrix, and not sequences",
    r"\A(##maf|>[DR][LC];)": "a MAF or PIR alignment; export it as FASTA",
    r"""\A[\[{](?s:.*?)["'][ACGTUacgtu]{8,}["']""": (
        "JSON or a printed list; save it as FASTA or CSV"
    ),
    r"\AT?BLAST[NPX] \d": "a BLAST report; download its hits as FASTA",
}
PHYLIP_KINDS = ("phylip-relaxed", "phylip", "phylip-sequential")


def _opening(text: str, patterns: Sequence[str]) -> re.Match[str] | None:
    start = text[:HEAD_CHARACTERS].lstrip()
    return next(filter(None, (re.search(each, start, re.MULTILINE) for each in patterns)), None)


def _format(text: str) -> tuple[str, int] | None:
    """One of `OPENINGS`, and where it begins once the text is stripped."""
    found = {name: _opening(text, [pattern]) for name, pattern in OPENINGS.items()}
    return next(((name, match.start()) for name, match in found.items() if match), None)


def _entries(form: str, text: str) -> Iterator[Sequence[str]]:
    """Each record's title and sequence."""
    from Bio import SeqIO
    from Bio.GenBank.Scanner import EmblScanner, GenBankScanner
    from Bio.SeqIO.QualityIO import FastqGeneralIterator

    if form == "FASTQ":
        yield from FastqGeneralIterator(io.StringIO(re.sub(r"\n\s*\n", "\n", text)))
        return
    if form == "MEGA":
        yield from _mega_entries(text)
        return
    if form in ("GenBank", "EMBL"):
        # Plasmid editors bend the first line and the features, and neither is needed.
        scanner: Any = GenBankScanner() if form == "GenBank" else EmblScanner()
        source = io.StringIO(re.sub(r"(?m)^LOCUS .*", "LOCUS       record", text))
        records = scanner.parse_records(source, do_features=False)
    else:
        if form == "Clustal":
            text = re.sub(r"(?m)^[ *:.]+$", "", text)  # The conservation marks are not needed.
            title, _, rest = text.partition("\n")
            text = f"CLUSTAL\n\n{text if re.search('[ACGTUacgtu-]{8}', title) else rest}"
        if form == "PHYLIP":
            text = text.replace(".", "~")  # Biopython refuses dots.
        kind = _phylip_kind(text) if form == "PHYLIP" else form.lower()
        records = SeqIO.parse(io.StringIO(text), kind)
    for record in records:
        yield record.description, str(record.seq).replace("~", ".") if record.seq.defined else ""


def _mega_entries(text: str) -> Iterable[Sequence[str]]:
    """Each #name and what follows it. An interleaved file gives a name once in every block."""
    parts = defaultdict[str, list[str]](list)
    bare = re.sub(r'![^;]*;|\[[^\]]*\]|"[^"]*"', "", text)
    for entry in re.split(r"(?m)^[ \t]*#", bare)[2:]:
        name, *pieces = entry.split()
        parts[name] += pieces
    return [(name, "".join(pieces)) for name, pieces in parts.items()]


def _phylip_kind(text: str) -> str:
    """The dialects look alike, but only the right one gives the size that the header promises."""
    from Bio import AlignIO

    for kind in PHYLIP_KINDS:
        try:
            alignment = next(AlignIO.parse(io.StringIO(text), kind))
        except (ValueError, StopIteration):
            continue
        if alignment.get_alignment_length() == int(text.split(None, 2)[1]):
            return kind
    raise ValueError("its sequences do not have the number and length that its first line gives")


def _read_with_biopython(form: str, text: str) -> Records:
    try:
        with warnings.catch_warnings(record=True, action="always") as remarks:
            records = titled(form, _entries(form, text))
    except Exception as error:  # Its parsers raise all sorts for a damaged file.
        cause = " ".join(str(error).split())[:160] or "it does not follow the format"
        raise InputError(f"it begins as {form}, but is damaged: {cause}", "data") from error
    if any("Premature end" in str(remark.message) for remark in remarks or ()):
        raise InputError(f"it begins as {form}, but is cut short", "data")
    return records


def _is_fasta(text: str) -> bool:
    """Whether a title is followed by a line that is not a table's row."""
    head = text[:HEAD_CHARACTERS].split("\n")[:HEAD_LINES]
    return any(
        title[0] == ">" and line[0] != ">" and not re.search("[\t,;]", line)
        for title, line in pairwise(content(head))
    )


def _is_protein_table(text: str) -> bool:
    start = text[:HEAD_CHARACTERS]
    return find_table(start, lambda cell: cell.isupper() and looks_like_protein(cell)) is not None


def _shares(records: Records) -> tuple[float, float]:
    """Of the letters at the start of the first records, how many are in DNA, and in protein."""
    starts = [text[:LOOKED_AT] for text in islice(filter(None, records.sequences), RECORDS_JUDGED)]
    total = sum(map(len, starts)) or 1
    protein = sum(map(len, filter(looks_like_protein, starts)))
    return sum(is_nucleotides(letter) for letter in "".join(starts)) / total, protein / total


def read_records(source: Content, sequence_column: str | None = None) -> Records:
    text = source.text.replace("\N{NO-BREAK SPACE}", " ")
    limit_lines(text, "data")
    if other := _opening(text, list(NOT_TAKEN)):
        raise InputError(f"it is {NOT_TAKEN[other.re.pattern]}", "data")
    if found := _format(text):
        return _of_dna(_read_with_biopython(found[0], text.lstrip()[found[1] :]))
    text, marks = plain_oligos(text)
    if _is_fasta(text := without_marks(text)):
        records = _of_dna(read_fasta(text.split("\n")))
    else:
        records = _table_records(text, source.origin, sequence_column)
    return replace(records, left_out=records.left_out | {MODIFICATIONS: marks})


def _table_records(text: str, origin: str, sequence_column: str | None) -> Records:
    if table := find_table(text, looks_like_dna, SEQUENCE_NAMES, marks_data=RUN_OF_DNA.search):
        return read_table(table, origin, sequence_column)
    if _is_protein_table(text):
        raise InputError(PROTEIN, "data")
    message = "it holds no DNA as FASTA, as one sequence a line or as a column of a table"
    raise InputError(message, "data")


def _of_dna(records: Records) -> Records:
    dna, protein = _shares(records)
    if protein > 0.5:
        raise InputError(PROTEIN, "data")
    if dna < 0.9:
        raise InputError(f"it is laid out as {records.form}, but holds no DNA", "data")
    return records


def resemblance(start: str) -> float:
    """How surely a file that starts so holds sequences, even ones that will be refused."""
    if _format(start) or _opening(start, list(NOT_TAKEN)):
        return 0.9
    if _is_fasta(start := without_marks(plain_oligos(start)[0])):
        head = start.splitlines()
        dna, protein = _shares(read_fasta(head))
        # Prose under a quoted line has the letters of a protein, but it has spaces too.
        worded = [" " in line for line in content(head) if line[0] != ">"]
        return 1.0 if dna >= 0.9 or (protein > 0.5 and 2 * sum(worded) <= len(worded)) else 0.0
    if find_table(start, looks_like_dna):
        return 0.95
    return 0.7 if _is_protein_table(start) else 0.0
