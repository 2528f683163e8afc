"""A short run of an experiment under given settings, and what can be read off its states."""

import dataclasses
import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import torch

from jumpscope.api import (
    Check,
    Experiment,
    Flaw,
    Formula,
    InputError,
    Miniature,
    Notice,
    Panel,
    View,
    Work,
)
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.headless import recipe_for
from jumpscope.engine.history import leaves
from jumpscope.engine.offer import Offer
from jumpscope.engine.run import build
from jumpscope.engine.settings import Setting, settings_of, slot_reader

T = TypeVar("T", Check, Miniature)

WHOLE_RUN = 128
"""A finite run of up to this many steps is taken to its end, where t = 0 tends to bite."""
STEPS = {"finite": 8, "chain": 8, "training": 1}


@dataclass(frozen=True)
class Rehearsal:
    catalog: Catalog
    id: str
    settings: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of_choice(cls, catalog: Catalog, slot: str, name: str) -> "Rehearsal":
        experiment, setting = slot_reader(slot, catalog)
        return cls(catalog, experiment, {setting: name}).small()

    @property
    def fields(self) -> dict[str, Setting]:
        return settings_of(self.catalog.experiment(self.id), self.catalog)

    def declared(self, kind: type[T]) -> list[T]:
        """What any plugin's `jumpscope_checks` gives for this experiment."""
        offers = (plugin.offer for plugin in self.catalog.plugins.values() if plugin.offer)
        items = (item for offer in offers for item in offer.checks if isinstance(item, kind))
        return [item for item in items if item.experiment.id == self.id]

    def small(self) -> "Rehearsal":
        miniature = next((found.settings for found in self.declared(Miniature)), {})
        return self.changed(**{**miniature, **self.settings})

    def changed(self, **settings: Any) -> "Rehearsal":
        return dataclasses.replace(self, settings={**self.settings, **settings})

    def build(self) -> Experiment[Any, Any]:
        recipe = recipe_for(self.catalog, self.id, self.settings, 0, "cpu")
        experiment = build(recipe, recipe.params, self.catalog)
        if not isinstance(getattr(experiment, "steps", None), int | np.integer):
            raise Flaw("prepare must set self.steps to the length of the run, a whole number.")
        return experiment

    def run(self) -> tuple[Experiment[Any, Any], Any]:
        experiment = self.build()
        return experiment, experiment.advance(experiment.start(), 0, length(experiment))


def length(experiment: Experiment[Any, Any]) -> int:
    whole = experiment.kind == "finite" and experiment.steps <= WHOLE_RUN
    return experiment.steps if whole else min(experiment.steps, STEPS[experiment.kind])


def fingerprint(state: Any) -> bytes:
    """A hash of the tensors, arrays, numbers and strings inside a state."""
    digest = hashlib.blake2b()
    for item in leaves(state):
        if isinstance(item, torch.Tensor):
            item = (item.float() if item.dtype == torch.bfloat16 else item).numpy(force=True)
        if isinstance(item, np.ndarray):
            digest.update(item.tobytes())
        elif isinstance(item, int | float | str):
            digest.update(repr(item).encode())
    return digest.digest()


def views(
    experiment: Experiment[Any, Any], state: Any, extras: bool = False
) -> Iterator[tuple[str, View]]:
    """Each panel's title and view; of slow work, the first stage."""
    for item in experiment.show(state, {}):
        if isinstance(item, Formula):
            yield "the formula", item
        elif isinstance(item, Panel):
            if item.extra and not extras:
                continue
            view: object = item.view() if callable(item.view) else item.view
            if isinstance(view, Work):
                view = next(iter(view.stages()), (1, None))[1]
            if isinstance(view, View):
                yield item.title, view
            elif view is not None:
                raise Flaw(
                    f"The panel {item.title!r} holds a {type(view).__name__}, which is no view. "
                    "Bars, Lines and other layers go in a Plot: Plot([Bars(...)])."
                )
        elif not isinstance(item, Notice):
            raise Flaw(f"show gave a {type(item).__name__}; put each view in a Panel.")


@torch.no_grad()
def try_out(catalog: Catalog, offer: Offer) -> None:
    """Raise unless each experiment and choice takes a step and is shown."""
    rehearsals = [Rehearsal(catalog, e.id) for e in offer.experiments if e.kind != "training"]
    rehearsals += [Rehearsal.of_choice(catalog, c.slot, c.name) for c in offer.choices]
    for rehearsal in rehearsals:
        try:
            experiment = rehearsal.build()
            list(views(experiment, experiment.advance(experiment.start(), 0, 1)))
        except InputError:
            continue  # It needs other settings, which is no fault.
