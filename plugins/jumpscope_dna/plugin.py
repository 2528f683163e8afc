"""What the plugin registers."""

from typing import Any

from jumpscope.api import Choice, Experiment, hookimpl
from jumpscope_dna.diffusion.experiment import Guidance
from jumpscope_dna.diffusion.guidance import CHOICES
from jumpscope_dna.rates.experiment import Rates
from jumpscope_dna.training import Train


@hookimpl
def jumpscope_experiments() -> list[type[Experiment[Any, Any]]]:
    return [Rates, Guidance, Train]


@hookimpl
def jumpscope_choices() -> list[Choice]:
    return CHOICES
