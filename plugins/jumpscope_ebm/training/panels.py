"""The panels of `ebm.train`."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from torch import Tensor

from jumpscope.api import (
    Axis,
    Formula,
    Images,
    Lines,
    Notice,
    Panel,
    Plot,
    Rule,
    Scatter,
    Shown,
    Table,
    Term,
)
from jumpscope.kit.arrays import to_host
from jumpscope.kit.training import Progress
from jumpscope_ebm.display.numerals import signed
from jumpscope_ebm.display.pictures import as_pictures, first_few
from jumpscope_ebm.energies.neural import Rbm
from jumpscope_ebm.training.data import Data

SHOWN = 32
DATA, SAMPLES, LIKELIHOOD = "Data", "Samples", "Log-likelihood"
SLUMP = 0.25
"""Losing this share of the gain over independent bits, and over a nat, is more than noise."""


def _kept(state: Progress[Any]) -> tuple[int, float]:
    """The step whose weights would be saved, and their held-out log-likelihood."""
    step = min(reversed(state.held_out), key=lambda n: np.nan_to_num(state.held_out[n], nan=np.inf))
    return step, -state.held_out[step]


def _slump(data: Data, state: Progress[Any]) -> Iterator[Notice]:
    (step, best), latest = _kept(state), -next(reversed(state.held_out.values()))
    if best - latest > max(SLUMP * (best - data.independent_log_likelihood), 1):
        yield Notice(
            f"The fit has worsened since step {step:,}, whose weights are the ones kept. "
            "Try a lower learning rate, more sweeps or fewer steps."
        )


def _likelihood(data: Data, state: Progress[Any], steps: int) -> Plot:
    checks, held_out = list(state.held_out), -np.array(list(state.held_out.values()))
    gaps = [np.mean(state.losses[start:stop]) for start, stop in pairwise(checks)]
    step, best = _kept(state)
    layers = [
        Rule(y=data.independent_log_likelihood, label="independent bits", colour="amber"),
        Lines(checks[1:], held_out[1:] - gaps, label="training", colour="data"),
        Lines(checks, held_out, label="held out"),
        Scatter([step], [best], label="kept", colour="green"),
    ]
    return Plot(layers, Axis("step", (0, steps)), Axis("nats a row"))


def _filters(weights: Tensor, shape: tuple[int, int]) -> Images:
    """The scale ignores the few largest weights, which would wash out the rest."""
    reach = 2.0 ** float(weights.abs().quantile(0.99).clamp(min=0.25).log2().round())
    pixels = as_pictures(weights, shape)
    return Images(pixels, scale="signed", limits=(-reach, reach), label="weight")


def _equation(state: Progress[Any]) -> Formula:
    step, best = _kept(state)
    terms = [
        Term(r"\nabla \log p", "", "The way to raise the likelihood.", LIKELIHOOD),
        Term("="),
        Term(
            r"\langle \nabla E \rangle_{\mathrm{model}}", "", "Raise the samples' energy.", SAMPLES
        ),
        Term("-"),
        Term(r"\langle \nabla E \rangle_{\mathrm{data}}", "", "Lower the data's energy.", DATA),
    ]
    return Formula(terms, f"Best held-out log p: {signed(best, 4)}, at step {step:,}")


def show(data: Data, state: Progress[Any], rbm: Rbm, chains: Tensor, steps: int) -> Iterator[Shown]:
    shape, begun = rbm.shape, bool(state.losses)
    rows, chains, weights = to_host(data.training[:SHOWN], chains[:SHOWN], rbm.weight[:SHOWN])
    yield _equation(state)
    yield from _slump(data, state)
    heading, *facts = data.facts.items()
    yield Panel("Preview", Table(heading, facts), "What was understood of the data.", extra=begun)
    yield Panel(
        DATA, Images(first_few(rows, shape), label="bit"), "Some of the rows to learn from."
    )
    yield Panel(
        SAMPLES,
        Images(first_few(chains, shape), label="bit"),
        "The model's own chains; they should come to look like the data.",
    )
    yield Panel(
        "Filters",
        _filters(weights, shape),
        "Each hidden bit's weights: the pattern that turns it on.",
    )
    yield Panel(
        LIKELIHOOD,
        _likelihood(data, state, steps),
        "The weights that do best on held-out rows are the ones saved.",
        extra=not begun,
    )
