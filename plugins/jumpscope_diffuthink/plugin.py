"""What the plugin registers."""

from typing import Any

from jumpscope.api import Experiment, Miniature, Slot, hookimpl
from jumpscope_diffuthink.authoring import CHECKS, SLOTS
from jumpscope_diffuthink.infill.experiment import Infill
from jumpscope_diffuthink.training.experiment import Train


@hookimpl
def jumpscope_experiments() -> list[type[Experiment[Any, Any]]]:
    return [Infill, Train]


@hookimpl
def jumpscope_slots() -> list[Slot]:
    return SLOTS


@hookimpl
def jumpscope_checks() -> list[Miniature]:
    return CHECKS
