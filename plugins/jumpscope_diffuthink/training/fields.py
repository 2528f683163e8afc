"""Which field of a file's records holds the text."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import islice

from jumpscope.api import InputError
from jumpscope.kit.tables import find_name, folded, listed
from jumpscope_diffuthink.training.records import TEXT_NAMES, Records

VALUES_JUDGED = 20_000
CHARACTERS_JUDGED = 1000
MOST_OPTIONS = 8


def text_field(records: Records, wanted: str | None) -> str:
    """The one that is `wanted`, or else the only plausible one."""
    fields: dict[str, set[str]] = defaultdict(set, {name: set() for name in records.columns})
    pairs = (pair for _, record in islice(records.each(), VALUES_JUDGED) for pair in record or ())
    for name, value in islice(pairs, VALUES_JUDGED):
        fields[name].add(value[:CHARACTERS_JUDGED])
    if wanted:
        names = dict(enumerate(fields))
        return names[find_name(names, wanted, "column")]
    plausible = _plausible(fields)
    if not plausible:
        raise InputError(f"it is {records.form}, with no field of text", "data")
    if len(plausible) > 1:
        message = f"the text may be in {listed(plausible)}; set column to one of them"
        raise InputError(message, "column", plausible[:MOST_OPTIONS])
    return plausible[0]


def _plausible(fields: dict[str, set[str]]) -> list[str]:
    """Given each field's distinct values. Labels have few, and keys and addresses no spaces."""
    sizes = {name: sum(map(len, values)) for name, values in fields.items()}
    named = [n for n in fields if sizes[n] and folded(n.rpartition(".")[2]) in TEXT_NAMES]
    lettered = [n for n, values in fields.items() if _most(map(_is_lettered, values))]
    worded = [n for n in lettered if _most(" " in v or not v.isascii() for v in fields[n])]
    # A list of names or words may stand beside a few labels that have spaces.
    variety = max((len(fields[n]) for n in worded), default=0)
    varied = [n for n in lettered if len(fields[n]) > 5 * variety]
    candidates = [n for n in fields if n in named or n in worded or n in varied]
    if not candidates:
        return []
    largest = max(candidates, key=sizes.__getitem__)

    def rivals(name: str) -> bool:
        least = 0.5 if largest in named else 0.25 if _is_terse(fields[name]) else 0.02
        return name in named or sizes[name] >= least * sizes[largest]

    return list(filter(rivals, candidates))


def _most(truths: Iterable[bool]) -> bool:
    return sum(1 if truth else -1 for truth in truths) > 0


def _is_lettered(value: str) -> bool:
    return 2 * sum(c.isalpha() or c > "\u02ff" for c in value) > len(value)


def _is_terse(values: Collection[str]) -> bool:
    return sum(len(value.split()) for value in values) <= 3 * len(values)
