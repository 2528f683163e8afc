"""Carries a scene over to a new version of its plugins."""

from dataclasses import replace
from typing import Any

from jumpscope.api import Params
from jumpscope.engine.catalog import Catalog, ExperimentType
from jumpscope.engine.failure import PLUGIN_ERRORS
from jumpscope.engine.recipe import Recipe
from jumpscope.engine.scene import Scene
from jumpscope.engine.settings import validate


def rebased(scene: Scene, catalog: Catalog) -> Scene | None:
    """With the same seed, step and settings, as far as they still fit; None if it is gone."""
    experiment = catalog.experiments.get(scene.experiment)
    if experiment is None:
        return None

    def carried(recipe: Recipe) -> Recipe:
        edits = (
            replace(edit, params=edit.params and _carried(edit.params, experiment, catalog))
            for edit in recipe.edits
        )
        params = _carried(recipe.params, experiment, catalog)
        return replace(recipe, params=params, edits=tuple(edits))

    sweeps = scene.sweep and scene.sweep.setting in experiment.Params.model_fields
    recipes = tuple(map(carried, scene.recipes))
    return replace(scene, recipes=recipes, sweep=scene.sweep if sweeps else None)


def _carried(old: Params, experiment: ExperimentType, catalog: Catalog) -> Params:
    """Only what the user changed is kept, so that a default edited in the file takes effect."""

    def fitted(settings: dict[str, Any]) -> Params | None:
        try:
            return validate(experiment, settings, catalog)
        except PLUGIN_ERRORS:
            return None

    if type(old) is experiment.Params and fitted(dict(old)):
        return old
    changed = old.model_dump(exclude_defaults=True)
    kept = changed if fitted(changed) else {}
    for name, value in changed.items():
        if fitted(kept | {name: value}):
            kept = kept | {name: value}
    return fitted(kept) or experiment.Params()
