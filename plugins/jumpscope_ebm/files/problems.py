"""Optimisation problems as energies: a max-cut edge list, or a QUBO in qbsolv's format.

max-cut    "nodes edges", then "i j weight" from 1     cut = Σ w (1 - s_i s_j) / 2
QUBO       "p qubo 0 size linear quadratic", then "i j weight" from 0     value = Σ w b_i b_j
"""

import io
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from jumpscope import InputError
from jumpscope.kit.reading import read_text
from jumpscope_ebm.energies.base import CPU
from jumpscope_ebm.energies.spins import SpinGlass

MAX_VARIABLES = 2**18
MAX_TERMS = 2_000_000
MAX_WEIGHT = 1e12
COMMENT = re.compile(r"^\s*c(\s.*|$)|[#%].*", re.IGNORECASE)
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


class Problem(SpinGlass):
    """Its `objective`, a cut or a QUBO's value, is `sign` times the energy."""

    problem = True
    objective: str
    sign: int


@dataclass(frozen=True)
class _Line:
    name: str
    number: int
    fields: list[str]

    def fault(self, cause: str) -> InputError:
        return InputError(f"{self.name}, line {self.number}: {cause}", "path")

    def whole(self, place: int, what: str, low: int, high: int) -> int:
        text = self.fields[place]
        if not (text.isdecimal() and len(text) < 20 and low <= (value := int(text)) <= high):
            raise self.fault(f"{what} must be from {low} to {high:,}; got {text[:20]!r}")
        return value

    def weight(self) -> float:
        text = self.fields[2]
        if GROUPED.fullmatch(text):
            raise self.fault(f"the comma in {text} is ambiguous; use a decimal point, or no mark")
        try:
            value = float(text.replace(",", ".").replace("−", "-"))
        except ValueError:
            raise self.fault(f"the weight must be a number; got {text[:20]!r}") from None
        if not abs(value) <= MAX_WEIGHT:
            raise self.fault(f"the weight must be within ±{MAX_WEIGHT:g}; got {text[:20]}")
        return value


def _lines(text: str, name: str) -> Iterator[_Line]:
    for number, line in enumerate(io.StringIO(text), 1):
        line = COMMENT.sub("", line).replace(";", " ").replace('"', " ")
        fields = line.split()
        # Commas part the fields, unless the only one is inside a weight.
        if "," in line and (len(fields) != 3 or "," in fields[0]):
            fields = line.replace(",", " ").split()
        if fields:
            yield _Line(name, number, fields)


def _header(lines: Iterator[_Line], name: str) -> _Line:
    """The first line that is not a title."""
    for line in lines:
        first = [field.lower() for field in line.fields[:2]]
        if first == ["p", "qubo"] or all(field.lstrip("+-").isdecimal() for field in first):
            return line
    raise InputError(
        f"{name} has no header: a max-cut file begins 'nodes edges', and a QUBO 'p qubo'", "path"
    )


def _terms(
    lines: Iterator[_Line], header: _Line, size: int, count: int, first: int
) -> tuple[Tensor, Tensor]:
    """Pairs [count, 2] numbered from 0, and their weights [count] in float64."""
    ends, weights = array("q"), array("d")
    for line in lines:
        if len(line.fields) != 3:
            raise line.fault(f"expected 'i j weight'; got {' '.join(line.fields)[:40]!r}")
        if len(weights) == count:
            raise line.fault(f"one term more than the {count:,} that line {header.number} promises")
        ends.extend(line.whole(end, "an index", first, first + size - 1) for end in (0, 1))
        weights.append(line.weight())
    if len(weights) < count:
        raise header.fault(f"it promises {count:,} terms, but only {len(weights):,} follow")
    pairs = np.array(ends, np.int64).reshape(-1, 2) - first
    return torch.from_numpy(pairs), torch.from_numpy(np.array(weights, np.float64))


def resembles_problem(start: str) -> bool:
    """Whether a file that starts so has a header, and then lines of 'i j weight'."""
    lines = _lines(start, "")
    try:
        header = _header(lines, "")
    except InputError:
        return False
    terms = [len(line.fields) == 3 and line.fields[0].isdecimal() for line in lines]
    numbers = sum(field.isdecimal() for field in header.fields)
    return header.fields[0].lower() == "p" or (numbers == 2 and 2 * sum(terms) > len(terms))


def read_problem(path: str, maximise: bool = False) -> Problem:
    """A cut is always maximised; a QUBO is minimised unless `maximise`. On the CPU."""
    lines = _lines(read_text(path, "path"), Path(path).name)
    header = _header(lines, Path(path).name)
    if header.fields[0].lower() == "p":
        if len(header.fields) != 6:
            raise header.fault("expected 'p qubo topology size linear quadratic'")
        size = header.whole(3, "the size", 1, MAX_VARIABLES)
        linear = header.whole(4, "the number of linear terms", 0, size)
        count = linear + header.whole(5, "the number of quadratic terms", 0, MAX_TERMS)
        return _qubo(size, *_terms(lines, header, size, count, 0), -1 if maximise else 1)
    # Some copies of the G-set have a stray letter after the two numbers.
    if len(header.fields) < 2 or any(field[-1].isdigit() for field in header.fields[2:]):
        raise header.fault("expected the header 'nodes edges', or 'p qubo' for a QUBO")
    size = header.whole(0, "the number of nodes", 1, MAX_VARIABLES)
    count = header.whole(1, "the number of edges", 0, MAX_TERMS)
    return _max_cut(size, *_terms(lines, header, size, count, 1))


def _max_cut(size: int, pairs: Tensor, weights: Tensor) -> Problem:
    apart = pairs[:, 0] != pairs[:, 1]  # A loop is never cut.
    couplings = weights[apart] / 2
    fields = torch.zeros(size, device=CPU)
    problem = Problem(pairs[apart], couplings.float(), fields, -float(couplings.sum()))
    problem.objective, problem.sign = "cut", -1
    return problem


def _qubo(size: int, pairs: Tensor, weights: Tensor, sign: int) -> Problem:
    """b_i b_j = (1 - s_i - s_j + s_i s_j) / 4, which also holds for i = j, where s_i s_j = 1."""
    quarters, apart = sign * weights / 4, pairs[:, 0] != pairs[:, 1]
    fields = quarters.new_zeros(size).index_add(0, pairs.flatten(), -quarters.repeat_interleave(2))
    offset = float(quarters.sum() + quarters[~apart].sum())
    problem = Problem(pairs[apart], quarters[apart].float(), fields.float(), offset)
    problem.objective, problem.sign = "value", sign
    return problem
