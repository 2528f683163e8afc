"""What is on screen, as a slide."""

from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from jumpscope.api import InputError, Params
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.lessons.model import TEXTS, Change, LaneRecord, Slide, SweepRecord
from jumpscope.engine.lessons.values import Values, stored
from jumpscope.engine.recipe import Recipe
from jumpscope.engine.scene import END, Scene

WORDS = TEXTS | {"controls", "equation", "play"}
"""What the author adds to a scene."""


def capture(
    scene: Scene, catalog: Catalog, panels: Sequence[str] | None = None, **words: Any
) -> Slide:
    """`panels` are the titles of the open ones; without them, the experiment chooses."""
    experiment, first = catalog.experiment(scene.experiment), scene.recipes[0]

    def over(base: Values, params: Params) -> Values:
        own = stored(params, experiment, catalog)
        return {name: value for name, value in own.items() if value != base.get(name)}

    def track(recipe: Recipe) -> LaneRecord:
        own = over(settings, recipe.params)
        changes = (
            Change(
                step=edit.step,
                settings=None if edit.params is None else over(settings | own, edit.params),
                forced=None if edit.forced is None else dict(edit.forced),
            )
            for edit in recipe.edits
        )
        return LaneRecord(settings=own, changes=tuple(changes))

    settings, plan = stored(first.params, experiment, catalog), scene.sweep
    try:
        lanes = tuple(map(track, scene.recipes))
        return Slide(
            experiment=scene.experiment,
            seed=first.seed,
            # Any other is a machine's best, and the next machine may lack it.
            device="cpu" if first.device == "cpu" else "auto",
            step="end" if scene.step == END else scene.step,
            panels=None if panels is None else tuple(panels),
            maximised=scene.maximised,
            inspecting=scene.inspecting,
            active=scene.active + 1,
            selection=dict(scene.selection),
            settings=settings,
            sweep=SweepRecord(**{n: getattr(plan, n) for n in SweepRecord.model_fields})
            if plan
            else None,
            lanes=() if lanes == (LaneRecord(),) else lanes,
            **words,
        )
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"a lesson cannot keep its {fault['loc'][0]}: {fault['msg']}") from None
