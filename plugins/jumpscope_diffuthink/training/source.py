"""Reads the user's files, decides whether they are prose or a list, and says what it found."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import torch

from jumpscope.api import InputError
from jumpscope.kit.draws import Draws
from jumpscope.kit.reading import read_bytes
from jumpscope_diffuthink import grammar
from jumpscope_diffuthink.training.capitals import restore_capitals
from jumpscope_diffuthink.training.corpus import Corpus, Lines, Listing, Prose
from jumpscope_diffuthink.training.documents import Document, limit_lines, read_document
from jumpscope_diffuthink.training.params import GRAMMAR, SEPARATOR, TrainParams
from jumpscope_diffuthink.training.teacher import Teacher

FEWEST_LINES = 10
FEWEST_WINDOWS = 3
MOST_FILES = 16
MOST_MEGABYTES, MOST_TO_RECASE = 256, 32
LINES_JUDGED = 5000
SENTENCE_ENDS = tuple(".!?…。！？؟।")
CLOSERS = "\"'”’“»«)]」』"


@dataclass(frozen=True)
class Source:
    """`facts` are for the preview, and `about` is a sentence for the model card."""

    corpus: Corpus
    facts: dict[str, str]
    about: str
    teacher: Teacher | None = None


def data_size(params: TrainParams) -> int:
    """The bytes in the files, unzipped. Too many are refused before any is decoded."""
    paths = [] if params.data == GRAMMAR else params.data.split(SEPARATOR)
    if len(paths) > MOST_FILES:
        raise InputError(f"data must name at most {MOST_FILES} files; got {len(paths)}", "data")
    size, most = 0, MOST_TO_RECASE if params.restore_capitals else MOST_MEGABYTES
    for path in paths:
        size += len(read_bytes(path, "data"))
        if size > most * 2**20:
            limit = f"{most} MB for restore_capitals" if params.restore_capitals else f"{most} MB"
            raise InputError(f"the files together hold more than the limit of {limit}", "data")
    return size


def read_source(params: TrainParams, draws: Draws) -> Source:
    if params.data == GRAMMAR:
        return _grammar(params.length, draws)
    documents = [read_document(path, params) for path in params.data.split(SEPARATOR)]
    if params.restore_capitals:
        texts = restore_capitals([document.text.decode() for document in documents])
        documents = [replace(d, text=t.encode()) for d, t in zip(documents, texts, strict=True)]
    listed = params.layout == "auto" and all(is_a_list(d.text, params.length) for d in documents)
    if params.layout == "lines" or listed:
        return _lines(documents, params.length, draws)
    return _prose(documents, params, draws)


def is_a_list(text: bytes, length: int) -> bool:
    """Whether the lines are short and end alike. Wrapped prose ends a sentence now and then."""
    lines = [line.rstrip(b"\n") for line in islice(io.BytesIO(text), LINES_JUDGED)]
    long = [len(line) for line in lines if len(line) > length]
    if len(set(lines)) < FEWEST_LINES or len(long) > 0.05 * len(lines):
        return False
    ends = (line[-32:].decode(errors="ignore").rstrip(CLOSERS) for line in lines)
    ended = sum(end.endswith(SENTENCE_ENDS) for end in ends) / len(lines)
    return 2 * sum(long) < sum(map(len, lines)) and not 0.05 < ended < 0.9


def _line_facts(lines: Listing) -> dict[str, str]:
    shortest, longest = map(int, lines.lengths.aminmax())
    return {
        "Read as": "one example a line",
        "Examples": f"{len(lines.kinds):,} ({lines.distinct:,} distinct)",
        "Length": f"{shortest} to {longest} bytes" if shortest < longest else f"{longest} bytes",
    }


def _facts(documents: Sequence[Document], layout: dict[str, str], *lost: str) -> dict[str, str]:
    """What was taken from each file, then the facts of the `layout`, then what was left out."""

    def of(document: Document, fact: str) -> str:
        return f"{document.name}: {fact}" if len(documents) > 1 else fact

    facts = {
        "Data": _names(documents),
        "Text": "; ".join(of(d, d.part) for d in documents if d.part),
        **layout,
        "Left out": "; ".join([*(of(d, note) for d in documents for note in d.left_out), *lost]),
    }
    return {name: fact for name, fact in facts.items() if fact}


def _names(documents: Sequence[Document]) -> str:
    return ", ".join(document.name for document in documents)


def _grammar(length: int, draws: Draws) -> Source:
    sentences = grammar.sentences()
    if length < (longest := max(map(len, sentences))):
        raise InputError(f"length must be at least {longest} for the grammar", "length")
    lines = Listing.of(list(sentences), length, draws.device)
    weights = torch.tensor(list(sentences.values()), device=draws.device)
    corpus = Lines.weighted(lines, weights, draws)
    facts = {
        "Data": "the built-in grammar",
        **_line_facts(lines),
        "Taught by": "its exact posterior",
        "Tested on": "fresh draws",
    }
    about = f"the {len(sentences):,} sentences of the built-in grammar, by their exact posterior."
    return Source(corpus, facts, about, Teacher(corpus.rows(lines.kinds), weights))


def _lines(documents: Sequence[Document], length: int, draws: Draws) -> Source:
    texts, files = [document.text for document in documents], _names(documents)
    limit_lines(every := sum(text.count(b"\n") + 1 for text in texts if text))
    lines = Listing.of(texts, length, draws.device)
    kept = len(lines.kinds)
    if 2 * kept < every:
        raise InputError(
            f"{every - kept:,} of the {every:,} lines of {files} are over {length} bytes; "
            "raise length, or set layout to prose",
            "layout",
            ["prose"],
        )
    if lines.distinct < FEWEST_LINES:
        raise InputError(
            f"{files} has {lines.distinct} distinct lines of at most {length} bytes; "
            f"one example a line needs {FEWEST_LINES}",
            "data",
        )
    layout = _line_facts(lines) | {"Held out": "a tenth of the distinct lines"}
    lost = [f"{every - kept:,} over {length} bytes"] if kept < every else []
    facts = _facts(documents, layout, *lost)
    return Source(Lines.split(lines, draws), facts, f"{kept:,} lines of {files}.")


def _prose(documents: Sequence[Document], params: TrainParams, draws: Draws) -> Source:
    texts, length = [document.text for document in documents], params.length
    sizes = list(map(len, texts))
    for document, size in zip(documents, sizes, strict=True):
        if size < FEWEST_WINDOWS * length:
            raise InputError(
                f"{document.name} is too short: it has {size} bytes of text, "
                f"and windows of {length} need {FEWEST_WINDOWS * length}",
                "data",
            )
    shares = params.mix or sizes
    if len(shares) != len(sizes) or min(shares) <= 0:
        raise InputError(f"mix must hold one positive number a file, {len(sizes)} in all", "mix")
    continuations = bytes(range(0x80, 0xC0))
    layout = {
        "Read as": f"prose, in windows of {length} bytes",
        "Size": f"{sum(sizes):,} bytes",
        "Characters": f"{sum(len(text.translate(None, continuations)) for text in texts):,}",
        "Held out": "the end" if len(texts) == 1 else "the end of each file",
    }
    about = f"{sum(sizes):,} bytes of prose from {_names(documents)}."
    return Source(Prose(texts, shares, length, draws), _facts(documents, layout), about)
