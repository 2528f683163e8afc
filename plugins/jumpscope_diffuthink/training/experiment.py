"""`text.train`: fit a denoiser to a text."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from jumpscope.api import Panel, Selection, Shown, Table
from jumpscope.kit.cards import plain
from jumpscope.kit.modules import with_weights
from jumpscope.kit.training import Progress, Training
from jumpscope_diffuthink import models
from jumpscope_diffuthink.network import Config, Denoiser
from jumpscope_diffuthink.objective import corrupt, in_runs
from jumpscope_diffuthink.training.corpus import BOUNDARY, HELD_OUT_ROWS, is_text
from jumpscope_diffuthink.training.evaluation import PERCENTS, QUICK_ROWS, Evaluation
from jumpscope_diffuthink.training.markup import SUBTITLES, not_prose
from jumpscope_diffuthink.training.memory import Memory
from jumpscope_diffuthink.training.muon import Muon
from jumpscope_diffuthink.training.params import GRAMMAR, TrainParams
from jumpscope_diffuthink.training.preview import Preview, examples
from jumpscope_diffuthink.training.source import data_size, read_source


class Train(Training[TrainParams, Denoiser]):
    id = "text.train"
    group = "Text"
    title = "Training a byte-level denoiser"
    Params = TrainParams
    shelf = models.SHELF
    opens = ("text.infill", "model")

    @staticmethod
    def recognises(head: str) -> float:
        """Any text will do, if no other experiment knows its format."""
        return 0.95 if not_prose(head) == SUBTITLES else 0.1

    def prepare(self) -> None:
        super().prepare()
        params = self.params
        self.base = None
        sizes = params.width, params.heads, params.layers
        if params.start_from:
            self.base = models.find(params.start_from, self.device, "start_from").network
            sizes = self.base.config.width, self.base.config.heads, self.base.config.layers
        self.shape = Config(*sizes, params.length + 2, BOUNDARY)
        self.memory = Memory(self.shape, data_size(params), self.device)
        self.memory.require(params.batch)
        self.source = read_source(params, self.draws)
        self.evaluation = Evaluation(self.source, self.draws, self.memory)
        self._latest: tuple[object, Preview] | None = None

    def understood(self) -> Mapping[str, str]:
        return self.source.facts

    def build(self) -> Denoiser:
        return Denoiser(self.shape)

    def initialise(self, network: Denoiser) -> None:
        if self.base is not None:
            network.load_state_dict(self.base.state_dict())
        if self.source.teacher:  # The posterior does not depend on the noise level.
            for part in (network.time_mlp, *(block.time for block in network.layers)):
                part.requires_grad_(False)

    def optimisers(self, network: Denoiser) -> list[torch.optim.Optimizer]:
        adam, muon = super().optimisers(network)
        return [adam, Muon(muon.param_groups[0]["params"])]

    def loss(self, network: Denoiser, index: int) -> Tensor:
        clean = self.source.corpus.batch(self.draws, index, self.params.batch)
        rows = len(clean)
        # Evenly spaced noise levels, with one random shift, make a step's loss less variable.
        spread = torch.arange(rows, device=self.device) / rows
        noise = self.source.corpus.noise((spread + self.draws.uniform("noise", index, 1)) % 1)
        uniform = in_runs(self.draws.uniform("masks", index, *clean.shape))
        noisy = corrupt(clean, is_text(clean), noise, uniform)
        return self.evaluation.batch_loss(network, clean, noisy, index)

    def held_out_loss(self, network: Denoiser) -> float:
        return self.evaluation.loss(network)

    def config(self) -> Mapping[str, Any]:
        data = {
            "grammar": self.params.data == GRAMMAR,
            "typical_length": self.evaluation.typical_length,
        }
        return asdict(self.shape) | data

    def describe(self) -> str:
        return (
            f"A byte-level denoiser for `text.infill`, for texts of up to {self.params.length} "
            "bytes. `accuracy_N` is the share of masked bytes that it gets right with N% masked, "
            f"on {HELD_OUT_ROWS:,} held-out examples.\n\nData: {plain(self.source.about)} "
            + plain(self.params.credit)
        ).strip()

    def stored(self, weights: Mapping[str, Tensor]) -> Mapping[str, Tensor]:
        return {name: tensor.half() for name, tensor in weights.items()}

    def _preview(self, state: Progress[Denoiser]) -> Preview:
        """Of the best weights so far, as they would be saved; made again only when they change."""
        if self._latest is None or self._latest[0] is not state.best:
            network = with_weights(self.build, self.stored(state.best), self.device)
            self._latest = state.best, Preview(network, self.evaluation, self.draws)
        return self._latest[1]

    def _ceiling(self, rows: int) -> dict[int, float]:
        known = self.params.data == GRAMMAR
        return {
            percent: self.evaluation.best_accuracy(percent, rows) for percent in PERCENTS if known
        }

    @cached_property
    def _quick_ceiling(self) -> list[float]:
        return list(self._ceiling(QUICK_ROWS).values())

    def samples(self, state: Progress[Denoiser]) -> list[str]:
        return self._preview(state).written

    def show(self, state: Progress[Denoiser], selection: Selection) -> Iterable[Shown]:
        preview, begun = self._preview(state), bool(state.losses)
        yield Panel(
            "What was read",
            Table(["", ""], list(self.understood().items())),
            "If this is right, press Train.",
            extra=begun,
        )
        yield Panel(
            "Examples",
            lambda: Table(["text"], [[text] for text in examples(self.evaluation.clean)]),
            "A few of those kept for testing.",
            width=1.6,
            extra=begun,
        )
        if begun:
            yield self.loss_panel(state, "nats per masked byte")
            yield Panel(
                "Samples",
                lambda: Table(["text"], [[text] for text in preview.written]),
                "Written from nothing but holes, with the best weights so far.",
                width=1.6,
            )
        yield Panel(
            "Accuracy",
            lambda: preview.accuracy_bars(self._quick_ceiling),
            f"Masked bytes guessed right, in {QUICK_ROWS} test examples.",
        )
        yield Panel(
            "Guesses",
            lambda: preview.guesses,
            "Test examples with half their bytes hidden, and the likeliest byte for each.",
            width=1.6,
        )

    def report(self, state: Progress[Denoiser]) -> dict[str, float]:
        network = self._preview(state).network
        return {
            **{
                f"accuracy_{n}": self.evaluation.accuracy(network, n, HELD_OUT_ROWS)
                for n in PERCENTS
            },
            **{f"exact_accuracy_{n}": best for n, best in self._ceiling(HELD_OUT_ROWS).items()},
            "loss": self.evaluation.loss(network),
        }
