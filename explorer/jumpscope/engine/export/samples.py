"""Samples as FASTA, or as text with one on each line. Unequal weights go with them."""

import io
import re
from collections.abc import Sequence

from jumpscope.api import InputError

_SEQUENCE = re.compile(r"[A-Za-z*-]+")
_LINE_BREAKERS = re.compile(r"[\\\x00-\x1f\x85\u2028\u2029]")


def as_text(samples: Sequence[str], weights: Sequence[float] | None) -> str:
    """Backslashes, line breaks and tabs are written as in Python. A weight follows a tab."""
    lines = [_LINE_BREAKERS.sub(lambda found: ascii(found[0])[1:-1], each) for each in samples]
    if weights is not None:
        lines = [f"{line}\t{weight}" for line, weight in zip(lines, weights, strict=True)]
    return "".join(f"{line}\n" for line in lines)


def as_fasta(samples: Sequence[str], weights: Sequence[float] | None, origin: str) -> str:
    from Bio import SeqIO
    from Bio.Seq import Seq
    from Bio.SeqRecord import SeqRecord

    if not are_sequences(samples):
        raise InputError(
            "these samples are not DNA or protein, as FASTA needs; export them as text"
        )
    notes = [f" weight={weight}" for weight in weights] if weights else [""] * len(samples)
    records = (
        SeqRecord(Seq(sample), f"sample_{number}", description=origin + note)
        for number, (sample, note) in enumerate(zip(samples, notes, strict=True), 1)
    )
    text = io.StringIO()
    SeqIO.write(records, text, "fasta")
    return text.getvalue()


def are_sequences(samples: Sequence[str]) -> bool:
    return all(map(_SEQUENCE.fullmatch, samples))
