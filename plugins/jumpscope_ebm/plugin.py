"""What the plugin registers."""

from typing import Any

from jumpscope.api import Choice, Experiment, Miniature, Slot, hookimpl
from jumpscope_ebm.authoring import CHECKS, SLOTS
from jumpscope_ebm.choices import CHOICES
from jumpscope_ebm.estimating.experiment import Partition
from jumpscope_ebm.sampling.experiment import Sample
from jumpscope_ebm.training.experiment import Train


@hookimpl
def jumpscope_experiments() -> list[type[Experiment[Any, Any]]]:
    return [Sample, Partition, Train]


@hookimpl
def jumpscope_choices() -> list[Choice]:
    return CHOICES


@hookimpl
def jumpscope_slots() -> list[Slot]:
    return SLOTS


@hookimpl
def jumpscope_checks() -> list[Miniature]:
    return CHECKS
