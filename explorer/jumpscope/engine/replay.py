"""`jumpscope.replay`: a run to any step, with changes along the way. Imports torch."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import torch

from jumpscope.api import InputError
from jumpscope.api.selection import DECISION
from jumpscope.engine.catalog import Catalog, installed
from jumpscope.engine.headless import PluginPaths, Result, as_paths, recipe_for, within_memory
from jumpscope.engine.recipe import Edit, Recipe
from jumpscope.engine.run import Run
from jumpscope.engine.settings import validate


@torch.no_grad()
@within_memory()
def replay(
    experiment: str,
    settings: Mapping[str, Any] | None = None,
    *,
    seed: int = 0,
    device: str = "auto",
    plugin: PluginPaths = None,
    step: int,
    edits: Iterable[Mapping[str, Any]] = (),
) -> Result:
    """The run as the window shows it at `step`, which in a chain may lie past `steps`.

    Each edit is `{"step": 40, "set": {"beta": 0.6}}` or `{"step": 40, "force": {...}}`, where a
    forced choice is written as "Copy as Python" gives it. `plugin` is as in `run`.
    """
    catalog = installed(*as_paths(plugin))
    if catalog.experiment(experiment).kind == "training":
        raise InputError(f"{experiment} is training, which is not replayed; use jumpscope.run")
    if not isinstance(step, int) or step < 0:
        raise InputError(f"step must be a whole number from 0; got {step!r}")
    recipe = recipe_for(catalog, experiment, settings or {}, seed, device)
    for edit in edits:
        recipe = replace(recipe, edits=(*recipe.edits, _read_edit(edit, recipe, catalog)))
    run = Run(recipe, catalog, rewinds=False)
    run.seek(step)
    return Result(run.experiment, run.state)


def _read_edit(edit: Mapping[str, Any], recipe: Recipe, catalog: Catalog) -> Edit:
    types = {"step": int, "set": Mapping, "force": Mapping}
    has_step = isinstance(edit, Mapping) and "step" in edit
    if not (has_step and all(isinstance(value, types.get(key, ())) for key, value in edit.items())):
        raise InputError(f"an edit has a whole 'step', and 'set' or 'force'; got {edit!r:.80}")
    if edit["step"] < max((earlier.step for earlier in recipe.edits), default=0):
        raise InputError(f"edits must be in the order of their steps, from 0; got {edit!r:.80}")
    forced = edit.get("force", {})
    if DECISION in forced and not all(isinstance(value, int) for value in forced.values()):
        raise InputError(f"a forced decision is given in whole numbers; got {forced!r:.80}")
    params = None
    if "set" in edit:
        given = {**dict(recipe.params_at()), **edit["set"]}
        params = validate(catalog.experiment(recipe.experiment), given, catalog)
    return Edit(edit["step"], params, edit.get("force"))
