"""The text that a file holds, as tidy UTF-8: all of it, or one field of its records."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from jumpscope.api import InputError
from jumpscope.kit.reading import naming
from jumpscope.kit.sheets import read_content
from jumpscope.kit.tables import short
from jumpscope_diffuthink.training.columns import table_records
from jumpscope_diffuthink.training.corpus import BOUNDARY
from jumpscope_diffuthink.training.fields import text_field
from jumpscope_diffuthink.training.markup import not_prose
from jumpscope_diffuthink.training.params import WHOLE_FILE, TrainParams
from jumpscope_diffuthink.training.records import Records, json_records

HEAD = 16_384
MOST_LINES = 10_000_000
_PIECE = re.compile(r"(?s).{1,1000000}(?<=\S)(?=[\w\s]|\Z)|.{1,1000000}")
"""Ends neither among spaces nor before an accent, if it can."""


@dataclass(frozen=True)
class Document:
    """`part` says where in the file the text was, unless it is the whole."""

    name: str
    text: bytes
    part: str = ""
    left_out: list[str] = field(default_factory=list)


def read_document(path: str, params: TrainParams) -> Document:
    name = Path(path).name
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    text, origin = read_content(path, "data", params.sheet, _has_words, prose=True)
    is_plain = params.column == WHOLE_FILE or suffix in (".md", ".markdown")
    if not is_plain and (verdict := not_prose(text[:HEAD])):
        raise InputError(f"{name} {verdict}", "data")
    with naming(name):
        if not is_plain and (
            records := json_records(text, suffix)
            or table_records(text, origin, suffix, params.column)
        ):
            return _from_records(name, records, params.column)
        return Document(name, _tidy(text))


def _has_words(sheet: str) -> bool:
    return len(re.findall(r"[^\W\d]{2}.*", sheet)) >= 10


def limit_lines(count: int) -> None:
    if count > MOST_LINES:
        raise InputError(f"the text has more than the limit of {MOST_LINES:,} lines", "data")


def _tidy(text: str) -> bytes:
    """With accents and spaces as they are typed, and no blank lines or boundary bytes."""
    pieces, count = [], 0
    for piece in _PIECE.finditer(text):
        typed = unicodedata.normalize("NFC", piece[0]).replace("\N{NO-BREAK SPACE}", " ")
        # The dot stands for the piece before, so that any space or line break between is kept.
        lines = f".{typed}".replace(chr(BOUNDARY), "").splitlines()
        pieces.append("\n".join(filter(None, map(str.strip, lines)))[1:].encode(errors="ignore"))
        limit_lines(count := count + pieces[-1].count(b"\n"))
    return b"".join(pieces).strip()


def _from_records(name: str, records: Records, wanted: str | None) -> Document:
    chosen = text_field(records, wanted)
    text, counts, first_bad = bytearray(), Counter[str](), 0
    for line, record in records.each():
        found = _tidy("\n".join(value for key, value in record or () if key == chosen))
        if found:
            text += found + b"\n"
        elif record is None:
            first_bad = first_bad or line
        counts["kept" if found else "bad" if record is None else "empty"] += 1
    notes = {
        f"{counts['bad']:,} that cannot be read, from line {first_bad:,}": counts["bad"],
        f"{counts['empty']:,} with no “{short(chosen)}”": counts["empty"],
        f"{records.titles:,} above the table": records.titles,
    }
    left_out = [note for note, count in notes.items() if count]
    if counts["kept"] <= counts["bad"] + (0 if wanted else counts["empty"]):
        message = f"only {counts['kept']:,} of its {counts.total():,} records can be used: it has "
        message += " and ".join(left_out)
        if counts["kept"] <= counts["bad"]:
            raise InputError(message, "data")
        raise InputError(f"{message}; set column to go on with those", "column", [chosen])
    part = f"“{short(chosen)}” of {records.form}"
    return Document(name, bytes(text.rstrip()), part, left_out)
