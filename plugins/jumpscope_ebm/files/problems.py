"""A file as a cut, a QUBO or an Ising model, with an account of how it was taken."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from jumpscope import InputError
from jumpscope.kit.reading import naming
from jumpscope.kit.sheets import read_content
from jumpscope_ebm.energies.problem import Kind, Objective, Problem
from jumpscope_ebm.files.fields import HEAD, MAX_WEIGHT, NUMBER, Floats, Integers
from jumpscope_ebm.files.listings import MAX_TERMS, VARTYPE, Form, Listing, mirrored, read_listing
from jumpscope_ebm.files.signatures import foreign_format, resembles_problem
from jumpscope_ebm.settings import MAX_BITS, Layout, Reading

OFFSET = re.compile(r'[#%]\W*Objective ?Offset[ \t:=,;"]+([^\s;"]*[^\s;",])', re.I)
DIMOD_TERM = re.compile(r"^\d+ \d+ -?\d+\.\d{6}$", re.M)
QUBO_WORDS = re.compile(r"qubo|bqp|ising|non-zeros|\.(sparse|qs|coo)\b", re.I)
NAMES = {"maxcut": "a cut", "qubo": "a QUBO", "ising": "an Ising model"}
BITS = {
    "maxcut": "the sides of nodes {}",
    "qubo": "the values of variables {}",
    "ising": "spins {}; 0 is +1, and 1 is −1",
}


def read_problem(
    path: str,
    maximise: bool = False,
    problem: Reading = "auto",
    layout: Layout = "auto",
    instance: int = 0,
    sheet: str | None = None,
) -> Problem:
    """A cut is always maximised, as are OR-Library's QUBOs. On the CPU."""
    text, origin = read_content(path, "path", sheet, lambda head: resembles_problem(head[:HEAD]))
    name, head = Path(path).name, text[:HEAD]
    if foreign := foreign_format(head):
        advice = "save it as lines of 'i j weight', or as a matrix"
        raise InputError(f"{name} is {foreign}, which is not read; {advice}", "path")
    with naming(name):
        listing = read_listing(text, layout, instance)
        kind = _kind(listing, problem, head, name)
        offset = 0.0 if kind == "maxcut" else _offset(head)
        return _problem(listing, kind, maximise, offset, origin)


def _offset(head: str) -> float:
    text = found[1] if (found := OFFSET.search(head)) else "0"
    if not NUMBER.fullmatch(text) or abs(offset := float(text.replace(",", "."))) > MAX_WEIGHT**2:
        raise InputError(f"its ObjectiveOffset must be a number; got {text[:20]!r}", "path")
    return offset


def _kind(listing: Listing, problem: Reading, head: str, name: str) -> Kind:
    """What the user says, then what the file says, then what its diagonal shows."""
    form, weights, vartype = listing.form, listing.weights, VARTYPE.search(head)
    if vartype and problem != "maxcut":
        return "ising" if vartype[1].upper() == "SPIN" else "qubo"
    if problem != "auto":
        return problem
    if form in (Form.QBSOLV, Form.OR_LIBRARY) or OFFSET.search(head):
        return "qubo"
    if form == Form.DIMACS or weights is None:
        return "maxcut"
    diagonal = weights[listing.pairs[:, 0] == listing.pairs[:, 1]].any()
    signed = (weights < 0).any()
    words = f"{Path(name).suffix} {head}"
    advice = "set problem to maxcut or qubo"
    if form == Form.LIST and (name.lower().endswith(".coo") or DIMOD_TERM.match(head)):
        doubt = "it looks like dimod's COO, but has no vartype"
        advice += ", or for spins begin it with '# vartype=SPIN'"
    elif diagonal:
        if signed or form == Form.COUNTED:
            return "qubo"
        doubt = "its diagonal suggests a QUBO, but with no weight below 0 it may be a graph"
    elif (hint := QUBO_WORDS.search(words)) and "cut" not in words.lower():
        doubt = f"it has no diagonal, like a graph, but {hint[0]!r} suggests otherwise"
    elif form == Form.MATRIX and signed:
        doubt = "a signed matrix with no diagonal may be a graph or a QUBO"
    else:
        return "maxcut"
    raise InputError(f"{doubt}; {advice}", "problem", ["maxcut", "qubo"])


def _problem(listing: Listing, kind: Kind, maximise: bool, offset: float, origin: str) -> Problem:
    pairs, left_out = listing.pairs, listing.left_out
    weights = np.ones(len(pairs)) if listing.weights is None else listing.weights
    apart = pairs[:, 0] != pairs[:, 1]
    diagonal = len(pairs) - int(apart.sum())
    if kind == "maxcut":
        pairs, weights, rule = _edges(pairs[apart], weights[apart], listing.weights is not None)
        left_out += (f"{diagonal:,} on the diagonal, which no cut crosses",) * bool(diagonal)
        sizes = f"{len(listing.variables):,} nodes, {len(pairs):,} edges"
    else:
        twice = listing.triangle and kind == "qubo"
        weights = np.where(apart & twice, 2 * weights, weights)
        rule = "each counts twice, as in x'Qx" if twice else "each counts once"
        sizes = f"{len(listing.variables):,} variables, {diagonal:,} linear and "
        sizes += f"{len(pairs) - diagonal:,} quadratic terms"
    if len(pairs) > MAX_TERMS + MAX_BITS:
        raise InputError(f"it has more than the limit of {MAX_TERMS:,} terms", "path")
    maximised = maximise or kind == "maxcut" or listing.form == Form.OR_LIBRARY
    understood = {
        "Read as": f"{listing.form}, in {origin}" if origin else str(listing.form),
        "Taken as": f"{NAMES[kind]}, {'maximised' if maximised else 'minimised'}",
        "Size": sizes,
        "Off the diagonal": rule,
        "Offset": repr(offset).removesuffix(".0") if offset else "",
        "Bits": BITS[kind].format(variables_as_text(listing.variables, 3)),
        "Left out": "; ".join(left_out),
    }
    objective = Objective(kind, listing.variables, pairs, weights, offset)
    return Problem(objective, -1 if maximised else 1, {k: v for k, v in understood.items() if v})


def _edges(pairs: Integers, weights: Floats, weighted: bool) -> tuple[Integers, Floats, str]:
    """Without those that only say an edge again."""
    if mirrored(pairs, weights):
        once = pairs[:, 0] < pairs[:, 1]
        return pairs[once], weights[once], "an edge, listed both ways, counts once"
    keys = np.sort(np.minimum(*pairs.T) * MAX_BITS + np.maximum(*pairs.T))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    if not (repeats := len(pairs) - len(keys)):
        return pairs, weights, "each is one edge" + ", of weight 1" * (not weighted)
    if weighted:
        return pairs, weights, f"each is one edge; {repeats:,} repeated add up"
    pairs = np.column_stack(np.divmod(keys, MAX_BITS))
    return pairs, weights[: len(pairs)], f"each is one edge; {repeats:,} repeated count once"


def variables_as_text(variables: Sequence[int | str], most: int = MAX_BITS) -> str:
    """In the order of the bits."""
    if isinstance(variables, range):
        return f"{variables[0]} to {variables[-1]}"
    return ", ".join(map(str, variables[:most])) + ", …" * (len(variables) > most)
