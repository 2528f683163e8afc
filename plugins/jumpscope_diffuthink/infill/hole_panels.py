"""The panels that show what the model believes about each hole."""

import numpy as np
import torch

from jumpscope.api import Axis, Bars, Heatmap, Layer, Plot, Scatter, View
from jumpscope_diffuthink.draft import temper
from jumpscope_diffuthink.glyphs import byte_name
from jumpscope_diffuthink.grammar import Posterior
from jumpscope_diffuthink.infill.figures import exact_tally
from jumpscope_diffuthink.infill.focus import Focus
from jumpscope_diffuthink.infill.text_panels import ONE_HOLE
from jumpscope_diffuthink.network import BYTES, MASK

CANDIDATES, CONFIDENCE, ENTROPY = "Candidates", "Confidence", "Entropy"
MOST_CANDIDATES = 7
FAINTEST = 1e-4
PAIR_BYTES = 4
NEGLIGIBLE = 0.01
"""A pair is impossible if its joint is under this share of its product."""


def _by_hole(focus: Focus, measure: str, axis: Axis) -> Plot:
    """An open hole's present value, and a committed one's value when it was committed."""
    values = np.zeros(len(focus.tokens))
    for turn in focus.turns:
        values[turn.open] = focus.beliefs.summary(turn.before)[measure][turn.open]
    values, still_open = values[focus.holes], focus.tokens[focus.holes] == MASK
    layers = [
        Bars(values * still_open, label="open", colour="amber"),
        Bars(values * ~still_open, label="committed"),
    ]
    return Plot(layers, focus.axis, axis)


def confidence(focus: Focus) -> Plot:
    return _by_hole(focus, "confidence", Axis("max p", (0, 1.02)))


def entropy(focus: Focus) -> Plot:
    return _by_hole(focus, "entropy", Axis("bits"))


def candidates(focus: Focus, posterior: Posterior | None) -> Plot:
    """The model's law for the hole, and the grammar's own if there is a `posterior`."""
    position, temperature = focus.position, focus.beliefs.sampler.temperature
    model = focus.beliefs.table(focus.turn.before)[position]
    truth, guess = torch.zeros_like(model), int(focus.turn.guessed[position])
    for (byte,), share in exact_tally(posterior, [position], focus.turn.before).items():
        truth[byte] = share
    likeliest = model.maximum(truth).topk(MOST_CANDIDATES)
    shown = likeliest.indices[likeliest.values > FAINTEST].tolist()
    if guess not in shown:
        shown = [*shown[: MOST_CANDIDATES - 1], guess]
    kept = focus.tokens[position] != MASK
    chosen = model[shown].numpy() * (np.array(shown) == guess)
    layers: list[Layer] = [Bars(model[shown].numpy() - chosen, colour="data")]
    if kept:
        layers.append(Bars(chosen, label="committed"))
    else:
        layers.append(Bars(chosen, label="proposed", colour="amber"))
    if temperature != 1:
        tempered = temper(model.log(), temperature)[shown]
        layers.append(
            Scatter(range(len(shown)), tempered, label=f"T = {temperature:g}", colour="blue")
        )
    if truth.any():
        layers.append(Bars(truth[shown], label="exact", colour="truth"))
    names = ["sp" if byte == ord(" ") else byte_name(byte) for byte in shown]
    names += [""] * (MOST_CANDIDATES - len(shown))
    return Plot(layers, Axis(ticks=names), Axis("probability", (0, 1.02)))


def pair(focus: Focus, posterior: Posterior | None) -> View:
    """The joint and the product of the marginals side by side, and any `posterior`'s joint."""
    if len(focus.holes) < 2:
        return ONE_HOLE
    tokens, first, second = focus.pair
    found = focus.beliefs.dependence(tokens, first)
    rows = found.bytes[:PAIR_BYTES]
    likeliest = found.marginals[second].topk(PAIR_BYTES)
    columns = likeliest.indices[likeliest.values > 0]
    tables = {"joint": found.joint(second), "product": found.product(second)}
    if exact := exact_tally(posterior, [first, second], tokens):
        truth = found.chances.new_zeros(BYTES, BYTES)
        for both, share in exact.items():
            truth[both] = share
        tables = {"exact": truth[rows], **tables}
    blocks = [table[: len(rows), columns].numpy() for table in tables.values()]
    gap = np.full((len(rows), 1), np.nan)
    values = np.hstack([part for block in blocks for part in (gap, block)][1:])
    ringed = np.zeros(values.shape, bool)
    ringed[:, -len(columns) :] = (blocks[0] < NEGLIGIBLE * blocks[-1]) & (blocks[-1] > NEGLIGIBLE)
    names = ["", *map(byte_name, columns.tolist())] * len(blocks)
    stride = len(columns) + 1
    return Heatmap(
        values,
        Axis(f"byte {first + 1}", ticks=[byte_name(byte) for byte in rows.tolist()]),
        Axis(f"byte {second + 1}", ticks=names[1:]),
        label="probability",
        limits=(0, float(np.nanmax(values))),
        ringed=ringed,
        headings={n * stride + stride / 2 - 1: title for n, title in enumerate(tables)},
    )
