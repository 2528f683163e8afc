"""Turns a slot's entry, built in or anyone's, into an `Energy` or a `Kernel`."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias

import torch
from torch import nn

from jumpscope import InputError
from jumpscope.kit.draws import Draws
from jumpscope_ebm.energies.base import CPU, Energy, ModuleEnergy, widest
from jumpscope_ebm.files.versions import version
from jumpscope_ebm.kernels.base import Kernel, Step, StepKernel, Tuning
from jumpscope_ebm.models import SHELF
from jumpscope_ebm.settings import EnergyParams
from jumpscope_ebm.truth import Truth

EnergyEntry: TypeAlias = Callable[[EnergyParams, Draws], nn.Module]
"""Makes, on the CPU, a module from bits [batch, n] to energies [batch], whose `bits` is n."""
SamplerEntry: TypeAlias = Step | type[Kernel]


def load_energy(entry: EnergyEntry, params: EnergyParams, device: torch.device) -> Truth:
    """The chosen energy with its exact answers, kept until its settings or its file change."""
    own = EnergyParams(**{name: getattr(params, name) for name in EnergyParams.model_fields})
    source = SHELF.find(own.model) if own.energy == "rbm" else own.path
    return _load(entry, own, device, (source, version(source)) if source else ())


@lru_cache(maxsize=4)
def _load(entry: EnergyEntry, params: EnergyParams, device: torch.device, _: object) -> Truth:
    module = entry(params, Draws(params.instance, CPU))
    bits = getattr(module, "bits", None)
    if not isinstance(module, nn.Module) or not isinstance(bits, int):
        message = f"{params.energy} must be a torch module with its number of bits in `bits`"
        raise InputError(message, "energy")
    energy = module if isinstance(module, Energy) else ModuleEnergy(module, bits)
    if energy.dtype == torch.float64:
        energy = energy.to(widest(device))
    return Truth(energy.to(device).requires_grad_(False), device)


def make_kernel(
    entry: SamplerEntry, energy: Energy, draws: Draws, tuning: Tuning | None = None
) -> Kernel:
    if isinstance(entry, type):
        kernel: Kernel = entry(energy, draws, tuning)
        return kernel
    return StepKernel(energy, draws, entry)
