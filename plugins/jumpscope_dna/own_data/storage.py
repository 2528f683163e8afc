"""How a model that was trained on a user's file is stored.

The model keeps its target, and the predictor of that if it is a label. The sequences go to a
reference file beside it, which is not handed out. In format version 1 they were in the model.
"""

import hashlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from jumpscope_dna.alphabet import MASK, Tokens
from jumpscope_dna.datasets import HELD_OUT, MAX_BASES, TRAINING, Dataset, finite
from jumpscope_dna.predictor import WORD, Predictor
from jumpscope_dna.targets import GCTarget, LabelledTarget, MotifTarget, Target, Verdicts
from jumpscope_dna.truth.law import Empirical

PREFIX = "data/"
SEQUENCES = f"{PREFIX}sequences"


class Packed(NamedTuple):
    """What to add to the model's `config` and `tensors`, and the `reference` file's tensors."""

    config: dict[str, Any]
    tensors: dict[str, Tensor]
    reference: dict[str, Tensor]


def _tensors(**arrays: Any) -> dict[str, Tensor]:
    return {PREFIX + name: torch.from_numpy(array.copy()) for name, array in arrays.items()}


def digest(reference: Mapping[str, Tensor]) -> str:
    """By which a model knows its own reference."""
    parts = (reference[name].to(torch.uint8).numpy().tobytes() for name in sorted(reference))
    return hashlib.sha256(b"".join(parts)).hexdigest()


def packed(data: Dataset) -> Packed:
    assert isinstance(data.law, Empirical)
    (target,) = data.targets.values()
    tensors, reference = {}, _tensors(sequences=data.law.sequences, sides=data.sides)
    aim: dict[str, Any] = {"kind": "motif"}
    if isinstance(target, GCTarget):
        aim = {"kind": "gc", "fraction": target.fraction, "below": target.below}
    elif isinstance(target, LabelledTarget):
        predictor = target.predictor
        aim = {"kind": "label", "label": target.label, "cut": predictor.cut}
        aim["verdicts"] = target.verdicts
        tensors = _tensors(places=predictor.places, words=predictor.words)
        reference |= _tensors(met=target.outcomes)
    config = {"file": data.about, "motif": data.motif, "target": aim}
    return Packed(config | {"reference": digest(reference)}, tensors, reference)


def unpacked(config: Mapping[str, Any], tensors: Mapping[str, Tensor]) -> Dataset:
    """From a model's tensors and, if it is there, its reference's.

    Raises KeyError, TypeError or ValueError if they are not what `packed` gives.
    """

    def array(name: str, dtype: torch.dtype, *shape: int) -> Any:
        if not shape[0]:
            return torch.empty(shape, dtype=dtype, device="cpu").numpy()
        tensor = tensors[PREFIX + name]
        if (tensor.dtype, tensor.shape) != (dtype, shape):
            raise ValueError(f"its {name} have the wrong type or shape")
        return tensor.numpy()

    count, length, aim = len(tensors.get(SEQUENCES, ())), config["length"], config["target"]
    if count * length > MAX_BASES:
        raise ValueError(f"it holds more than {MAX_BASES:,} bases")
    tokens: Tokens = array("sequences", torch.uint8, count, length)
    sides = array("sides", torch.uint8, count)
    if count and ((tokens >= MASK).any() or not np.isin([TRAINING, HELD_OUT], sides).all()):
        raise ValueError("its sequences are not DNA, split in two")
    motif = MotifTarget(config["motif"])
    target: Target = motif
    if aim["kind"] == "gc":
        target = GCTarget(float(aim["fraction"]), bool(aim["below"]))
    elif aim["kind"] != "motif":
        places = array("places", torch.float64, length, 4)
        words = array("words", torch.float64, 4**WORD)
        predictor = Predictor(places, words, float(aim["cut"]))
        met, held = array("met", torch.bool, count), sides == HELD_OUT
        verdicts = aim.get("verdicts") or Verdicts.of(predictor, tokens[held], met[held])
        label, verdicts = str(aim["label"]), Verdicts(*map(int, verdicts))
        target = LabelledTarget(label, tokens, met, predictor, verdicts)
    if count and not target.met(tokens).any():
        raise ValueError("none of its sequences meets its target")
    return finite(tokens, sides, target, motif.motif, str(config["file"]))
