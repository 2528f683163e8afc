"""Where tensors live. Importing this imports torch."""

import torch

from jumpscope.api import InputError

# Once it has freed a block this large, glibc keeps smaller ones instead of returning each to the
# system. Faulting their pages in again would take as long as a step's arithmetic.
torch.empty(24 * 2**20, dtype=torch.uint8, device="cpu")


def available() -> list[str]:
    """The devices here, best first."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    return [name for name, found in present.items() if found] + ["cpu"]


def resolve(name: str) -> torch.device:
    names = available()
    names += [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if name != "auto" and name not in names:
        raise InputError(f"device must be one of auto, {', '.join(names)}; got {name!r}")
    return torch.device(names[0] if name == "auto" else name)
