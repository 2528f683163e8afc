"""Text files that are not prose: what each is, and what to do instead of training on it."""

import re
from collections.abc import Sequence

_WORDS_ALONE = "save their words alone as plain text"
_AS_TEXT = "save it as plain text"
SUBTITLES = f"holds subtitles; {_WORDS_ALONE}"
_SEQUENCES = "a format for sequences; dna.train takes DNA"
_TAG = r"</?[A-Za-z][\w:.-]*(\s[^<>]*)?/?>"
OPENINGS = {
    r"WEBVTT\b|\[Script Info\]|(<\?xml[^>]*>\s*)?<tt[\s>]|<SAMI>": SUBTITLES,
    r"(?i)(<\?xml[^>]*>\s*)?(<!--[^>]*-->\s*)*<(!doctype html|html|head|body)[\s>]": (
        f"is HTML, a web page; {_AS_TEXT}"
    ),
    r"<\?xml\s|<!DOCTYPE\s|<[\w:]+\s[^<>]*xmlns": f"is XML; {_AS_TEXT}",
    r'(?s)\{\s*"(cells"\s*:.*"cell_type|nbformat)"\s*:|\{\s*"metadata".*"nbformat"\s*:': (
        "is a Jupyter notebook; export it as Markdown"
    ),
    r"@.*\n[A-Za-z.]+\n\+.*\n": f"is FASTQ, {_SEQUENCES}",
    r"LOCUS {3,}\S+ +\d+ (bp|aa)": f"is GenBank, {_SEQUENCES}",
}
_TIME = r"\d+:\d\d(:\d\d)?[.,:]\d+"
TELLING_LINES = {  # pattern: the share of the lines that must match it, and the verdict
    rf"{_TIME} *--?> *{_TIME}|{_TIME},{_TIME}$|Dialogue: *\S+,{_TIME},": (0.15, SUBTITLES),
    rf"\[{_TIME}\]|\{{\d+\}}\{{\d+\}}": (0.6, SUBTITLES),
    r"[\[(]?\d\d?:\d\d(:\d\d)?[\])]?$": (0.2, SUBTITLES),  # a pasted transcript
    rf"(?=.*(</|/>)){_TAG}|{_TAG}$": (0.7, f"is HTML or XML; {_AS_TEXT}"),
    r"\{'[^']+': .*\},?$": (0.6, "holds Python dictionaries; write them with json.dumps"),
}
_CODE_BLOCK = re.compile(r"(?ms)^```.*?(^```|\Z)")
_RESIDUES = re.compile(r"[A-Z*-]{5,}|[ACGTUNacgtun-]+|[a-z]{40,}")


def not_prose(head: str) -> str | None:
    """For a file that begins with `head`, words to follow its name; None if it may be prose."""
    head = head.lstrip()
    for opening, verdict in OPENINGS.items():
        if re.match(opening, head):
            return verdict
    lines = [line for line in map(str.strip, _CODE_BLOCK.sub("", head).split("\n")) if line]
    for pattern, (share, verdict) in TELLING_LINES.items():
        if sum(bool(re.match(pattern, line)) for line in lines) > share * len(lines):
            return verdict
    return f"is FASTA, {_SEQUENCES}" if _is_fasta(lines) else None


def _is_fasta(lines: Sequence[str]) -> bool:
    body = [line for line in lines if not line.startswith((">", ";"))]
    residues = sum(bool(_RESIDUES.fullmatch(line)) for line in body)
    return any(line.startswith(">") for line in lines[:5]) and residues > 0.8 * len(body)
