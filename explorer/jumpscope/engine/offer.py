"""Asks one plugin what it brings, and refuses an answer that would fail later."""

import difflib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pluggy

from jumpscope.api import Check, Choice, Experiment, InputError, Miniature, Params, Slot, View
from jumpscope.api.hooks import PROJECT, Hooks

ExperimentType = type[Experiment[Any, Any]]

HOOKS = [name for name in vars(Hooks) if name.startswith(PROJECT)]


@dataclass(frozen=True)
class Offer:
    experiments: tuple[ExperimentType, ...] = ()
    choices: tuple[Choice, ...] = ()
    slots: tuple[Slot, ...] = ()
    checks: tuple[Check | Miniature, ...] = ()
    widgets: Callable[[], Iterable[Mapping[type[View], type]]] = tuple
    """Calls the hook, which may import Qt."""
    version: str = ""

    @property
    def names(self) -> list[str]:
        """The names that it claims: ids, and choices as "slot=name"."""
        return [e.id for e in self.experiments] + [f"{c.slot}={c.name}" for c in self.choices]


def ask(plugin: object) -> Offer:
    manager = pluggy.PluginManager(PROJECT)
    manager.add_hookspecs(Hooks)
    manager.register(plugin)
    _refuse_unknown_hooks([caller.name for caller in manager.get_hookcallers(plugin) or ()])
    hooks = manager.hook
    experiments = _answers(hooks.jumpscope_experiments, type)
    for experiment in experiments:
        _refuse_incomplete(experiment)
    return Offer(
        experiments,
        _answers(hooks.jumpscope_choices, Choice),
        _answers(hooks.jumpscope_slots, Slot),
        _answers(hooks.jumpscope_checks, Check, Miniature),
        hooks.jumpscope_widgets,
        str(getattr(plugin, "__version__", "")),
    )


def _refuse_unknown_hooks(names: list[str]) -> None:
    if not names:
        raise InputError(
            "it has no hook; put @hookimpl over a function jumpscope_experiments or "
            "jumpscope_choices"
        )
    for name in names:
        if name not in HOOKS:
            (nearest,) = difflib.get_close_matches(name, HOOKS, n=1, cutoff=0)
            raise InputError(f"there is no hook {name}; did you mean {nearest}?")


def _answers(hook: pluggy.HookCaller, kind: type, *others: type) -> tuple[Any, ...]:
    answers = hook()
    wanted = "classes" if kind is type else f"{kind.__name__} objects"
    if hook.get_hookimpls() and not (answers and isinstance(answers[0], Iterable)):
        raise InputError(f"{hook.name} must return a list of {wanted}")
    found = tuple(each for answer in answers for each in answer)
    for each in found:
        if not isinstance(each, (kind, *others)):
            raise InputError(f"{hook.name} must return a list of {wanted}; got {each!r:.60}")
    return found


def _refuse_incomplete(experiment: type) -> None:
    if not issubclass(experiment, Experiment):
        raise InputError(f"{experiment.__name__} is not a subclass of Experiment")
    words = ("id", "name", "title", "group")
    missing = [name for name in (*words, "Params") if not hasattr(experiment, name)]
    if missing := missing + sorted(experiment.__abstractmethods__):
        raise InputError(f"{experiment.__name__} lacks {', '.join(missing)}")
    for name in words:
        if not isinstance(getattr(experiment, name), str):
            raise InputError(f"{experiment.__name__}.{name} must be a string")
    params = experiment.Params
    if not (isinstance(params, type) and issubclass(params, Params)):
        raise InputError(f"{experiment.__name__}.Params is not a subclass of jumpscope.api.Params")
    for name, field in params.model_fields.items():
        if field.is_required():
            raise InputError(f"the setting {name} of {experiment.__name__} needs a default")
    params()  # Its validators must accept its defaults.
