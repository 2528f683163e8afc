"""Plugin discovery. Each plugin is loaded and asked on its own, so a broken one harms no other."""

import inspect
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from typing import Any

import pluggy

from jumpscope.api import Choice, Experiment, InputError, Params
from jumpscope.api.hooks import PROJECT, Hooks

ExperimentType = type[Experiment[Any, Any]]
PLUGIN_ERRORS = (Exception, SystemExit)


@dataclass(frozen=True)
class Failure:
    """An exception as text. `field` names the setting at fault; bad input has no `details`."""

    summary: str
    details: str = ""
    field: str | None = None

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        if isinstance(error, InputError):
            return cls(str(error), field=error.field)
        summary = f"{type(error).__name__}: {error}".splitlines()[0]
        return cls(summary, "".join(traceback.format_exception(error)))


@dataclass
class Catalog:
    experiments: dict[str, ExperimentType] = field(default_factory=dict)
    slots: dict[str, dict[str, Choice]] = field(default_factory=dict)
    failures: dict[str, Failure] = field(default_factory=dict)

    def add(self, name: str, load: Callable[[], object]) -> None:
        """Take in all that a plugin brings, or nothing but the reason why not."""
        try:
            experiments, choices = _ask(load(), name)
            self._refuse_clashes(experiments, choices)
        except PLUGIN_ERRORS as error:
            self.failures[name] = Failure.of(error)
            return
        self.experiments |= {experiment.id: experiment for experiment in experiments}
        for choice in choices:
            self.slots.setdefault(choice.slot, {})[choice.name] = choice

    def _refuse_clashes(self, experiments: list[ExperimentType], choices: list[Choice]) -> None:
        taken = set(self.experiments)
        taken |= {f"{slot}={name}" for slot, names in self.slots.items() for name in names}
        for key in [e.id for e in experiments] + [f"{c.slot}={c.name}" for c in choices]:
            if key in taken:
                raise ValueError(f"{key} is already taken; choose another name")
            taken.add(key)

    def experiment(self, experiment_id: str) -> ExperimentType:
        if experiment_id in self.experiments:
            return self.experiments[experiment_id]
        message = f"no experiment {experiment_id!r}; there are {', '.join(self.experiments)}"
        broken = (f" (plugin {name} failed: {why.summary})" for name, why in self.failures.items())
        raise InputError(message + "".join(broken))


def _ask(plugin: object, name: str) -> tuple[list[ExperimentType], list[Choice]]:
    manager = pluggy.PluginManager(PROJECT)
    manager.add_hookspecs(Hooks)
    manager.register(plugin, name)
    manager.check_pending()
    experiments = [each for answer in manager.hook.jumpscope_experiments() for each in answer]
    choices = [each for answer in manager.hook.jumpscope_choices() for each in answer]
    for experiment in experiments:
        _refuse_incomplete(experiment)
    return experiments, choices


def _refuse_incomplete(experiment: Any) -> None:
    if not (inspect.isclass(experiment) and issubclass(experiment, Experiment)):
        raise TypeError(f"{experiment!r} is not a subclass of Experiment")
    missing = [name for name in ("id", "name", "title", "Params") if not hasattr(experiment, name)]
    if missing := missing + sorted(experiment.__abstractmethods__):
        raise TypeError(f"{experiment.__name__} lacks {', '.join(missing)}")
    defaults = experiment.Params()
    if not isinstance(defaults, Params):
        raise TypeError(f"{experiment.__name__}.Params is not a subclass of jumpscope.api.Params")


@cache
def installed() -> Catalog:
    """Every plugin in the `jumpscope` entry-point group. Slow the first time: they import torch."""
    catalog = Catalog()
    entries = metadata.entry_points(group=PROJECT)
    # Jumpscope's own come first, so that a newcomer's clash is reported against the newcomer.
    for entry in sorted(entries, key=lambda entry: not (entry.dist and entry.dist.name == PROJECT)):
        catalog.add(entry.name, entry.load)
    return catalog
