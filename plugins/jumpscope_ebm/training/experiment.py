"""`ebm.train`: maximum likelihood for a restricted Boltzmann machine.

    loss = mean E(data) + log Z        ∇ log Z = -mean ∇E(chains)

The chains persist from step to step, and take a few sweeps to catch up with each change of weights.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from jumpscope.api import Selection, Shown, param
from jumpscope.kit.modules import with_weights
from jumpscope.kit.training import Progress, Training, TrainingParams
from jumpscope_ebm.analytic import AnalyticInference
from jumpscope_ebm.display.pictures import as_text
from jumpscope_ebm.energies.neural import EXACT_WORK, Rbm
from jumpscope_ebm.files.bits import resembles_bits
from jumpscope_ebm.inference import Inference, MarkovInference
from jumpscope_ebm.models import SHELF, TENSORS
from jumpscope_ebm.training import panels
from jumpscope_ebm.training.data import BUILT_IN, load_data
from jumpscope_ebm.training.likelihood import log_partition

BATCH = 128
SUMMED_WORK = 2**18
"""Up to this many (bitstrings × hidden bits) the gradient of log Z is exact, with no chains."""
REDRAWN_WORK = 2**22
"""Up to this many the chains are often redrawn exactly, since sharp modes would trap them."""
QUICK_RUNGS, QUICK_WORK = 200, 2**22
"""For the checks along the way. The report is summed exactly if it can be, or takes `RUNGS`."""
RUNGS = 5000


class TrainParams(TrainingParams):
    data: str = param(
        "digits",
        "Rows of 0 and 1, or of spins: as text, a spreadsheet or a NumPy array.",
        named=lambda: list(BUILT_IN),
        file="Rows of bits (*)",
    )
    steps: int = param(4000, "Optimiser steps.", low=1, high=10**6, log=True, slider=(100, 50_000))
    learning_rate: float = param(
        0.01, "The peak step size.", low=1e-6, high=1.0, log=True, slider=(1e-4, 0.1), live=True
    )
    hidden: int | None = param(
        None,
        "Hidden bits. Auto is 20 for rows of up to 64 bits, which keeps log Z exact, and else 128.",
        low=1,
        high=2048,
        log=True,
        slider=(2, 512),
        label="Hidden bits",
    )
    sweeps: int = param(
        4,
        "Block Gibbs sweeps of the chains at each step.",
        low=1,
        high=100,
        advanced=True,
        live=True,
    )
    column: str | None = param(
        None,
        "The column that holds bitstrings, by name or by number from 1.",
        label="Bits column",
        advanced=True,
        when=lambda p: p.data not in BUILT_IN,
    )
    label: str | None = param(
        None,
        "A column to leave out, by name or by number from 1; or nothing, to keep them all.",
        label="Label column",
        when=lambda p: p.data not in BUILT_IN,
    )
    counts: str | None = param(
        None,
        "The column that says how often each row was seen, by name or by number; or nothing.",
        label="Counts column",
        advanced=True,
        when=lambda p: p.data not in BUILT_IN,
    )
    sheet: str | None = param(
        None,
        "The sheet to read, if several hold bits.",
        advanced=True,
        when=lambda p: p.data not in BUILT_IN,
    )


class Learner(nn.Module):
    """The machine with its chains [BATCH, n], so that a checkpoint holds both."""

    chains: Tensor

    def __init__(self, bits: int, hidden: int) -> None:
        super().__init__()
        self.rbm = Rbm(torch.empty(hidden, bits), torch.empty(bits), torch.empty(hidden))
        self.register_buffer("chains", torch.empty(BATCH, bits))


class Train(Training[TrainParams, Learner]):
    id = "ebm.train"
    group = "Bits"
    title = "Learning an energy"
    Params = TrainParams
    shelf = SHELF
    opens = ("ebm.sample", "model", {"energy": "rbm", "sampler": "block"})

    @staticmethod
    def recognises(head: str) -> float:
        return 0.8 * resembles_bits(head)

    def prepare(self) -> None:
        super().prepare()
        params = self.params
        choices = params.model_dump(include={"column", "label", "counts", "sheet"})
        self.data = load_data(params.data, self.device, **choices)
        self.hidden = params.hidden or (20 if self.data.bits <= 64 else 128)
        self._scored: tuple[object, dict[str, float]] | None = None

    def understood(self) -> Mapping[str, str]:
        return self.data.facts

    def build(self) -> Learner:
        return Learner(self.data.bits, self.hidden)

    def initialise(self, network: Learner) -> None:
        """Start as independent bits with the data's frequencies."""
        network.rbm.weight.mul_(0.1)
        network.rbm.visible_bias.copy_(self.data.log_odds)
        uniform = self.draws.uniform("chains", 0, BATCH, self.data.bits)
        network.chains.copy_(uniform < self.data.log_odds.sigmoid())

    def _batch(self, rows: Tensor, stream: str, index: int) -> Tensor:
        return rows[self.draws.integers(stream, index, len(rows), BATCH)].float()

    def _inference(self, network: Learner, index: int) -> Inference:
        seed = self.draws.generator("sweeps", index).initial_seed()
        work = self.hidden * 2**self.data.bits
        if work <= SUMMED_WORK:
            return AnalyticInference(network.rbm, seed=seed)
        start = network.chains
        if work <= REDRAWN_WORK and index % (work // SUMMED_WORK) == 0:
            with torch.no_grad():
                start = AnalyticInference(network.rbm, seed=seed).sample(BATCH).to(start)
        burn_in = self.params.sweeps - 1
        return MarkovInference(network.rbm, 1.0, BATCH, seed, burn_in=burn_in, start=start)

    def loss(self, network: Learner, index: int) -> Tensor:
        """Its gradient is the likelihood's. log Z is too dear for every step, so its value is
        the training loss less the held-out loss, in which log Z cancels."""
        rbm, model = network.rbm, self._inference(network, index)
        loss = rbm(self._batch(self.data.training, "batch", index)).mean()
        loss = loss + model.log_partition_gradient()
        with torch.no_grad():
            network.chains.copy_(
                model.states if isinstance(model, MarkovInference) else model.sample(BATCH)
            )
            held_out = rbm(self._batch(self.data.held_out, "held out", index)).mean()
        return loss - held_out

    def held_out_loss(self, network: Learner) -> float:
        log_z, _ = log_partition(network.rbm, self.data.log_odds, QUICK_RUNGS, QUICK_WORK)
        return float(network.rbm(self.data.held_out.float()).mean()) + log_z

    def stored(self, weights: Mapping[str, Tensor]) -> Mapping[str, Tensor]:
        return {name: weights[f"rbm.{name}"] for name in TENSORS}

    def config(self) -> Mapping[str, Any]:
        return {"energy": "rbm", "bits": self.data.bits, "hidden": self.hidden}

    def describe(self) -> str:
        return (
            f"A restricted Boltzmann machine for `ebm.sample`, with {self.data.bits:,} visible and "
            f"{self.hidden:,} hidden bits. Log-likelihoods are in nats a row, on held-out rows; an "
            f"error of 0 means that log Z was summed exactly.\n\nData: {self.data.about}"
        )

    def samples(self, state: Progress[Learner]) -> list[str]:
        return as_text(state.best["chains"])

    def report(self, state: Progress[Learner]) -> dict[str, float]:
        if self._scored is None or self._scored[0] is not state.best:
            rbm, data = with_weights(self.build, state.best, self.device).rbm, self.data
            log_z, error = log_partition(rbm, data.log_odds, RUNGS, EXACT_WORK)
            figures = {
                "log_likelihood": -float(rbm(data.held_out.float()).mean()) - log_z,
                "log_likelihood_error": error,
                "independent_log_likelihood": data.independent_log_likelihood,
                "rows": len(data.table.rows),
                "bits": data.bits,
            }
            self._scored = state.best, figures
        return self._scored[1]

    def show(self, state: Progress[Learner], selection: Selection) -> Iterable[Shown]:
        return panels.show(self.data, state, state.network.rbm, state.network.chains, self.steps)
