"""Reads a `Params` class: what each setting allows, and what is wrong with a given value."""

import types
import typing
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import PurePath
from typing import Any, Literal, TypeVar

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from jumpscope.api import InputError, Params
from jumpscope.api.params import Control
from jumpscope.engine.catalog import Catalog, ExperimentType

T = TypeVar("T")
Kind = Literal["switch", "whole", "number", "choice", "numbers", "text"]
_KINDS: dict[Any, Kind] = {bool: "switch", int: "whole", float: "number", tuple: "numbers"}


@dataclass(frozen=True)
class Setting:
    """One field of a `Params`. `choices` maps each allowed name to its summary."""

    name: str
    kind: Kind
    default: Any
    help: str
    optional: bool
    low: float | None
    high: float | None
    choices: Mapping[str, str]
    control: Control

    @property
    def label(self) -> str:
        return self.control.label or self.name.replace("_", " ").capitalize()

    @property
    def comparable(self) -> bool:
        """Whether there are other values to offer for lanes."""
        return self.kind not in ("text", "numbers") or self.control.named is not None

    def applies(self, params: Params) -> bool:
        return self.control.when is None or bool(self.control.when(params))

    @property
    def allowed(self) -> str:
        """What may be given, to follow "must be"."""
        if self.kind == "choice":
            return "one of " + ", ".join(self.choices)
        if self.control.named:
            return ", ".join(self.control.named()) + (", or a file" if self.control.file else "")
        noun = {
            "switch": "true or false",
            "whole": "a whole number",
            "number": "a number",
            "numbers": "numbers separated by commas",
            "text": "a path" if self.control.file else "text",
        }[self.kind]
        low = "" if self.low is None else f" from {self.low:,.10g}"
        high = "" if self.high is None else f" {'to' if low else 'up to'} {self.high:,.10g}"
        return noun + low + high + (", or none" if self.optional else "")

    def names_a_file(self, value: Any) -> bool:
        """Whether `value` is a path, and not the default, a name from the menu or nothing."""
        if not (self.control.file and isinstance(value, str) and self.read(value)):
            return False
        names = self.control.named() if self.control.named else ()
        return value != self.default and value not in names

    def read(self, value: Any) -> Any:
        """Undo the ways that a shell or a caller spells a value; pydantic does the rest."""
        if isinstance(value, PurePath):
            return str(value)
        if isinstance(value, bool) and self.kind == "choice":
            return str(value).lower()
        if isinstance(value, str) and self.optional and value.lower() in ("", "none"):
            return None
        if isinstance(value, str) and self.kind == "numbers":
            return value.strip("()[] ").replace(",", " ").split()
        return value


def spell(value: Any) -> str:
    """A value as `--set` takes it."""
    if isinstance(value, tuple):
        return ",".join(map(spell, value))
    if isinstance(value, float):
        return f"{value:.10g}"
    return value if isinstance(value, str) else str(value).lower()


def read_assignments(words: Sequence[str], rule: str) -> dict[str, str]:
    """From words like "gamma=2". `rule` begins the complaint about one that has no "="."""
    for word in words:
        if "=" not in word:
            raise InputError(f"{rule}; got {word!r}")
    return dict(word.split("=", 1) for word in words)


def look_up(known: Mapping[str, T], name: str | None, what: str) -> T | None:
    """A preset or a comparison by its name, if one was given."""
    if name is not None and name not in known:
        raise InputError(f"no {what} {name!r}; there are {', '.join(map(repr, known)) or 'none'}")
    return None if name is None else known[name]


def settings_of(experiment: ExperimentType, catalog: Catalog) -> dict[str, Setting]:
    params: type = experiment.Params
    settings = dict(_declared(params))
    for name, setting in settings.items():
        if slot := setting.control.slot:
            choices = {c.name: c.summary for c in catalog.slots.get(slot, {}).values()}
            settings[name] = replace(setting, choices=choices)
    return settings


@lru_cache(maxsize=64)
def _declared(params: type[Params]) -> dict[str, Setting]:
    return {name: _setting(name, field) for name, field in params.model_fields.items()}


def slot_reader(slot: str, catalog: Catalog) -> tuple[str, str]:
    """The experiment that a slot names, or else the first that reads it, and the setting."""
    known = catalog.definitions.get(slot)
    for key in sorted(catalog.experiments, key=lambda key: not known or key != known.experiment):
        for setting in settings_of(catalog.experiment(key), catalog).values():
            if setting.control.slot == slot:
                return key, setting.name
    raise InputError(f"no experiment reads the slot {slot!r}")


def _setting(name: str, field: FieldInfo) -> Setting:
    annotation = field.annotation
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    members = typing.get_args(annotation) if is_union else (annotation,)
    base = next(member for member in members if member is not type(None))
    control = next((item for item in field.metadata if isinstance(item, Control)), Control())
    choices: dict[str, str] = {}
    if typing.get_origin(base) is Literal:
        choices = dict.fromkeys(typing.get_args(base), "")
    kind = _KINDS.get(typing.get_origin(base) or base, "text")
    return Setting(
        name,
        "choice" if choices or control.slot else kind,
        field.get_default(call_default_factory=True),
        field.description or "",
        type(None) in members,
        next((item.ge for item in field.metadata if hasattr(item, "ge")), None),
        next((item.le for item in field.metadata if hasattr(item, "le")), None),
        choices,
        control,
    )


def validate(experiment: ExperimentType, given: Mapping[str, Any], catalog: Catalog) -> Params:
    """`given` laid over the defaults, or an `InputError` that says what is allowed."""
    settings = settings_of(experiment, catalog)
    for name in given:
        if name not in settings:
            raise InputError(
                f"{experiment.id} has no setting {name!r}; it has {', '.join(settings)}"
            )
    try:
        params: Params = experiment.Params(**{n: settings[n].read(v) for n, v in given.items()})
    except ValidationError as error:
        raise _first_fault(error, settings, given) from None
    for name, setting in settings.items():
        if setting.control.slot and getattr(params, name) not in setting.choices:
            raise InputError(
                f"{_not_allowed(setting, getattr(params, name))}{catalog.absences()}", name
            )
    return params


def _first_fault(
    error: ValidationError, settings: Mapping[str, Setting], given: Mapping[str, Any]
) -> InputError:
    fault = error.errors()[0]
    name = str(fault["loc"][0]) if fault["loc"] else None
    if cause := fault.get("ctx", {}).get("error"):  # raised by the plugin's own validator
        return InputError(str(cause), getattr(cause, "field", None) or name)
    assert name is not None
    return _not_allowed(settings[name], given.get(name))


def _not_allowed(setting: Setting, value: Any) -> InputError:
    return InputError(f"{setting.name} must be {setting.allowed}; got {value!r:.80}", setting.name)
