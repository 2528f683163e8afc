"""How a plugin tells the host what it brings."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pluggy

from jumpscope.api.experiment import Experiment

PROJECT = "jumpscope"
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
