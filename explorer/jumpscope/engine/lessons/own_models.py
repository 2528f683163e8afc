"""The author's own models, which students lack: finding them, and putting them beside a lesson."""

import itertools
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jumpscope.api import InputError
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.failure import PLUGIN_ERRORS, Failure
from jumpscope.engine.lessons.model import Lesson, Slide
from jumpscope.engine.lessons.values import Values, beside
from jumpscope.engine.settings import Setting, settings_of
from jumpscope.kit.files import write_atomically

if TYPE_CHECKING:
    from jumpscope.kit.weights import Shelf


@dataclass(frozen=True)
class OwnModel:
    """A `setting` whose `value` means a `file` that would not travel with the lesson's folder."""

    setting: str
    value: str | Path
    file: Path
    family: str

    def __str__(self) -> str:
        in_menu = isinstance(self.value, str) and self.value == self.file.stem
        where = "only in this machine's menu" if in_menu else "outside the lesson's folder"
        return (
            f"its {self.setting}, {self.value if in_menu else self.file.name}, is {where}; "
            "save the lesson from the window, which puts a copy beside it"
        )


def own_models(slide: Slide, folder: Path, catalog: Catalog) -> Iterator[OwnModel]:
    """Those that the slide needs, if its lesson is in `folder`."""
    for setting, value in _files_in_use(slide, catalog):
        if model := _own_model(setting, value, slide, folder, catalog):
            yield model


def left_behind(slide: Slide, catalog: Catalog) -> Iterator[str]:
    """A line for each model or other file that would not travel with the slide's folder."""
    for setting, value in _files_in_use(slide, catalog):
        if model := _own_model(setting, value, slide, slide.folder, catalog):
            yield str(model)
        elif (file := _file(setting, value, slide)) and not _lies_in(slide.folder, file):
            yield (
                f"its {setting.name}, {file.name}, is outside the lesson's folder; "
                "put a copy there, and choose that"
            )


def _files_in_use(slide: Slide, catalog: Catalog) -> Iterator[tuple[Setting, str | Path]]:
    if slide.experiment not in catalog.experiments:
        return
    settings = settings_of(catalog.experiments[slide.experiment], catalog)
    given = (item for values in slide.all_settings() for item in values.items())
    for name, value in dict.fromkeys(given):
        takes_file = name in settings and settings[name].control.file
        if (
            takes_file
            and isinstance(value, str | Path)
            and _is_used(settings[name], slide, catalog)
        ):
            yield settings[name], value


def _file(setting: Setting, value: str | Path, slide: Slide) -> Path | None:
    """None if it names none that exists, which the scene itself then says."""
    if isinstance(value, str) and not setting.names_a_file(value):
        return None
    try:
        file = value if isinstance(value, Path) else beside(slide.folder, value)
    except InputError:
        return None
    return file if os.path.isfile(file) else None  # noqa: PTH113 (never raises)


def _lies_in(folder: Path, file: Path) -> bool:
    return folder.resolve() in (file.parent.resolve() / file.name).parents


def with_models_beside(
    lesson: Lesson, folder: Path, catalog: Catalog
) -> tuple[Lesson, dict[Path, Path]]:
    """The lesson as it names copies of them in `folder`, and each model's copy."""
    folder = folder.absolute()
    copies: dict[Path, Path] = {}

    def packed(slide: Slide) -> Slide:
        found = {(m.setting, m.value): m for m in own_models(slide, folder, catalog)}
        for model in found.values():
            if model.file not in copies:
                copies[model.file] = _place(_content(model, catalog), folder / model.file.name)

        def renamed(values: Values) -> Values:
            named = (item for item in values.items() if item in found)
            return values | {name: copies[found[name, value].file] for name, value in named}

        return slide.with_settings(renamed)

    return lesson.with_slides(list(map(packed, lesson.slides))), copies


def _trainings(catalog: Catalog) -> list[Any]:
    return [each for each in catalog.experiments.values() if hasattr(each, "shelf")]


def _shelf_in_menu(setting: Setting, catalog: Catalog) -> "Shelf | None":
    from jumpscope.kit.weights import Shelf

    named = setting.control.named
    if isinstance(shelf := getattr(named, "__self__", None), Shelf):
        return shelf
    offered = set(named()) if named and setting.name != "data" else set()
    shelves = (training.shelf for training in _trainings(catalog))
    return next((each for each in shelves if set() < set(each.names()) <= offered), None)


def _own_model(
    setting: Setting, value: str | Path, slide: Slide, folder: Path, catalog: Catalog
) -> OwnModel | None:
    from jumpscope.kit.weights import Shelf, family_of

    shelf = _shelf_in_menu(setting, catalog)
    if shelf and isinstance(value, str) and value in shelf.names():
        file = shelf.find(value)
        own = file.parent == shelf.user_folder
        return OwnModel(setting.name, value, file, shelf.family) if own else None
    if not (named := _file(setting, value, slide)):
        return None
    file = named
    # Told by what it holds, so that neither data nor a model's reference is ever taken for one.
    family = family_of(file) or (shelf.family if shelf and file.suffix == ".pt" else None)
    known = (shelf, *(training.shelf for training in _trainings(catalog)))
    if family is None or family not in {each.family for each in known if each}:
        return None
    # The menu's folder may lie inside the lesson's, as it does in a home folder.
    on_shelf = file.parent == Shelf(family).user_folder != folder
    travels = _lies_in(folder, file) and not on_shelf
    return None if travels else OwnModel(setting.name, value, file, family)


def _is_used(setting: Setting, slide: Slide, catalog: Catalog) -> bool:
    """A hidden setting may still name a model, from when it applied."""
    try:
        recipes = slide.scene(catalog).recipes
    except InputError:
        return True
    every = (p for r in recipes for p in (r.params, *(edit.params for edit in r.edits)) if p)
    return any(map(setting.applies, every))


def _content(model: OwnModel, catalog: Catalog) -> bytes:
    makers = (each for each in _trainings(catalog) if each.shelf.family == model.family)
    read = getattr(next(makers, None), "for_handing_out", Path.read_bytes)
    try:
        return read(model.file)
    except PLUGIN_ERRORS as error:
        raise InputError(f"cannot copy {model.file.name}: {Failure.of(error).summary}") from error


def _place(content: bytes, wanted: Path) -> Path:
    """Under that name or a numbered one, whichever is free or holds the same model already."""
    numbered = (wanted.with_stem(f"{wanted.stem}-{number}") for number in itertools.count(2))
    free_or_same = (
        path
        for path in itertools.chain([wanted], numbered)
        if not os.path.lexists(path) or _holds(path, content)
    )
    if not (path := next(free_or_same)).exists():
        write_atomically(path, content)
    return path


def _holds(path: Path, content: bytes) -> bool:
    """Safetensors writes its header's keys in no fixed order."""
    try:
        if path.stat().st_size != len(content):
            return False
        found, end = path.read_bytes(), 8 + int.from_bytes(content[:8], "little")
        return found == content or (
            found[end:] == content[end:] and json.loads(found[8:end]) == json.loads(content[8:end])
        )
    except (OSError, ValueError):
        return False
