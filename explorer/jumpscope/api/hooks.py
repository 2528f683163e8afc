"""How a plugin tells the host what it brings."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pluggy

from jumpscope.api.checks import Check, Miniature, Slot
from jumpscope.api.experiment import Experiment
from jumpscope.api.views import View

PROJECT = "jumpscope"
API_VERSION = 1
"""A plugin names the one that it was written for, in a line `JUMPSCOPE_API = 1`."""
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


@dataclass(frozen=True)
class Choice:
    """One entry in a slot. The plugin that reads the slot says what `value` must be."""

    slot: str
    name: str
    value: Any
    summary: str = ""


class Hooks:
    @hookspec
    def jumpscope_experiments(self) -> Iterable[type[Experiment[Any, Any]]]:  # type: ignore[empty-body]
        """The plugin's experiments, in sidebar order."""

    @hookspec
    def jumpscope_choices(self) -> Iterable[Choice]:  # type: ignore[empty-body]
        """What the plugin adds to slots, its own or another plugin's."""

    @hookspec
    def jumpscope_slots(self) -> Iterable[Slot]:  # type: ignore[empty-body]
        """The slots that the plugin's experiments read, with their templates and checks."""

    @hookspec
    def jumpscope_checks(self) -> Iterable[Check | Miniature]:  # type: ignore[empty-body]
        """The mathematics that `jumpscope check` should hold the plugin's experiments to."""

    @hookspec
    def jumpscope_widgets(self) -> Mapping[type[View], type]:  # type: ignore[empty-body]
        """A `jumpscope.gui.custom.CustomWidget` for each new kind of view.

        It is called only where there are pictures to draw, so import Qt inside it.
        """
