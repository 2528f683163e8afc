"""Tells the titles and column names at the top of a problem file from its terms."""

import re

import numpy as np

from jumpscope import InputError
from jumpscope_ebm.files.fields import Lines
from jumpscope_ebm.files.listings import is_number

MAX_TITLES = 100
SOURCE = re.compile(r"source|src|from|u|i|row|(node|vertex|id)[ _]?[1a]", re.I)
TARGET = re.compile(r"target|dst|dest|to|v|j|col|column|(node|vertex|id)[ _]?[2b]", re.I)


def is_problem_line(row: list[str]) -> bool:
    return row[0] in ("p", "P") and len(row) > 3 and row[1].isalpha()


def titles_left_out(titles: Lines) -> list[str]:
    return [f"the heading above line {titles.numbers[-1] + 1}"] if len(titles) else []


def has_names(lines: Lines) -> bool:
    """Whether the nodes are words, as the later lines show."""
    places = range(len(lines) // 2, len(lines), len(lines) // 200 + 1)
    return 2 * sum(not all(map(is_number, lines.row(k)[:2])) for k in places) > len(places)


def after_titles(lines: Lines) -> tuple[Lines, Lines]:
    """Any titles and column names, and the rest."""
    named, usual = has_names(lines), np.sort(lines.widths)[len(lines) // 2]
    headed = False
    for place in range(min(len(lines), MAX_TITLES, len(lines) // 2 + 10)):
        row = lines.row(place)
        numbers = [*map(is_number, row)]
        if named:
            is_term = headed or (len(row) == usual and (usual == 2 or any(numbers)))
            # Nodes may be called u and v too, but then they come again.
            if named_ends(row) and {*row}.isdisjoint(
                lines.fields[lines.starts[place] + len(row) :]
            ):
                is_term, headed = headed, True
        else:
            is_term = all(numbers[:2]) or (len(row) == 3 and sum(numbers) == 2)
        if is_term or is_problem_line(row):
            return lines[:place], lines[place:]
    raise InputError("it holds no list of pairs 'i j weight', and no square matrix", "path")


def named_ends(row: list[str]) -> list[int]:
    """The two columns that a row of names calls source and target, if it does."""
    places = ([k for k, name in enumerate(row) if end.fullmatch(name)] for end in (SOURCE, TARGET))
    ends = [k for own in places for k in own if not (k > own[0] and row[k] == "J")]  # i, j, J
    return ends if len(ends) == 2 and not any(map(is_number, row)) else []
