"""Lists of pairs with no counts above them."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from jumpscope import InputError
from jumpscope.kit.tables import listed
from jumpscope_ebm.files.fields import Lines
from jumpscope_ebm.files.listings import Form, Listing, ask_layout, is_number
from jumpscope_ebm.files.titles import has_names, named_ends, titles_left_out
from jumpscope_ebm.settings import MAX_BITS, Layout

_WEIGHT = re.compile(r"(edge[ _])?weights?|w|value|bias|coefficient|coupling", re.I)
_ASIDE = re.compile(r"|index|id|key|label|type|time|timestamp|date|year|unnamed: 0", re.I)


def weight_among(values: dict[str, str]) -> list[str]:
    """Of names, each with a value: the one that says so, or the only number, or none."""
    found = [name for name in values if _WEIGHT.fullmatch(name)]
    found = found or [n for n in values if is_number(values[n]) and not _ASIDE.fullmatch(n)]
    if len(found) > 1:
        raise InputError(f"any of {listed(found)} may be the weight; name one 'weight'", "path")
    return found


def read_pair_list(titles: Lines, lines: Lines, layout: Layout) -> Listing:
    """Pairs with no counts above them, perhaps under the names of their columns."""
    width = int(np.sort(lines.widths)[len(lines) // 2])
    names = titles.row(-1) if len(titles) else []
    if len(names) == width or (named_ends(names) and len(names) >= width):
        columns, aside = _columns(names, lines)
        fitting = (max(columns) < lines.widths) & (lines.widths <= len(names))
        lines.require(fitting, f"expected {len(names)} columns")
        listing = replace(
            read_pairs(lines, columns), weighted_by="".join(names[k] for k in columns[2:])
        )
        return listing.without(*titles_left_out(titles[:-1]), *aside)
    wanted = "expected 'i j weight'" if width > 2 else "expected 'i j'"
    lines.require(lines.widths == min(max(width, 2), 3), f"{wanted}, or a square matrix")
    if layout == "auto" and len(lines) > 1:
        first = lines.row(0)
        if width == 2 and has_names(lines) and {*first}.isdisjoint(lines[1:].texts((0, 1)).flat):
            raise ask_layout(lines, "may name the columns or be the first edge", "header", "edges")
        sized = first[0] == first[1] and first[2:] == [str(len(lines) - 1)]
        if sized and lines[1:].floats((0, 1)).max() <= lines[:1].floats([0]).item():
            raise ask_layout(lines, "may be a matrix's size or its first entry", "header", "edges")
    if layout == "header":
        titles, lines = lines[:1], lines[1:]
    return read_pairs(lines, range(width)).without(*titles_left_out(titles))


def _columns(names: list[str], lines: Lines) -> tuple[list[int], list[str]]:
    """The columns of the two ends and of any weight, and those that are left out."""
    useful = [k for k, name in enumerate(names) if not _ASIDE.fullmatch(name)]
    ends = named_ends(names) or (useful[:2] if len(useful) > 1 else [0, 1])
    if len(useful) > 3 and not named_ends(names):
        raise InputError("name its columns source, target and weight", "path")
    first = [*lines.row(0), *[""] * len(names)]
    others = {names[k]: k for k in useful if k not in ends}
    columns = ends + [
        others[name] for name in weight_among({n: first[k] for n, k in others.items()})
    ]
    return columns, [f"the column {name!r}" for k, name in enumerate(names) if k not in columns]


def read_pairs(lines: Lines, columns: Sequence[int]) -> Listing:
    """Numbered nodes keep their places unless most would be unused. Names go as they appear."""
    if not len(lines):
        raise InputError("it holds no pairs", "path")
    weights = lines.weights(columns[2:])[:, 0] if len(columns) > 2 else None
    sample = lines[:: len(lines) // 200 + 1].floats(columns[:2])
    variables: Sequence[int | str]
    if 2 * np.isnan(sample).any(1).sum() > len(sample):
        ends = lines.texts(columns[:2])
        lines.require(ends != "", "expected two nodes")
        places = {name: place for place, name in enumerate(dict.fromkeys(ends.flat))}
        variables, pairs = list(places), np.fromiter(map(places.get, ends.flat), np.int64)
    else:
        numbers = lines.whole(lines.floats(columns[:2]), "an index", 0, 10**15)
        used, pairs = np.unique(numbers, return_inverse=True)
        variables = range(min(used[0], 1), used[-1] + 1)
        if len(variables) <= min(2 * len(used) + 64, MAX_BITS):
            pairs = numbers - variables[0]
        else:
            variables = used.tolist()
    if len(variables) > MAX_BITS:
        raise InputError(f"it has {len(variables):,} nodes; the limit is {MAX_BITS:,}", "path")
    return Listing(Form.LIST, variables, pairs.reshape(-1, 2), weights)
