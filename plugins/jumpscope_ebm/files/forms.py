"""Finds which form a problem file has, and reads it with that form's reader."""

import re
from dataclasses import replace

from jumpscope import InputError
from jumpscope_ebm.files import printed
from jumpscope_ebm.files.counted import (
    has_counts,
    metis,
    read_counted,
    read_dimacs,
    read_matrix_market,
    read_or_library,
    read_qbsolv,
)
from jumpscope_ebm.files.fields import HEAD, split_lines
from jumpscope_ebm.files.listings import Form, Listing
from jumpscope_ebm.files.matrices import labelled_matrix, square_matrix
from jumpscope_ebm.files.pair_lists import read_pair_list, read_pairs, weight_among
from jumpscope_ebm.files.titles import after_titles, is_problem_line, named_ends, titles_left_out
from jumpscope_ebm.settings import Layout

BANNER = re.compile(r"^\W*%MatrixMarket\W+matrix\W+(\w+)\W+(\w+)\W+([\w-]+)", re.I | re.M)
VARTYPE = re.compile(r"[#%]\W*vartype\W+(SPIN|BINARY)", re.I)


def read_listing(text: str, layout: Layout = "auto", instance: int = 0) -> Listing:
    if printed.is_dict_of_terms(text):
        return replace(
            read_pairs(split_lines(printed.dict_as_terms(text)), range(3)), form=Form.DICT
        )
    if not printed.EDGE_WITH_ATTRIBUTES.search(text, 0, HEAD):
        return _listing(text, layout, instance)
    attributes = printed.attributes_of(text)
    weight = "".join(weight_among(attributes))
    aside = (f"the attribute {name!r}" for name in attributes if name != weight)
    listing = _listing(printed.with_attribute(text, weight), "edges", instance)
    return replace(listing, weighted_by=weight).without(*aside)


def _listing(text: str, layout: Layout, instance: int) -> Listing:
    lines = split_lines(text)
    if not len(lines):
        raise InputError("it holds nothing but comments", "path")
    if banner := BANNER.search(text, 0, HEAD):
        return read_matrix_market(after_titles(lines)[1], *map(str.lower, banner.groups()))
    if layout != "edges" and (labelled := labelled_matrix(lines)):
        return labelled
    titles, lines = after_titles(lines)
    first, widths = lines.row(0), lines.widths[:3].tolist()
    headed = len(titles) and named_ends(titles.row(-1))
    if layout == "auto" and (headed or (VARTYPE.search(text, 0, HEAD) and widths[0] == 3)):
        layout = "edges"
    if is_problem_line(first):
        listing = read_qbsolv(lines) if first[1].lower() == "qubo" else read_dimacs(lines)
    elif layout == "auto" and (neighbours := metis(lines)):
        listing = neighbours
    elif widths == [1, 2, 3]:
        listing = read_or_library(lines, instance)
    elif matrix := square_matrix(lines, layout):
        listing = matrix
    elif has_counts(lines, layout):
        listing = read_counted(lines, Form.COUNTED)
    else:
        return read_pair_list(titles, lines, layout)
    return listing.without(*titles_left_out(titles))
