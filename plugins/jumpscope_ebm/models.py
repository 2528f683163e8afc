"""Trained restricted Boltzmann machines on disk."""

from pathlib import Path

from jumpscope import InputError
from jumpscope.kit.weights import Shelf, read_weights
from jumpscope_ebm.energies.neural import Rbm

SHELF = Shelf("ebm")
TENSORS = ("weight", "visible_bias", "hidden_bias")


def load_rbm(path: Path) -> Rbm:
    """On the CPU."""
    try:
        _, tensors = read_weights(path, SHELF.family)
    except InputError as error:
        raise InputError(str(error), "model") from error
    if sorted(tensors) != sorted(TENSORS):
        raise InputError(f"{path.name} must hold just {', '.join(TENSORS)}", "model")
    weight, visible, hidden = (tensors[name].float() for name in TENSORS)
    if weight.ndim != 2 or weight.shape != (*hidden.shape, *visible.shape) or not weight.numel():
        raise InputError(f"the shapes of the tensors in {path.name} do not fit together", "model")
    if not all(part.isfinite().all() for part in (weight, visible, hidden)):
        raise InputError(f"{path.name} holds weights that are not finite", "model")
    return Rbm(weight, visible, hidden)
