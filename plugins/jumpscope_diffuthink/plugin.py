"""What the plugin registers."""

from typing import Any

from jumpscope.api import Choice, Experiment, Miniature, Slot, hookimpl
from jumpscope_diffuthink.authoring import CHECKS, SLOTS
from jumpscope_diffuthink.infill.experiment import Infill
from jumpscope_diffuthink.orders import ORDERS, SLOT
from jumpscope_diffuthink.training.experiment import Train


@hookimpl
def jumpscope_experiments() -> list[type[Experiment[Any, Any]]]:
    return [Infill, Train]


@hookimpl
def jumpscope_choices() -> list[Choice]:
    return [Choice(SLOT, name, order, order.summary) for name, order in ORDERS.items()]


@hookimpl
def jumpscope_slots() -> list[Slot]:
    return SLOTS


@hookimpl
def jumpscope_checks() -> list[Miniature]:
    return CHECKS
