"""The Python that makes a scene's runs again."""

import keyword
from collections.abc import Mapping, Sequence
from typing import Any

from jumpscope.api import InputError, Params
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.frames import Shot
from jumpscope.engine.recipe import Recipe
from jumpscope.engine.scene import Scene
from jumpscope.engine.settings import settings_of
from jumpscope.kit.files import user_path

LINE = 88
RUN_OPTIONS = ("seed", "device", "plugin")
TRAINING = (
    "training cannot be replayed: its weights are not rewound, and a second run need not reach "
    "the same ones. Save the model, sample from it, and copy that run instead"
)


def as_python(scene: Scene, shots: Sequence[Shot], catalog: Catalog, device: str) -> str:
    """`shots` say how long each lane is, and `device` what "auto" means here."""
    if catalog.experiment(scene.experiment).kind == "training":
        raise InputError(TRAINING)
    several = len(scene.recipes) > 1
    names = [f"lane_{n + 1}" if several else "result" for n in range(len(scene.recipes))]
    calls = [
        _call(name, recipe, scene.step, shot, catalog, device)
        for name, recipe, shot in zip(names, scene.recipes, shots, strict=True)
    ]
    prints = [f"print({name}.samples[:5], {name}.report)" for name in names]
    return "\n".join(["import jumpscope", "", *calls, *prints, ""])


def _call(name: str, recipe: Recipe, step: int, shot: Shot, catalog: Catalog, auto: str) -> str:
    step = step if shot.endless else min(step, shot.steps or 0)
    before = recipe.params
    settings = _changes(catalog.experiment(recipe.experiment).Params(), before, recipe, catalog)
    edits: list[dict[str, Any]] = []
    for edit in (edit for edit in recipe.changes if edit.step <= step):
        edits.append({"step": edit.step})
        if edit.params is not None:
            edits[-1]["set"] = _changes(before, edit.params, recipe, catalog)
            before = edit.params
        if edit.forced is not None:
            edits[-1]["force"] = {key: int(value) for key, value in edit.forced.items()}
    device = auto if recipe.device == "auto" else recipe.device
    common: dict[str, Any] = {"seed": recipe.seed, "device": device}
    if plugins := [str(path) for path in catalog.named]:
        common["plugin"] = plugins if len(plugins) > 1 else plugins[0]
    keywords = not any(key in RUN_OPTIONS or keyword.iskeyword(key) for key in settings)
    if step == shot.steps and keywords and not edits:
        return _written(f"{name} = jumpscope.run", [recipe.experiment], common | settings)
    rest = common | {"step": step} | ({"edits": edits} if edits else {})
    return _written(f"{name} = jumpscope.replay", [recipe.experiment, settings], rest)


def _changes(old: Params, new: Params, recipe: Recipe, catalog: Catalog) -> dict[str, Any]:
    """Files get their whole paths, since the script may be run from any folder."""
    changes = {name: value for name, value in new if value != getattr(old, name)}
    for name, setting in settings_of(catalog.experiment(recipe.experiment), catalog).items():
        if setting.names_a_file(changes.get(name)):
            changes[name] = str(user_path(changes[name]).absolute())
    return changes


def _written(head: str, given: Sequence[Any], named: Mapping[str, Any]) -> str:
    parts = [*map(repr, given), *(f"{name}={value!r}" for name, value in named.items())]
    line = f"{head}({', '.join(parts)})"
    if len(line) <= LINE:
        return line
    if edits := named.get("edits"):
        parts[-1] = "edits=[\n" + "".join(f"        {edit!r},\n" for edit in edits) + "    ]"
    return f"{head}(\n" + "".join(f"    {each},\n" for each in parts) + ")"
