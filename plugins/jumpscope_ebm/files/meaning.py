"""What a problem file means by its terms: the kind of problem, its sense and its constant."""

import re
from pathlib import Path

import numpy as np

from jumpscope import InputError
from jumpscope_ebm.energies.problem import Kind
from jumpscope_ebm.files.fields import MAX_WEIGHT, NUMBER
from jumpscope_ebm.files.forms import VARTYPE
from jumpscope_ebm.files.listings import Form, Listing

CUT_WORDS = re.compile(r"\b(max\w*)?cut\b|\bg-?set\b", re.I)
QUBO_WORDS = re.compile(r"qubo|bqp|non-zeros|x\W*t?\W*Q ?x|\.(sparse|qs)\b", re.I)
ISING_WORDS = re.compile(
    r"\b(ising|spins?|couplings?|J_?ij)\b|(?<=\bj[ \t,;])(?-i:J)\b|(?<=\bj\",\")(?-i:J)\b", re.I
)
_OFFSET = re.compile(
    r"(?:[#%,;]|^\W*?c\b|vartype=\w+)[^\w\n]*(?:objective|constant|energy|qubo|ising)?"
    r'[ \t_,;"]*(?:offset|constant(?: term)?)'
    r'(?:[ \t,;"]*[:=][ \t,;"]*|[ \t,;"]+(?=[-+.\d]))([^\s;"]*[^\s;",])',
    re.I | re.M,
)
_DIMOD_TERM = re.compile(r"^\d+ \d+ -?\d+\.\d{6}$", re.M)
_MAXIMISED = re.compile(
    r"\bmaximi[sz]\w+(?=[ \t\"]*([,;.:)]|$|x\b|x\^?t|problem|the (value|objective|qubo)))"
    r"|\bmax:? *x\W*t?\W*Q|sense\W+max",
    re.I | re.M,
)
_PERHAPS_MAXIMISED = re.compile(r"\bmaximi[sz]\w+|\bMQLib\b|\b[HE](\(\w\))? *= *[-−]", re.I)
_MINIMISED = re.compile(r"\bminimi[sz]", re.I)
FEWEST_LINEAR_TERMS = 3


def offset_of(head: str) -> float:
    """The constant that a comment gives."""
    text = found[1] if (found := _OFFSET.search(head)) else "0"
    if not NUMBER.fullmatch(text) or abs(offset := float(text.replace(",", "."))) > MAX_WEIGHT**2:
        raise InputError(f"its offset must be a number; got {text[:20]!r}", "path")
    return offset


def kind_of(listing: Listing, head: str, name: str) -> Kind:
    """By its format, or by its words and its diagonal where they agree. Otherwise it asks."""
    form, weights, constant = listing.form, listing.weights, _OFFSET.search(head)
    if vartype := VARTYPE.search(head):
        return "ising" if vartype[1].upper() == "SPIN" else "qubo"
    if form in (Form.QBSOLV, Form.OR_LIBRARY) or (constant and "objective" in constant[0].lower()):
        return "qubo"
    if form in (Form.DIMACS, Form.METIS) or weights is None:
        return "maxcut"
    words = f"{Path(name).suffix} {head}"
    cut, qubo, ising = (each.search(words) for each in (CUT_WORDS, QUBO_WORDS, ISING_WORDS))
    loops = int(np.count_nonzero(weights[listing.pairs[:, 0] == listing.pairs[:, 1]]))
    signed, varied = (weights < 0).any(), np.unique(abs(weights)).size > 1
    # A graph may have a stray self-loop; a QUBO has linear terms all along its diagonal.
    linear = signed and (
        loops >= len(listing.variables) or (varied and loops >= FEWEST_LINEAR_TERMS)
    )
    if form == Form.LIST and (name.lower().endswith(".coo") or _DIMOD_TERM.match(head)):
        doubt = "it looks like dimod's COO, but has no vartype"
    elif cut and not linear and not (loops and (qubo or ising)):
        return "maxcut"
    elif ising:
        doubt = f"{ising[0]!r} suggests an Ising model, with the energy Σ J s s + Σ h s"
    elif loops:
        if qubo or form == Form.DICT or (linear and not cut):
            return "qubo"
        doubt = "what is on its diagonal may be a graph's self-loops, or linear terms"
    elif hint := qubo or constant:
        doubt = f"it has no diagonal, like a graph, but {hint[0]!r} suggests otherwise"
    elif form == Form.DICT or (form == Form.MATRIX and signed):
        doubt = "its weights have no diagonal, and may be a graph's or a model's"
    else:
        return "maxcut"
    options = ["ising", "qubo", "maxcut"] if ising else ["maxcut", "qubo", "ising"]
    advice = f"set problem to {options[0]}, {options[1]} or {options[2]}"
    raise InputError(f"{doubt}; {advice}", "problem", options)


def says_to_maximise(listing: Listing, head: str) -> bool:
    """Words that may only tell of the problem behind a QUBO are asked about."""
    if listing.form == Form.OR_LIBRARY:
        return True
    plain, minimised = _MAXIMISED.search(head), _MINIMISED.search(head)
    if plain and not minimised:
        return True
    if hint := plain or _PERHAPS_MAXIMISED.search(head):
        doubt = f"{hint[0]!r} suggests that the sum of its terms is to be maximised"
        raise InputError(f"{doubt}; set maximise to true or false", "maximise", ["true", "false"])
    return False
