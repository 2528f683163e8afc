"""A file as a cut, a QUBO or an Ising model, with an account of how it was taken."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from jumpscope import InputError
from jumpscope.kit.reading import naming
from jumpscope.kit.sheets import read_content
from jumpscope.kit.tables import short
from jumpscope_ebm.energies.problem import Kind, Objective, Problem
from jumpscope_ebm.files.fields import HEAD, Floats, Integers
from jumpscope_ebm.files.forms import read_listing
from jumpscope_ebm.files.listings import MAX_TERMS, Listing, mirrored
from jumpscope_ebm.files.meaning import kind_of, offset_of, says_to_maximise
from jumpscope_ebm.files.signatures import foreign_format, resembles_problem
from jumpscope_ebm.settings import MAX_BITS, Layout, Reading

NAMES = {"maxcut": "a cut", "qubo": "a QUBO", "ising": "an Ising model"}
BITS = {
    "maxcut": "the sides of nodes {}",
    "qubo": "the values of variables {}",
    "ising": "spins {}; 0 is +1, and 1 is −1",
}


def read_problem(
    path: str,
    maximise: bool | None = None,
    problem: Reading = "auto",
    layout: Layout = "auto",
    instance: int = 0,
    sheet: str | None = None,
) -> Problem:
    """A cut is always maximised; anything else as the user says, or else the file. On the CPU."""
    text, origin = read_content(path, "path", sheet, lambda head: resembles_problem(head[:HEAD]))
    name, head = Path(path).name, text[:HEAD]
    if foreign := "an adjacency list" if ".adjlist" in name else foreign_format(head):
        advice = "save it as lines of 'i j weight', or as a matrix"
        raise InputError(f"{name} is {foreign}, which is not read; {advice}", "path")
    with naming(name):
        listing = read_listing(text, layout, instance)
        kind = kind_of(listing, head, name) if problem == "auto" else problem
        if kind == "maxcut" or maximise is None:
            maximise = kind == "maxcut" or says_to_maximise(listing, head)
        form = f"{listing.form}, in {origin}" if origin else str(listing.form)
        source = {"File": short(name), "Read as": form}
        return _problem(listing, kind, maximise, offset_of(head), source)


def _problem(
    listing: Listing, kind: Kind, maximised: bool, offset: float, source: dict[str, str]
) -> Problem:
    pairs, left_out = listing.pairs, listing.left_out
    weights = np.ones(len(pairs)) if listing.weights is None else listing.weights
    apart = pairs[:, 0] != pairs[:, 1]
    diagonal = len(pairs) - int(apart.sum())
    if kind == "maxcut":
        pairs, weights, rule = _edges(pairs[apart], weights[apart], listing.weights is not None)
        left_out += (f"{diagonal:,} on the diagonal, which no cut crosses",) * bool(diagonal)
        left_out += (f"the offset {offset:g}",) * bool(offset)
        offset = 0.0
        sizes = f"{len(listing.variables):,} nodes, {len(pairs):,} edges"
    else:
        twice = listing.triangle and kind == "qubo"
        weights = np.where(apart & twice, 2 * weights, weights)
        rule = "each counts twice, as in x'Qx" if twice else "each counts once"
        sizes = f"{len(listing.variables):,} variables, {diagonal:,} linear and "
        sizes += f"{len(pairs) - diagonal:,} quadratic terms"
    if len(pairs) > MAX_TERMS + MAX_BITS:
        raise InputError(f"it has more than the limit of {MAX_TERMS:,} terms", "path")
    understood = source | {
        "Taken as": f"{NAMES[kind]}, {'maximised' if maximised else 'minimised'}",
        "Size": sizes,
        "Weights": listing.weighted_by and f"“{short(listing.weighted_by)}”",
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
