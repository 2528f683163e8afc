"""Settings as a lesson keeps them, and as an experiment takes them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator, SerializationInfo, ValidationInfo

from jumpscope.api import InputError, Params
from jumpscope.engine.catalog import Catalog, ExperimentType
from jumpscope.engine.settings import settings_of, validate
from jumpscope.kit.files import user_path

NOT_STORED = ("out", "overwrite")
"""Where training saves is for whoever saves it to say, so a lesson neither keeps nor sets it."""


def beside(folder: Path, name: str) -> Path:
    name = name.replace("\\", "/")
    if name.startswith(("//", "/??/")):  # Windows would go to the network just to look for it.
        raise InputError(f"{name} is on the network; put the file beside the lesson")
    return Path(os.path.normpath(folder / name))


def _read(value: Any, info: ValidationInfo) -> Any:
    """`{ file = "..." }` becomes a path, from the folder that is given as the context."""
    if isinstance(value, dict) and list(value) == ["file"] and isinstance(value["file"], str):
        return beside(info.context, value["file"]) if info.context else Path(value["file"])
    if isinstance(value, list | tuple) and all(isinstance(each, int | float) for each in value):
        return tuple(value)
    if isinstance(value, str | int | float | Path):
        return value
    raise ValueError('must be text, a number, true, false, a list of numbers or { file = "..." }')


def _written(value: Any, info: SerializationInfo) -> Any:
    if not isinstance(value, Path):
        return value
    same_drive = info.context and info.context.drive == value.drive
    return {"file": Path(os.path.relpath(value, info.context) if same_drive else value).as_posix()}


Values = dict[str, Annotated[Any, PlainValidator(_read), PlainSerializer(_written)]]


def _allowed(values: Mapping[str, Any], experiment: ExperimentType) -> dict[str, Any]:
    barred = NOT_STORED if experiment.kind == "training" else ()
    return {name: value for name, value in values.items() if name not in barred}


def stored(params: Params, experiment: ExperimentType, catalog: Catalog) -> Values:
    """Every setting, so that a change of defaults leaves the lesson as it was."""
    settings = settings_of(experiment, catalog)

    def keep(name: str, value: Any) -> Any:
        if settings[name].names_a_file(value):
            return user_path(value).absolute()
        return "none" if value is None else value

    return {name: keep(name, value) for name, value in _allowed(dict(params), experiment).items()}


def restored(values: Values, folder: Path, experiment: ExperimentType, catalog: Catalog) -> Params:
    """An `InputError` if a value is not allowed, or names a file that is needed and missing."""
    settings, given = settings_of(experiment, catalog), _allowed(values, experiment)
    files = {
        name: value if isinstance(value, Path) else beside(folder, value)
        for name, value in given.items()
        if name in settings and (isinstance(value, Path) or settings[name].names_a_file(value))
    }
    params = validate(experiment, given | files, catalog)
    for name, path in files.items():
        if settings[name].applies(params) and not os.path.isfile(path):  # noqa: PTH113 (never raises)
            raise InputError(f"its {name}, {path.name}, is missing: there is no {path}")
    return params
