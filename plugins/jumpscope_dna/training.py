"""`dna.train`: fit the denoiser and the classifiers together."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from jumpscope.api import Panel, Selection, Shown, param
from jumpscope.kit.draws import Draws
from jumpscope.kit.modules import with_weights
from jumpscope.kit.training import Progress, Training, TrainingParams
from jumpscope_dna.alphabet import Tokens, decode
from jumpscope_dna.datasets import BUILT_IN, built_in
from jumpscope_dna.diffusion import pictures
from jumpscope_dna.diffusion.classifiers import CLASSIFIERS
from jumpscope_dna.diffusion.denoiser import NO_LABEL, label_of
from jumpscope_dna.diffusion.figures import Reference, measure
from jumpscope_dna.diffusion.guidance import Guide, exact
from jumpscope_dna.diffusion.losses import classifier_loss, corrupt, denoiser_loss
from jumpscope_dna.diffusion.model import MAX_LENGTH, MIN_LENGTH, SHELF, Model, Network
from jumpscope_dna.diffusion.networks import Networks
from jumpscope_dna.diffusion.samplers import Events

DENOISER_BASES = 1024
"""The denoiser's batch, in bases. The classifiers cost far less, and take `CLASSIFIER_BATCH` rows."""
CLASSIFIER_BATCH = 1024
LABEL_DROP = 0.5
PREVIEW_SAMPLES = 128
HELD_OUT_ROWS = 4096


class TrainParams(TrainingParams):
    data: str = param("splice", "The sequences to learn from.", named=lambda: list(BUILT_IN))
    length: int | None = param(
        None, "Bases in a sequence.", low=MIN_LENGTH, high=MAX_LENGTH, unset="the data's own"
    )
    steps: int = param(2000, "Optimiser steps.", low=1, high=10**6, log=True, slider=(100, 20_000))


class Train(Training[TrainParams, Network]):
    id = "dna.train"
    group = "DNA"
    title = "Training a denoiser and its classifiers"
    Params = TrainParams
    shelf = SHELF

    def prepare(self) -> None:
        super().prepare()
        self.data = built_in(self.params.data, self.params.length)
        training, held_out = self.data.split()
        self.sequences = len(training) + len(held_out)
        self.training = self._labelled(training)
        self.held_out = self._labelled(held_out[:: -(-len(held_out) // HELD_OUT_ROWS)])
        self._preview: tuple[object, Tokens] | None = None

    def _labelled(self, sequences: Tokens) -> tuple[Tensor, Tensor]:
        met = np.stack([target.met(sequences) for target in self.data.targets.values()], 1)
        return torch.tensor(sequences, device=self.device), torch.tensor(met, device=self.device)

    def build(self) -> Network:
        return Network(self.data)

    def _losses(
        self, network: Network, clean: Tensor, met: Tensor, rows: int, draws: Draws, step: int
    ) -> dict[str, Tensor]:
        """Each network's loss; the denoiser sees the first `rows` only."""
        few = clean[:rows]
        target = draws.integers("label", step, met.shape[1], len(few))
        labels = label_of(target, met[:rows].gather(1, target[:, None])[:, 0])
        labels = torch.where(draws.uniform("drop", step, len(few)) < LABEL_DROP, NO_LABEL, labels)
        noisy = corrupt(few, draws, step, fewest=1)
        losses = {"denoiser": denoiser_loss(network.denoiser, few, noisy, labels)}
        noisy = corrupt(clean, draws, step, fewest=0)
        for column, name in enumerate(self.data.targets):
            for kind in CLASSIFIERS:
                classifier = network.classifier(name, kind)
                losses[f"{name}_{kind}"] = classifier_loss(classifier, noisy, met[:, column])
        return losses

    def loss(self, network: Network, index: int) -> Tensor:
        clean, met = self.training
        batch = self.draws.integers("batch", index, len(clean), CLASSIFIER_BATCH)
        rows = max(DENOISER_BASES // clean.shape[1], 16)
        losses = self._losses(network, clean[batch].long(), met[batch], rows, self.draws, index)
        return torch.stack(list(losses.values())).sum()

    def _held_out_losses(self, network: Network) -> dict[str, float]:
        clean, met = self.held_out
        order = Draws(0, self.device).uniform("held out", 0, len(clean)).argsort()
        rows = 16 * DENOISER_BASES // clean.shape[1]
        losses = self._losses(network, clean[order].long(), met[order], rows, Draws(0, self.device), 0)
        return {name: loss.item() for name, loss in losses.items()}

    def held_out_loss(self, network: Network) -> float:
        return sum(self._held_out_losses(network).values())

    def config(self) -> Mapping[str, Any]:
        return {"data": self.params.data, "length": self.data.law.length}

    def describe(self) -> str:
        targets = "; ".join(target.label for target in self.data.targets.values())
        return (
            "A masked denoiser for `dna.guidance`, with an MLP and a pooled classifier for each "
            f"target ({targets}). Losses are in nats, on held-out sequences.\n\n"
            f"Data: {self.data.about}"
        )

    def _best(self, state: Progress[Network]) -> Model:
        return Model(with_weights(self.build, state.best, self.device), self.data)

    def _sample(self, state: Progress[Network]) -> Tokens:
        """Guided samples from the best weights so far, drawn again only when those change."""
        if self._preview is None or self._preview[0] is not state.best:
            networks = Networks.learned(self._best(state), next(iter(self.data.targets)), "mlp")
            shape = PREVIEW_SAMPLES, self.data.law.length
            paths = Events(Guide(networks, exact, 1.0), self.draws, *shape).finish()
            self._preview = state.best, paths.tokens.numpy(force=True)
        return self._preview[1]

    def samples(self, state: Progress[Network]) -> list[str]:
        return decode(self._sample(state))

    def show(self, state: Progress[Network], selection: Selection) -> Iterable[Shown]:
        truth = Reference.of(self.data, next(iter(self.data.targets)))
        tokens = self._sample(state)
        yield self.loss_panel(state, "total loss (nats)")
        yield Panel(
            "Samples",
            lambda: pictures.sample_grid(tokens, truth.target),
            f"Guided to {truth.target.label}, with the best weights so far.",
        )
        yield pictures.logo_panel(tokens, truth)
        yield pictures.gc_panel(tokens, truth)

    def report(self, state: Progress[Network]) -> dict[str, float]:
        losses = self._held_out_losses(self._best(state).network)
        target = next(iter(self.data.targets.values()))
        return {
            "sequences": self.sequences,
            "loss": sum(losses.values()),
            **{f"{name}_loss": loss for name, loss in losses.items()},
            "target_rate": measure(self._sample(state), self.data.motif, target)["target_rate"],
        }
