"""What `jumpscope new` and `jumpscope check` use: an order's template, and its check."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from jumpscope.api import Flaw, Miniature, Slot
from jumpscope.diffusion import Holes, Order
from jumpscope.diffusion.networks import OwnDenoiser
from jumpscope.diffusion.params import ORDER_SLOT
from jumpscope.diffusion.samplers.unmask import unmask
from jumpscope.diffusion.sampling import Sampling
from jumpscope.kit.draws import Draws
from jumpscope.kit.laws import require_shape
from jumpscope.kit.template import to_bytes
from jumpscope_diffuthink.infill.experiment import Infill
from jumpscope_diffuthink.network import BYTES, HOLE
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
    template = torch.tensor(to_bytes(TEMPLATE, HOLE), device=CPU)
    logits = 3 * draws.normal("logits", 0, len(template), BYTES)
    logits[:, : ord(" ")] = -torch.inf  # as for the control bytes that the real sampler bans
    checked = replace(order, score=partial(_checked_scores, order))
    denoiser = OwnDenoiser(lambda tokens: logits.expand(len(tokens), -1, -1), BYTES)
    for steps in (TEMPLATE.count("~"), 3, 1):
        sampling = Sampling(
            denoiser, template, SAMPLES, unmask, grid=steps, order=checked, budget=2
        )
        if (left := sampling.finish(draws).tokens == HOLE).any():
            raise Flaw(
                f"After {steps} steps on {TEMPLATE!r}, a hole is left at byte "
                f"{int(left.nonzero()[0, 1]) + 1}. Give every hole a finite score."
            )


SLOTS = [
    Slot(
        ORDER_SLOT,
        "An order of reveals",
        "text.infill",
        template=Path(__file__).with_name("templates") / "order.txt",
        checks={"given bytes stay, and every hole is filled": fills_every_hole},
    )
]
CHECKS = [
    Miniature(Infill, {"model": "grammar", "template": "The king has lost his ~~~.", "samples": 4}),
    Miniature(Train, {"width": 8, "heads": 1, "layers": 1, "length": 64, "batch": 4}),
]
