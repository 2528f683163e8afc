"""For those who add an energy or a sampler: the templates, and the checks on a few bits.

A kernel P leaves p stationary if Σ_x p(x) P(x, y) = p(y) for every y. P is measured by stepping
many chains from every state, so nothing need be known of how the kernel works.
"""

from pathlib import Path

import torch
from torch import Tensor

from jumpscope.api import Flaw, InputError, Miniature, Slot
from jumpscope.kit.draws import Draws
from jumpscope.kit.laws import require_shape
from jumpscope_ebm.choices import kobe, mlp
from jumpscope_ebm.energies.base import CPU, Energy, ModuleEnergy
from jumpscope_ebm.energies.spins import Ising
from jumpscope_ebm.enumeration import Spectrum, bitstrings, place_values
from jumpscope_ebm.estimating.experiment import Partition
from jumpscope_ebm.kernels.base import Kernel
from jumpscope_ebm.sampling.experiment import Sample
from jumpscope_ebm.settings import ENERGY_SLOT, SAMPLER_SLOT, EnergyParams
from jumpscope_ebm.slots import EnergyEntry, SamplerEntry, make_kernel
from jumpscope_ebm.training.experiment import Train

TEMPLATES = Path(__file__).with_name("templates")
BITS, BETA = 4, 0.7
CHAINS_A_STATE = 1024
"""At each of `BITS` steps, so that a sampler that goes by the step's index visits every site."""
SIGMAS = 5.0


def small_energies() -> dict[str, Energy]:
    settings, draws = EnergyParams(size=BITS), Draws(0, CPU)
    return {
        "a 2 × 2 Ising lattice in a field": Ising(2, coupling=0.3, field=0.4),
        "a spin glass": kobe(settings, draws),
        "a neural energy": mlp(settings, draws),
    }


def measured_matrix(kernel: Kernel) -> Tensor:
    """P [from, to], as the shares of the chains that made each move."""
    states = 2**BITS
    origins = torch.arange(states, device=CPU).repeat_interleave(CHAINS_A_STATE)
    bits = bitstrings(origins, BITS).float()
    counts = torch.zeros(states * states, dtype=torch.float64, device=CPU)
    for index in range(BITS):
        moved = require_shape(kernel.step(bits.clone(), BETA, index), bits.shape, "new bits")
        if not ((moved == 0) | (moved == 1)).all():
            raise Flaw("It must return bits, 0 or 1. From spins s, they are (1 - s) / 2.")
        targets = (moved.long() * place_values(BITS, CPU)).sum(1)
        counts += (origins * states + targets).bincount(minlength=states * states)
    return counts.view(states, states) / (BITS * CHAINS_A_STATE)


def _require_stationary(model: str, law: Tensor, matrix: Tensor) -> None:
    tries = BITS * CHAINS_A_STATE
    after = law @ matrix
    errors = (law.square() @ (matrix * (1 - matrix) + 1 / tries) / tries).sqrt()
    sigmas = (after - law).abs() / errors
    if sigmas[worst := int(sigmas.argmax())] > SIGMAS:
        raise Flaw(
            f"On {model} at β = {BETA}, one step from the exact law takes the state "
            f"{worst:0{BITS}b} from probability {law[worst]:.4f} to {after[worst]:.4f}, which is "
            f"{sigmas[worst]:.0f} standard errors. Look at the acceptance ratio: it is "
            "exp(-β ΔE) q(x | x') / q(x' | x), and the reverse proposal q(x | x') is worked out "
            "at the proposed state. Each chain also needs draws of its own."
        )


def _require_connected(model: str, matrix: Tensor) -> None:
    reached = (matrix + torch.eye(len(matrix), device=CPU)).matrix_power(len(matrix)) > 0
    if not reached.all():
        origin, target = (~reached).nonzero()[0].tolist()
        raise Flaw(
            f"On {model}, no run of steps leads from {origin:0{BITS}b} to {target:0{BITS}b}, so "
            "the answer depends on the start. Look for bits, or moves, that are never proposed."
        )


def samples_the_exact_law(entry: SamplerEntry) -> str:
    """A sampler may refuse an energy that it does not suit, by `InputError`."""
    tried, refusal = 0, ""
    for model, energy in small_energies().items():
        try:
            matrix = measured_matrix(make_kernel(entry, energy, Draws(0, CPU)))
        except InputError as error:
            refusal = str(error)
            continue
        _require_stationary(model, Spectrum(energy).probabilities(BETA), matrix)
        _require_connected(model, matrix)
        tried += 1
    if not tried:
        raise Flaw(f"It ran on none of three small energies: {refusal}.")
    return f"{tried} energies of {BITS} bits"


def is_an_energy(entry: EnergyEntry) -> str | None:
    draws = Draws(0, CPU)
    module = entry(EnergyParams(size=BITS), draws)
    size = getattr(module, "bits", None)
    if not isinstance(module, torch.nn.Module) or not isinstance(size, int):
        raise Flaw("It must give a torch module whose attribute `bits` is the number of bits.")
    bits = (draws.uniform("bits", 0, 7, size) < 0.5).float()
    result = module(bits)
    result = result.squeeze(-1) if isinstance(result, Tensor) else result
    energies = require_shape(result, (len(bits),), "an energy for each row of bits")
    if not energies.isfinite().all():
        raise Flaw("Some energies are not finite. Give a forbidden state a large finite one.")
    alone = torch.cat([module(row[None]).flatten() for row in bits])
    if not torch.allclose(alone, energies, rtol=1e-3, atol=1e-3):
        raise Flaw(
            "A bitstring's energy depends on the others in its batch. Look for a sum, mean or "
            "roll with no dimension named, or for dropout or batch norm in training mode."
        )
    flips = (module if isinstance(module, Energy) else ModuleEnergy(module, size)).taylor(bits)[1]
    if not flips.isfinite().all():
        raise Flaw("Its gradient is not finite at 0 or 1. Look for a root or a logarithm of a bit.")
    return None if flips.any() else "it has no gradient, so GWG and DMALA will propose blindly"


SLOTS = [
    Slot(
        SAMPLER_SLOT,
        "A Markov kernel on bitstrings",
        "ebm.sample",
        template=TEMPLATES / "sampler.txt",
        checks={"the exact law is stationary, and all of it is reached": samples_the_exact_law},
    ),
    Slot(
        ENERGY_SLOT,
        "An energy on bitstrings",
        "ebm.sample",
        template=TEMPLATES / "energy.txt",
        checks={"each bitstring has one finite energy": is_an_energy},
    ),
]
CHECKS = [
    Miniature(Sample, {"size": 2, "chains": 4, "burn_in": 0, "steps": 8}),
    Miniature(Partition, {"size": 3}),
    Miniature(Train, {"hidden": 4}),
]
