"""`dna.train`: fit the denoiser and the classifiers together."""

import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from jumpscope.api import Notice, Panel, Selection, Shown, param
from jumpscope.diffusion.panels.batch import SAMPLES_A_PAGE, sample_grid
from jumpscope.diffusion.sampling import Sampling
from jumpscope.kit.cards import plain
from jumpscope.kit.draws import Draws
from jumpscope.kit.modules import with_weights
from jumpscope.kit.training import Progress, Training, TrainingParams
from jumpscope_dna.alphabet import DNA, MASK, MAX_LENGTH, MIN_LENGTH, Tokens, decode
from jumpscope_dna.datasets import BUILT_IN, built_in
from jumpscope_dna.diffusion import pictures
from jumpscope_dna.diffusion.figures import Reference
from jumpscope_dna.diffusion.losses import all_losses
from jumpscope_dna.diffusion.model import SHELF, Model, Network, without_sequences
from jumpscope_dna.diffusion.networks import Learned
from jumpscope_dna.own_data import formats, loading, preview, storage
from jumpscope_dna.own_data.params import FileParams
from jumpscope_dna.targets import LabelledTarget

DENOISER_BASES = 1024
"""The denoiser's batch, in bases. The classifiers cost far less, and take a batch of their own."""
CLASSIFIER_BATCH = 1024
PREVIEW_SAMPLES = 128
PREVIEW_PAIRS = 2**17
"""Samples times length squared, which is what they cost, while training is still under way."""
HELD_OUT_ROWS = 4096
WHERE_THE_SEQUENCES_ARE = (
    "The model file holds no sequences. They are in the .reference file beside it, which gives "
    "the exact answer and which sampling does not need."
)


class TrainParams(FileParams, TrainingParams):
    data: str = param(
        "splice",
        "The sequences to learn from: FASTA or its kin, an alignment, a list or a table.",
        named=lambda: list(BUILT_IN),
        file="Sequences (*)",
    )
    length: int | None = param(
        None,
        "Bases in a sequence; longer ones are cut into windows.",
        low=MIN_LENGTH,
        high=MAX_LENGTH,
        unset="the data's own",
    )
    steps: int = param(2000, "Optimiser steps.", low=1, high=10**6, log=True, slider=(100, 20_000))


