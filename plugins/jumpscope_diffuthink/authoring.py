"""What `jumpscope new` and `jumpscope check` use: an order's template, and its check."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from jumpscope.api import Flaw, Miniature, Slot
from jumpscope.kit.draws import Draws
from jumpscope.kit.laws import require_shape
from jumpscope.kit.template import to_bytes
from jumpscope_diffuthink.infill.experiment import Infill
from jumpscope_diffuthink.network import BYTES, MASK
from jumpscope_diffuthink.orders import SLOT, Holes, Order
from jumpscope_diffuthink.sampler import Sampler
from jumpscope_diffuthink.training.experiment import Train

CPU = torch.device("cpu")
TEMPLATE = "~he ~~~ sat o~ ~~e ma~"
SAMPLES = 5


def _checked_scores(order: Order, holes: Holes) -> Tensor:
    positions, guesses = holes.positions.clone(), holes.guesses.clone()
    scores = require_shape(order.score(holes), positions.shape, "a score for each hole")
    if not (positions.equal(holes.positions) and guesses.equal(holes.guesses)):
        raise Flaw(
            "It changes holes.positions or holes.guesses, so bytes would be written in the wrong "
            "places. Look for -=, *= or a method ending in _, and work on a copy."
        )
    if scores.isnan().any():
        raise Flaw(
            "Some scores are NaN. Banned bytes have probability 0, and 0 * log 0 is NaN: use "
            "torch.special.entr, or clamp before the logarithm."
        )
    return scores


def fills_every_hole(value: Order) -> None:
    order, draws = Order.of(value), Draws(0, CPU)
    template = torch.tensor(to_bytes(TEMPLATE, MASK), dtype=torch.int16, device=CPU)
    given, total = template != MASK, TEMPLATE.count("~")
    logits = 3 * draws.normal("logits", 0, len(template), BYTES)
    logits[:, : ord(" ")] = -torch.inf  # as for the control bytes that the real sampler bans
    checked = replace(order, score=partial(_checked_scores, order))
    for steps in (total, 3, 1):
        sampler = Sampler(lambda _, holes: logits[holes], checked, draws, total, steps, budget=2)
        state = sampler.state(template.repeat(SAMPLES, 1))
        for _ in range(steps):
            state = sampler.step(state)
        for fault, wrong in (
            ("a given byte was overwritten", given & (state.tokens != template)),
            ("a hole is left", state.tokens == MASK),
        ):
            if wrong.any():
                raise Flaw(
                    f"After {steps} steps on {TEMPLATE!r}, {fault} at byte "
                    f"{int(wrong.nonzero()[0, 1]) + 1}. Give every hole a finite score."
                )


SLOTS = [
    Slot(
        SLOT,
        "An order for revealing text",
        "text.infill",
        template=Path(__file__).with_name("templates") / "order.txt",
        checks={"given bytes stay, and every hole is filled": fills_every_hole},
    )
]
CHECKS = [
    Miniature(Infill, {"model": "grammar", "template": "The king has lost his ~~~.", "samples": 4}),
    Miniature(Train, {"width": 8, "heads": 1, "layers": 1, "length": 64, "batch": 4}),
]
