"""A user's data inside a model file, so that the model needs nothing else."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from jumpscope_dna.alphabet import MASK
from jumpscope_dna.datasets import HELD_OUT, MAX_BASES, TRAINING, Dataset, finite
from jumpscope_dna.predictor import WORD, Predictor
from jumpscope_dna.targets import GCTarget, LabelledTarget, MotifTarget, Target
from jumpscope_dna.truth.empirical import Empirical

PREFIX = "data/"


def packed(data: Dataset) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """What to add to the configuration, and to the tensors."""
    assert isinstance(data.law, Empirical)
    assert data.sides is not None
    (target,) = data.targets.values()
    arrays: dict[str, Any] = {"sequences": data.law.sequences, "sides": data.sides}
    aim: dict[str, Any] = {"kind": "motif"}
    if isinstance(target, GCTarget):
        aim = {"kind": "gc", "fraction": target.fraction, "below": target.below}
    elif isinstance(target, LabelledTarget):
        predictor = target.predictor
        aim = {"kind": "label", "label": target.label, "cut": predictor.cut}
        arrays |= {"met": target.outcomes, "places": predictor.places, "words": predictor.words}
    tensors = {PREFIX + name: torch.from_numpy(array.copy()) for name, array in arrays.items()}
    return {"file": data.about, "motif": data.motif, "target": aim}, tensors


def unpacked(config: Mapping[str, Any], tensors: Mapping[str, Tensor]) -> Dataset:
    """Raises KeyError, TypeError or ValueError if they are not what `packed` gives."""

    def array(name: str, dtype: torch.dtype, *shape: int) -> Any:
        tensor = tensors[PREFIX + name]
        if (tensor.dtype, tensor.shape) != (dtype, shape):
            raise ValueError(f"its {name} have the wrong type or shape")
        return tensor.numpy()

    count, length, aim = len(tensors[f"{PREFIX}sides"]), config["length"], config["target"]
    if count * length > MAX_BASES:
        raise ValueError(f"it holds more than {MAX_BASES:,} bases")
    tokens = array("sequences", torch.uint8, count, length)
    sides = array("sides", torch.uint8, count)
    if (tokens >= MASK).any() or not np.isin([TRAINING, HELD_OUT], sides).all():
        raise ValueError("its sequences are not DNA, split in two")
    motif = MotifTarget(config["motif"])
    target: Target = motif
    if aim["kind"] == "gc":
        target = GCTarget(float(aim["fraction"]), bool(aim["below"]))
    elif aim["kind"] != "motif":
        places = array("places", torch.float64, length, 4)
        words = array("words", torch.float64, 4**WORD)
        predictor = Predictor(places, words, float(aim["cut"]))
        met = array("met", torch.bool, count)
        target = LabelledTarget(str(aim["label"]), tokens, met, sides == HELD_OUT, predictor)
    if not target.met(tokens).any():
        raise ValueError("none of its sequences meets its target")
    return finite(tokens, sides, target, motif.motif, str(config["file"]))
