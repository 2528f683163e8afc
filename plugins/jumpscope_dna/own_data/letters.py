"""Whether a piece of text is DNA, protein or neither; and DNA as primer lists write it."""

import re

from jumpscope_dna.alphabet import MIN_LENGTH

LOOKED_AT = 400
"""Letters enough to tell."""
SHORTEST_PROTEIN = 8
_CODES = "ACGTURYSWKMBDHVNX"
_NUCLEOTIDES = re.compile(rf"[{_CODES}.~?\-]+", re.IGNORECASE | re.ASCII)
RUN_OF_DNA = re.compile(r"(?:[ACGTU][\W\dmr]{0,2}){10,}|[acgtu]{10,}")
"""Even with marks between its bases."""
_AMINO_ACIDS = re.compile(r"[A-Z*.\-]+", re.IGNORECASE | re.ASCII)
_PRIMES, _DASH = "'’‘′´`", r"[ \u00a0\-‐‑–—−]*+"
_BOTH_ENDS = re.compile(
    rf"([53])[{_PRIMES}]{_DASH}((?:[{_CODES}][ \u00a0\n]*+){{{MIN_LENGTH},}}+)"
    rf"{_DASH}(?!\1)[53][{_PRIMES}]",
    re.IGNORECASE | re.ASCII,
)
_FIRST_END = re.compile(rf"5[{_PRIMES}]{_DASH}(?=[ACGTUacgtu]{{8}})")
_STRUCTURE = re.compile(
    r"\n(?:[.(][.,|(){}\[\]<>]{3,}+(?: +[(\[{].*)?| frequency of mfe .*)(?=\n|\Z)"
)


def without_marks(text: str) -> str:
    """Less the end marks of primers, and the lines in which RNAfold draws a structure."""
    return without_end_marks(_STRUCTURE.sub("", text) if "(" in text else text)


def without_end_marks(text: str) -> str:
    """With 5'-ACG TTC-3' as ACGTTC, and so too 3'-CTT GCA-5', the same strand written backward."""

    def bases(match: re.Match[str]) -> str:
        letters = "".join(match[2].split())
        return letters if match[1] == "5" else letters[::-1]

    if not any(prime in text for prime in _PRIMES):  # far quicker than the patterns
        return text
    return _FIRST_END.sub("", _BOTH_ENDS.sub(bases, text))


def without_dna(words: str) -> str:
    """For what is written into a model or its card, which may be handed out."""
    return RUN_OF_DNA.sub("…", words)


def _share(letters: str, text: str) -> float:
    start = text[:LOOKED_AT].upper()
    return sum(map(start.count, letters)) / len(start)


def is_nucleotides(text: str) -> bool:
    """Nothing but bases, ambiguity codes and gaps."""
    return _NUCLEOTIDES.fullmatch(text) is not None


def looks_like_dna(text: str) -> bool:
    """Stricter than `is_nucleotides`, which words such as "data" and "strand" pass."""
    text = text[:LOOKED_AT]
    if " " in text and len(set(map(len, text.split()[:-1]))) == 1:  # in codons, or in tens
        text = text.replace(" ", "") if len(text.split()) > 2 else text
    if len(text) < MIN_LENGTH or not is_nucleotides(text) or not text.strip(".-"):
        return False
    return _share("ACGTUN.-", text) >= 0.6 if len(text) > 6 else _share("ACGTU", text) >= 0.8


def looks_like_protein(text: str) -> bool:
    """About a third of a protein's letters are ones that stand for no nucleotide."""
    if len(text) < SHORTEST_PROTEIN or not _AMINO_ACIDS.fullmatch(text[:LOOKED_AT]):
        return False
    return _share("EFILPQ", text.replace("-", "") or text) > 0.1
