"""`jumpscope.run`: an experiment from start to finish, with no window."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from jumpscope.api import Experiment, InputError, Sweep
from jumpscope.engine import sweep
from jumpscope.engine.catalog import Catalog, installed
from jumpscope.engine.failure import DEVICE_FULL, Failure
from jumpscope.engine.recipe import Recipe
from jumpscope.engine.run import build
from jumpscope.engine.settings import validate

PluginPaths = str | Path | Sequence[str | Path] | None


class Result:
    """The end of a run.

    `read` is what was understood of the user's file, and `saved` is where a trained model went.
    """

    def __init__(
        self, experiment: Experiment[Any, Any], state: Any, saved: Path | None = None
    ) -> None:
        self.experiment = experiment
        self.state = state
        self.read = dict(experiment.understood())
        self.saved = saved
        self.samples: list[str] = experiment.samples(state)

    @cached_property
    def report(self) -> dict[str, float]:
        with torch.no_grad():
            figures = self.experiment.report(self.state)
        return {name: float(value) for name, value in figures.items()}

    @cached_property
    def findings(self) -> dict[str, str]:
        """Results that are text, as the state that gave the best cut."""
        with torch.no_grad():
            return dict(self.experiment.findings(self.state))

    @cached_property
    def weights(self) -> list[float] | None:
        """Each sample's share of the total, where they are not equal."""
        return self.experiment.weights(self.state)


def run(
    experiment: str,
    /,
    *,
    seed: int = 0,
    device: str = "auto",
    plugin: PluginPaths = None,
    **settings: Any,
) -> Result:
    """Run an experiment by its id. `jumpscope list` gives the ids and their settings.

    `plugin` is a plugin file, a folder of them, or a list of those, to load beside the installed.
    """
    return complete(installed(*as_paths(plugin)), experiment, settings, seed, device)


def as_paths(plugin: PluginPaths) -> Sequence[str | Path]:
    if not plugin:
        return []
    return [plugin] if isinstance(plugin, str | Path) else plugin


def recipe_for(
    catalog: Catalog, experiment_id: str, settings: Mapping[str, Any], seed: int, device: str
) -> Recipe:
    params = validate(catalog.experiment(experiment_id), settings, catalog)
    try:
        return Recipe(experiment_id, params, operator.index(seed), str(device))
    except TypeError:
        raise InputError(f"seed must be a whole number; got {seed!r}") from None


@contextmanager
def within_memory() -> Iterator[None]:
    """Makes a full GPU an `InputError`."""
    try:
        yield
    except RuntimeError as error:
        if Failure.of(error).device_full:
            raise InputError(DEVICE_FULL) from error
        raise


@torch.no_grad()
@within_memory()
def run_sweep(catalog: Catalog, base: Recipe, plan: Sweep) -> list[sweep.Point]:
    from tqdm import tqdm

    runs = sweep.recipes(base, plan, catalog)
    found: list[sweep.Point] = []
    with tqdm(total=len(runs) * plan.seeds, unit="run", disable=None) as bar:
        for _, points in sweep.measure(runs, plan, catalog):
            if points:
                found = points
                bar.update()
    return found


@torch.no_grad()
@within_memory()
def complete(
    catalog: Catalog,
    experiment_id: str,
    settings: Mapping[str, Any],
    seed: int = 0,
    device: str = "auto",
    checkpoint: Path | None = None,
    tell: Callable[[str], None] = lambda line: None,
) -> Result:
    """Training is kept in `checkpoint`, or else in the data folder, and goes on from there.

    Before the work, `tell` is given a line for each thing that was understood of a file.
    """
    recipe = recipe_for(catalog, experiment_id, settings, seed, device)
    experiment = build(recipe, recipe.params, catalog)
    understood = experiment.understood()
    for name, fact in understood.items():
        tell(f"{name:{max(map(len, understood))}}  {fact}")
    if experiment.kind == "training":
        from jumpscope.engine.training.unattended import train

        return Result(experiment, *train(experiment, catalog.code_of(experiment), checkpoint))
    if checkpoint:
        raise InputError(f"only training takes a checkpoint, and {experiment_id} is not training")
    return Result(experiment, experiment.advance(experiment.start(), 0, experiment.steps))
