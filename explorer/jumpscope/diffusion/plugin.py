"""Registers the samplers, orders and guidance rules, as any plugin would."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from jumpscope.api import Choice, Slot, hookimpl
from jumpscope.diffusion.checks import draws_a_law
from jumpscope.diffusion.guidance import RULES
from jumpscope.diffusion.orders import ORDERS
from jumpscope.diffusion.params import GUIDANCE_SLOT, ORDER_SLOT, SAMPLER_SLOT
from jumpscope.diffusion.samplers.euler import euler
from jumpscope.diffusion.samplers.events import events
from jumpscope.diffusion.samplers.remask import remask
from jumpscope.diffusion.samplers.smc import smc
from jumpscope.diffusion.samplers.unmask import unmask

SAMPLERS = events, euler, unmask, remask, smc


def _choice(slot: str, function: Callable[..., Any]) -> Choice:
    return Choice(slot, function.__name__, function, (function.__doc__ or "").partition("\n")[0])


@hookimpl
def jumpscope_choices() -> list[Choice]:
    return [
        *(_choice(SAMPLER_SLOT, sampler) for sampler in SAMPLERS),
        *(_choice(GUIDANCE_SLOT, rule) for rule in RULES),
        *(Choice(ORDER_SLOT, name, order, order.summary) for name, order in ORDERS.items()),
    ]


@hookimpl
def jumpscope_slots() -> list[Slot]:
    template = Path(__file__).with_name("templates") / "sampler.txt"
    checks = {"it fills every mask": draws_a_law}
    summary = "A sampler for masked diffusion"
    return [Slot(SAMPLER_SLOT, summary, "dna.guidance", template=template, checks=checks)]
