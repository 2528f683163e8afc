"""What the plugin registers."""

from typing import Any

from jumpscope.api import Check, Experiment, Miniature, Slot, hookimpl
from jumpscope_dna.authoring import CHECKS, SLOTS
from jumpscope_dna.diffusion.experiment import Guidance
from jumpscope_dna.rates.experiment import Rates
from jumpscope_dna.training import Train


@hookimpl
def jumpscope_experiments() -> list[type[Experiment[Any, Any]]]:
    return [Rates, Guidance, Train]


@hookimpl
def jumpscope_slots() -> list[Slot]:
    return SLOTS


@hookimpl
def jumpscope_checks() -> list[Check | Miniature]:
    return CHECKS
