"""Reads the user's files, decides whether they are prose or a list, and says what it found."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jumpscope.api import InputError
from jumpscope.kit.draws import Draws
from jumpscope.kit.reading import read_text
from jumpscope_diffuthink import grammar
from jumpscope_diffuthink.training.capitals import restore_capitals
from jumpscope_diffuthink.training.corpus import BOUNDARY, Corpus, Lines, Prose
from jumpscope_diffuthink.training.params import GRAMMAR, SEPARATOR, TrainParams

FEWEST_LINES = 10
FEWEST_WINDOWS = 3
MOST_FILES = 16
LINES_JUDGED = 5000
SENTENCE_ENDS = tuple(".!?…。！？؟।")
CLOSERS = "\"'”’“»«)]」』"


@dataclass(frozen=True)
class Source:
    """`facts` are for the preview, and `about` is a sentence for the model card."""

    corpus: Corpus
    facts: dict[str, str]
    about: str


def read_source(params: TrainParams, draws: Draws) -> Source:
    if params.data == GRAMMAR:
        return _grammar(params.length, draws)
    names = params.data.split(SEPARATOR)
    if len(names) > MOST_FILES:
        raise InputError(f"data must name at most {MOST_FILES} files; got {len(names)}", "data")
    texts = [_tidy(read_text(name, "data", prose=True)) for name in names]
    if params.restore_capitals:
        texts = restore_capitals(texts)
    names = [Path(name).name for name in names]
    listed = params.layout == "auto" and all(is_a_list(text, params.length) for text in texts)
    if params.layout == "lines" or listed:
        return _lines(names, texts, params.length, draws)
    return _prose(names, texts, params, draws)


def _tidy(text: str) -> str:
    """With accents and spaces as they are typed, and no blank lines or boundary bytes."""
    typed = unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")
    lines = typed.replace(chr(BOUNDARY), "").splitlines()
    return "\n".join(filter(None, map(str.strip, lines)))


def is_a_list(text: str, length: int) -> bool:
    """Whether the lines are short and end alike. Wrapped prose ends a sentence now and then."""
    lines = text.split("\n", LINES_JUDGED)[:LINES_JUDGED]
    long = sum(len(line.encode()) > length for line in lines) / len(lines)
    ended = sum(line.rstrip(CLOSERS).endswith(SENTENCE_ENDS) for line in lines) / len(lines)
    return len(set(lines)) >= FEWEST_LINES and long <= 0.05 and not 0.05 < ended < 0.9


def _line_facts(lines: Sequence[bytes]) -> dict[str, str]:
    shortest, longest = min(map(len, lines)), max(map(len, lines))
    return {
        "Read as": "one example a line",
        "Examples": f"{len(lines):,} ({len(set(lines)):,} distinct)",
        "Length": f"{shortest} to {longest} bytes" if shortest < longest else f"{longest} bytes",
    }


def _grammar(length: int, draws: Draws) -> Source:
    sentences = grammar.sentences()
    if length < (longest := max(map(len, sentences))):
        raise InputError(f"length must be at least {longest} for the grammar", "length")
    facts = {"Data": "the built-in grammar", **_line_facts(list(sentences))}
    about = f"the {len(sentences):,} sentences of the built-in grammar, by their probabilities."
    return Source(Lines.weighted(sentences, draws), facts | {"Tested on": "fresh draws"}, about)


def _lines(names: list[str], texts: list[str], length: int, draws: Draws) -> Source:
    every = [line for text in texts for line in text.encode().split(b"\n")]
    lines, files = [line for line in every if 0 < len(line) <= length], ", ".join(names)
    if (distinct := len(set(lines))) < FEWEST_LINES:
        raise InputError(
            f"{files} has {distinct} distinct lines of at most {length} bytes; "
            f"one example a line needs {FEWEST_LINES}",
            "data",
        )
    facts = {"Data": files, **_line_facts(lines), "Held out": "a tenth of the distinct lines"}
    if len(lines) < len(every):
        facts["Left out"] = f"{len(every) - len(lines):,} over {length} bytes"
    return Source(Lines.split(lines, draws), facts, f"{len(lines):,} lines of {files}.")


def _prose(names: list[str], texts: list[str], params: TrainParams, draws: Draws) -> Source:
    encoded, length = [text.encode() for text in texts], params.length
    sizes, files = list(map(len, encoded)), ", ".join(names)
    for name, size in zip(names, sizes, strict=True):
        if size < FEWEST_WINDOWS * length:
            raise InputError(
                f"{name} is too short: it has {size} bytes of text, "
                f"and windows of {length} need {FEWEST_WINDOWS * length}",
                "data",
            )
    shares = params.mix or sizes
    if len(shares) != len(sizes) or min(shares) <= 0:
        raise InputError(f"mix must hold one positive number a file, {len(sizes)} in all", "mix")
    facts = {
        "Data": files,
        "Read as": f"prose, in windows of {length} bytes",
        "Size": f"{sum(sizes):,} bytes",
        "Characters": f"{sum(map(len, texts)):,}",
        "Held out": "the end" if len(names) == 1 else "the end of each file",
    }
    corpus = Prose(encoded, shares, length, draws)
    return Source(corpus, facts, f"{sum(sizes):,} bytes of prose from {files}.")
