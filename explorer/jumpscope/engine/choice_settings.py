"""Settings that a slot's function declares for itself, as `eta: float = param(0.1, ...)`.

They join the settings of each experiment that reads the slot, and show while it is chosen.
"""

import inspect
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from pydantic import create_model, model_validator
from pydantic.fields import FieldInfo

from jumpscope.api import Choice, InputError, Params
from jumpscope.api.params import Control, controls_of
from jumpscope.engine.offer import ExperimentType

Reader = tuple[str, str, Callable[..., Any]]
"""A setting that reads a slot, one of its values, and that choice's function."""


@lru_cache(maxsize=256)
def _parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    """Those that `param` declares, and those after a `*`, which name the experiment's settings."""
    found = inspect.signature(function).parameters.items()
    return {n: p for n, p in found if p.kind == p.KEYWORD_ONLY or isinstance(p.default, FieldInfo)}


def declared_by(value: Any) -> dict[str, FieldInfo]:
    parameters = _parameters(value) if inspect.isfunction(value) else {}
    return {name: p.default for name, p in parameters.items() if isinstance(p.default, FieldInfo)}


def bound(value: Any, params: Params) -> Any:
    """A choice's value, with the settings that it declares filled in."""
    own = {name: getattr(params, name) for name in declared_by(value)}
    return partial(value, **own) if own else value


def dormant(params: Params, slots: Mapping[str, Mapping[str, Choice]]) -> set[str]:
    """The choices' own settings that no chosen one declares. Their values need not carry over."""
    own, chosen = set[str](), set[str]()
    for setting, control in controls_of(params).items():
        for name, choice in slots.get(control.slot or "", {}).items():
            (chosen if name == getattr(params, setting) else own).update(declared_by(choice.value))
    return own - chosen


def with_choices(
    experiment: ExperimentType, slots: Mapping[str, Mapping[str, Choice]]
) -> ExperimentType:
    """The experiment, or a subclass with its choices' settings. An `InputError` if they clash."""
    readers = tuple(
        (setting, name, choice.value)
        for setting, control in controls_of(experiment.Params.model_construct()).items()
        for name, choice in slots.get(control.slot or "", {}).items()
        if inspect.isfunction(choice.value) and _parameters(choice.value)
    )
    return _extended(experiment, readers) if readers else experiment


@lru_cache(maxsize=64)
def _extended(experiment: ExperimentType, readers: tuple[Reader, ...]) -> ExperimentType:
    base = experiment.Params
    fields: dict[str, Any] = {}
    for name in dict.fromkeys(name for *_, function in readers for name in _parameters(function)):
        users = [reader for reader in readers if name in _parameters(reader[2])]
        declared = [own[name] for *_, function in users if name in (own := declared_by(function))]
        if (field := base.model_fields.get(name)) is not None:
            if declared:
                raise InputError(
                    f"{experiment.id} already has a setting {name}; give yours another name"
                )
            kind = field.annotation
        elif declared:
            field, kind = _widest(declared), _kind(name, users)
        else:
            continue
        fields[name] = kind, _shown_for(users, field)

    def own_defaults(given: dict[str, Any]) -> dict[str, Any]:
        """Choices may share a setting, and yet each have its own default."""
        for setting, choice, function in readers:
            if given.get(setting, base.model_fields[setting].default) == choice:
                given = {name: f.default for name, f in declared_by(function).items()} | given
        return given

    validator: Any = model_validator(mode="before")(own_defaults)
    params = create_model(
        base.__name__, __base__=base, __validators__={"own_defaults": validator}, **fields
    )
    return type(
        experiment.__name__, (experiment,), {"Params": params, "__module__": experiment.__module__}
    )


def _kind(name: str, users: list[Reader]) -> type:
    defaults = [(choice, _parameters(function)[name]) for _, choice, function in users]
    kinds = {
        choice: float if p.annotation in (float, "float") else type(p.default.default)
        for choice, p in defaults
        if isinstance(p.default, FieldInfo)
    }
    kind, *others = set(kinds.values())
    if others or kind not in (bool, int, float, str):
        raise InputError(
            f"the setting {name} of {', '.join(kinds)} must default to one kind of value: a "
            "number, text, or true or false"
        )
    return kind


def _widest(fields: list[FieldInfo]) -> FieldInfo:
    """The first, with limits that allow what any of them does."""
    field = copy(fields[0])
    field.metadata = [item for item in field.metadata if isinstance(item, Control)]
    for bound_name, widest in (("ge", min), ("le", max)):
        limits = [item for each in fields for item in each.metadata if hasattr(item, bound_name)]
        if len(limits) == len(fields):
            field.metadata.append(widest(limits, key=lambda item: getattr(item, bound_name)))
    return field


def _shown_for(users: list[Reader], field: FieldInfo) -> FieldInfo:
    control = next((item for item in field.metadata if isinstance(item, Control)), Control())

    def when(params: Params) -> bool:
        chosen = any(getattr(params, setting) == choice for setting, choice, _ in users)
        return chosen and (control.when is None or control.when(params))

    shown = copy(field)
    others = [item for item in field.metadata if item is not control]
    shown.metadata = [*others, replace(control, when=when)]
    return shown
