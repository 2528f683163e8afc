"""Which experiment a user's file is meant for."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jumpscope.api import InputError
from jumpscope.engine.catalog import Catalog, ExperimentType
from jumpscope.engine.settings import settings_of

HEAD_CHARACTERS = 16_384
WEIGHTS_SUFFIXES = (".safetensors", ".pt")


def match(path: Path, catalog: Catalog) -> tuple[str, Mapping[str, Any]]:
    """The experiment's id, and the settings that give it the file."""
    if path.suffix.lower() in WEIGHTS_SUFFIXES:
        return _match_weights(path, catalog)
    from jumpscope.kit.sheets import read_heads

    heads = read_heads(path, HEAD_CHARACTERS)
    if path.suffix == ".py" and any("hookimpl" in head for head in heads):
        raise InputError(
            f"{path.name} is a plugin, and opening a file never runs it. To use it, put it in "
            "the folder that Plugins > Open the plugin folder shows."
        )
    scores = {
        key: max(map(experiment.recognises, heads), default=0)
        for key, experiment in catalog.experiments.items()
    }
    best = max(scores, key=lambda key: scores[key], default=None)
    if best is None or scores[best] <= 0:
        raise InputError(f"no experiment can read {path.name}")
    return best, catalog.experiments[best].settings_for(path)


def destination(training: ExperimentType, model: Path) -> tuple[str, Mapping[str, Any]]:
    """The experiment that samples from what `training` saves, and the settings for `model`."""
    assert training.opens is not None
    experiment, setting = training.opens[:2]
    others = training.opens[2] if len(training.opens) == 3 else {}
    return experiment, {**others, setting: str(model)}


def _match_weights(path: Path, catalog: Catalog) -> tuple[str, Mapping[str, Any]]:
    """A model goes wherever its family's training sends its own."""
    from jumpscope.kit.weights import family_of

    family = family_of(path)
    for training in catalog.experiments.values():
        if training.opens and hasattr(training, "shelf"):
            setting = settings_of(catalog.experiment(training.opens[0]), catalog)[training.opens[1]]
            accepted = f"*{path.suffix.lower()}" in (setting.control.file or "")
            if accepted and family in (None, training.shelf.family):
                return destination(training, path)
    raise InputError(f"{path.name} is not a model of any installed plugin")