class Train(Training[TrainParams, Network]):
    id = "dna.train"
    group = "DNA"
    title = "Training a denoiser and its classifiers"
    Params = TrainParams
    shelf = SHELF
    opens = ("dna.guidance", "model")

    @staticmethod
    def recognises(head: str) -> float:
        return formats.resemblance(head)

    def prepare(self) -> None:
        super().prepare()
        params = self.params
        self.from_file = params.data not in BUILT_IN
        if self.from_file:
            self.data = loading.load(params.data, params.length, params)
        else:
            self.data = built_in(params.data, params.length)
        self._preview: tuple[object, Tokens] | None = None
        self._lowest: tuple[object, dict[str, float]] | None = None

    def understood(self) -> Mapping[str, str]:
        if not (account := self.data.account):
            target = self.data.targets[self.data.default_target].label
            return {"Data": f"{self.params.data}, which is built in", "Target": target}
        caution = {"Caution": " ".join(account.cautions)} if account.cautions else {}
        return dict([*account.read, *account.use]) | caution

    @cached_property
    def training(self) -> tuple[Tensor, Tensor]:
        return self._labelled(self.data.split()[0])

    @cached_property
    def held_out(self) -> tuple[Tensor, Tensor]:
        sequences = self.data.split()[1]
        if self.from_file:  # A few sequences say more when each is masked in many ways.
            sequences = np.tile(sequences, (math.ceil(CLASSIFIER_BATCH / len(sequences)), 1))
        return self._labelled(sequences[:: math.ceil(len(sequences) / HELD_OUT_ROWS)])

    def _labelled(self, sequences: Tokens) -> tuple[Tensor, Tensor]:
        met = np.stack([target.met(sequences) for target in self.data.targets.values()], 1)
        return torch.tensor(sequences, device=self.device), torch.tensor(met, device=self.device)

    def build(self) -> Network:
        return Network(self.data)

    def initialise(self, network: Network) -> None:
        """A small file overfits before a wild start is undone, so its h starts at 1/2."""
        if self.from_file:
            for name, weights in network.classifiers.named_parameters():
                if name.endswith("weight") and len(weights) == 1:  # an output layer
                    torch.nn.init.zeros_(weights)

    def loss(self, network: Network, index: int) -> Tensor:
        clean, met = self.training
        batch = self.draws.integers("batch", index, len(clean), CLASSIFIER_BATCH)
        rows = max(DENOISER_BASES // clean.shape[1], 16)
        losses = all_losses(network, clean[batch].long(), met[batch], rows, self.draws, index)
        return torch.stack(list(losses.values())).sum()

    def _held_out_losses(self, network: Network) -> dict[str, float]:
        clean, met = self.held_out
        draws = Draws(0, self.device)
        order = draws.uniform("held out", 0, len(clean)).argsort()
        rows = 16 * DENOISER_BASES // clean.shape[1]
        losses = all_losses(network, clean[order].long(), met[order], rows, draws, 0)
        return {name: loss.item() for name, loss in losses.items()}

    def held_out_loss(self, network: Network) -> float:
        return sum(self._held_out_losses(network).values())

    def _best_losses(self, state: Progress[Network]) -> dict[str, float]:
        if self._lowest is None or self._lowest[0] is not state.best:
            self._lowest = state.best, self._held_out_losses(self._best(state).network)
        return self._lowest[1]

    def evaluate(self, state: Progress[Network]) -> None:
        """On a small file the networks overfit at different steps, so each keeps its own best."""
        if not self.from_file or not state.best:
            return super().evaluate(state)
        losses, lowest = self._held_out_losses(state.network), self._best_losses(state)
        if improved := {part: loss for part, loss in losses.items() if loss <= lowest[part]}:
            state.best = state.best | {
                name: tensor.clone()
                for name, tensor in state.network.state_dict().items()
                if name.removeprefix("classifiers.").partition(".")[0] in improved
            }
            self._lowest = state.best, lowest | improved
        state.held_out[len(state.losses)] = sum(losses.values())
        return None

    def config(self) -> Mapping[str, Any]:
        source = storage.packed(self.data).config if self.from_file else {"data": self.params.data}
        return {**source, "length": self.data.length}

    def stored(self, weights: Mapping[str, Tensor]) -> Mapping[str, Tensor]:
        return {**weights, **storage.packed(self.data).tensors} if self.from_file else weights

    def reference(self) -> Mapping[str, Tensor]:
        return storage.packed(self.data).reference if self.from_file else {}

    @classmethod
    def for_handing_out(cls, model: Path) -> bytes:
        return without_sequences(model)

    def describe(self) -> str:
        targets = "; ".join(target.label for target in self.data.targets.values())
        opening = (
            "A masked denoiser for `dna.guidance`, with an MLP and a pooled classifier for each "
            "target ({}). Losses are in nats, on held-out sequences.\n\n"
        )
        if not (account := self.data.account):
            return f"{opening.format(targets)}Data: {self.data.about}"
        facts = "\n".join(
            f"- {name}: {plain(fact)}" for name, fact in (*account.read, *account.use)
        )
        notes = [*account.cautions, *self._caveats, WHERE_THE_SEQUENCES_ARE]
        return f"{opening.format(plain(targets))}{facts}\n\n{plain(' '.join(notes))}"

    @property
    def _caveats(self) -> list[str]:
        return [t.caveat for t in self.data.targets.values() if isinstance(t, LabelledTarget)]

    def _best(self, state: Progress[Network]) -> Model:
        return Model(with_weights(self.build, state.best, self.device), self.data)

    def _sample(self, state: Progress[Network], count: int = PREVIEW_SAMPLES) -> Tokens:
        """Guided samples from the best weights so far, drawn again only when those change."""
        known = self._preview
        if known is None or known[0] is not state.best or len(known[1]) < count:
            learned = Learned(self._best(state), self.data.default_target, "mlp")
            blank = torch.full((self.data.length,), MASK, device=self.device)
            finished = Sampling(learned, blank, count, classifier=learned).finish(self.draws)
            known = self._preview = state.best, finished.tokens.numpy(force=True)
        return known[1]

    def samples(self, state: Progress[Network]) -> list[str]:
        return decode(self._sample(state))

    def show(self, state: Progress[Network], selection: Selection) -> Iterable[Shown]:
        truth, account = Reference.of(self.data, self.data.default_target), self.data.account
        if account and not state.losses:
            yield from preview.preview(self.data, account, truth)
            return
        count = PREVIEW_SAMPLES
        if len(state.losses) < self.steps:
            count = min(PREVIEW_PAIRS // self.data.length**2, count)
        tokens = self._sample(state, max(count, SAMPLES_A_PAGE))
        yield from (Notice(text, calm=True) for text in self._caveats)
        yield self.loss_panel(state, "total loss (nats)")
        yield Panel(
            "Samples",
            lambda: sample_grid(DNA, tokens, truth.target),
            f"{len(tokens)} guided to {truth.target.label}, with the best weights so far.",
        )
        yield pictures.logo_panel(tokens, truth)
        yield pictures.gc_panel(tokens, truth)
        if account:
            yield from preview.account_panels(account, extra=True)

    def report(self, state: Progress[Network]) -> dict[str, float]:
        losses, tokens = self._best_losses(state), self._sample(state)
        target = self.data.targets[self.data.default_target]
        return {
            **({"records": self.data.account.records} if self.data.account else {}),
            "sequences": sum(map(len, self.data.split())),
            "loss": sum(losses.values()),
            **{f"{name}_loss": loss for name, loss in losses.items()},
            "target_rate": float(target.met(tokens).mean()),
            **(target.figures(tokens) if isinstance(target, LabelledTarget) else {}),
        }
