"""Training as an experiment: one optimiser step a step, with held-out checks and a model card."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from jumpscope.api import Axis, Experiment, InputError, Lines, Panel, Params, Plot, param
from jumpscope.kit.cards import model_card
from jumpscope.kit.files import require_writable, user_path, write_atomically
from jumpscope.kit.modules import with_random_weights
from jumpscope.kit.transformer import Block
from jumpscope.kit.weights import Shelf, read_weights, reference_path, write_weights

CHECKS = 40
"""Held-out evaluations in a run."""
CHECKPOINT = "training checkpoint"
WARM_UP, COOL_DOWN = 0.02, 0.6
"""The shares of a run over which the learning rate rises from 0, and falls back to it."""


class TrainingParams(Params):
    """Subclasses redeclare `data` and `steps` with their own defaults and limits."""

    data: str
    steps: int
    learning_rate: float = param(
        3e-3, "The peak step size.", low=1e-6, high=1.0, log=True, slider=(1e-4, 0.1), live=True
    )
    out: str | None = param(
        None,
        "Where to save the model; by default it goes to your data folder and the model menu.",
        unset="your data folder",
        advanced=True,
        live=True,
    )
    overwrite: bool = param(False, "Allow replacing the file at out.", advanced=True, live=True)


P = TypeVar("P", bound=TrainingParams)
M = TypeVar("M", bound=nn.Module)


@dataclass
class Progress(Generic[M]):
    """`held_out` maps a step to its loss; `best` holds the weights at the lowest of those."""

    network: M
    optimisers: list[torch.optim.Optimizer]
    held_out: dict[int, float] = field(default_factory=dict)
    best: dict[str, Tensor] = field(default_factory=dict)
    fetched: list[float] = field(default_factory=list)
    pending: list[Tensor] = field(default_factory=list)
    """The latest losses, which stay on the device until they are asked for."""

    @property
    def losses(self) -> list[float]:
        if self.pending:
            self.fetched += torch.stack(self.pending).tolist()
            self.pending = []
        return self.fetched


class Training(Experiment[P, Progress[M]]):
    """Subclasses load their data in `prepare`, after calling this one, and fill in the rest."""

    kind = "training"
    name = "Train"
    pace = 1e6
    shelf: ClassVar[Shelf]

    @abstractmethod
    def build(self) -> M:
        """The network, whose weights are then drawn afresh."""

    @abstractmethod
    def loss(self, network: M, index: int) -> Tensor:
        """The loss on the batch of step `index`."""

    @abstractmethod
    def held_out_loss(self, network: M) -> float:
        """The loss on data that is never trained on, with the same draws every time."""

    @abstractmethod
    def config(self) -> Mapping[str, Any]:
        """What to store with the weights so that the network can be rebuilt."""

    @abstractmethod
    def describe(self) -> str:
        """The model card's opening: what the model is, and whose data it learned from."""

    def initialise(self, network: M) -> None:
        """Adjust the freshly drawn weights in place, as by setting biases from the data."""

    def stored(self, weights: Mapping[str, Tensor]) -> Mapping[str, Tensor]:
        """The tensors to save, given the best weights."""
        return weights

    def reference(self) -> Mapping[str, Tensor]:
        """Any of the user's data to keep. It is saved beside the model, and never in it."""
        return {}

    @classmethod
    def for_handing_out(cls, model: Path) -> bytes:
        """A saved model's content, less any training data that it holds."""
        return model.read_bytes()

    def prepare(self) -> None:
        self.steps = self.params.steps

    def start(self) -> Progress[M]:
        if self.params.out:
            self._destination()  # Refuse now, not after the work.
        network = with_random_weights(self.build, self.draws.generator("initial weights"))
        for block in network.modules():
            if isinstance(block, Block):  # Each starts as the identity.
                for branch in (block.time, block.out, block.down):
                    nn.init.zeros_(branch.weight)
        self.initialise(network)
        state = Progress(network, self.optimisers(network))
        self.evaluate(state)
        return state

    def optimisers(self, network: M) -> list[torch.optim.Optimizer]:
        """Muon for the matrices inside Transformer blocks, AdamW for the rest."""
        blocks = [module for module in network.modules() if isinstance(module, Block)]
        matrices = [p for block in blocks for p in block.parameters() if p.ndim == 2]
        others = [p for p in network.parameters() if all(p is not m for m in matrices)]
        adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.0, fused=True)
        if not matrices:
            return [adam]
        return [adam, torch.optim.Muon(matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw")]

    def step(self, state: Progress[M], index: int) -> Progress[M]:
        done = (index + 0.5) / self.steps
        rate = self.params.learning_rate * min(done / WARM_UP, 1.0, (1 - done) / COOL_DOWN)
        with torch.enable_grad():
            loss = self.loss(state.network, index)
            state.network.zero_grad()
            loss.backward()
        nn.utils.clip_grad_norm_(state.network.parameters(), 1.0)
        for optimiser in state.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = rate
            optimiser.step()
        state.pending.append(loss.detach())
        if (index + 1) % max(self.steps // CHECKS, 10) == 0 or index + 1 == self.steps:
            self.evaluate(state)
        return state

    def evaluate(self, state: Progress[M]) -> None:
        """Note the held-out loss, and keep the weights if they are the best so far."""
        loss = self.held_out_loss(state.network)
        if all(loss <= earlier for earlier in state.held_out.values() if np.isfinite(earlier)):
            state.best = {name: t.clone() for name, t in state.network.state_dict().items()}
        state.held_out[len(state.losses)] = loss

    def loss_panel(self, state: Progress[M], label: str = "loss") -> Panel:
        span = max(self.steps // 200, 1)
        smooth = np.reshape(state.losses[: len(state.losses) // span * span], (-1, span)).mean(1)
        curves = [
            Lines((np.arange(len(smooth)) + 1) * span, smooth, label="training", colour="data"),
            Lines(list(state.held_out), list(state.held_out.values()), label="held out"),
        ]
        return Panel(
            "Loss",
            Plot(curves, Axis("step", (0, self.steps)), Axis(label)),
            "The weights with the lowest held-out loss are the ones saved.",
        )

    def _destination(self) -> Path:
        if not self.params.out:
            return self.shelf.unused_path(Path(self.params.data).stem or "model")
        path = user_path(self.params.out)
        require_writable(path, "out")
        for target in (path, _card_path(path), reference_path(path)):
            if target.exists() and not self.params.overwrite:
                raise InputError(f"{target} exists; choose another out, or set overwrite", "out")
        return path

    def save(self, state: Progress[M]) -> Path:
        path = self._destination()
        if len(state.losses) not in state.held_out:
            self.evaluate(state)
        if reference := self.reference():
            write_weights(reference_path(path), f"{self.shelf.family} reference", {}, reference)
        write_weights(path, self.shelf.family, self.config(), self.stored(state.best))
        card = model_card(path.stem, self.describe(), self, len(state.losses), self.report(state))
        write_atomically(_card_path(path), card.encode())
        return path

    def _identity(self) -> dict[str, Any]:
        settings = self.params.model_dump(mode="json", exclude={"out", "overwrite"})
        return {"experiment": self.id, "seed": self.draws.seed, **settings}

    def write_checkpoint(self, state: Progress[M], path: Path) -> None:
        tensors = {f"network/{name}": t for name, t in state.network.state_dict().items()}
        tensors |= {f"best/{name}": t for name, t in state.best.items()}
        for number, optimiser in enumerate(state.optimisers):
            for slot, moments in optimiser.state_dict()["state"].items():
                tensors |= {f"{number}/{slot}/{name}": t for name, t in moments.items()}
        history = {"losses": state.losses, "held_out": list(state.held_out.items())}
        write_weights(path, CHECKPOINT, {"run": self._identity(), **history}, tensors)

    def read_checkpoint(self, path: Path) -> tuple[int, Progress[M]]:
        config, tensors = read_weights(path, CHECKPOINT)
        for name, value in self._identity().items():
            if (stored := config["run"].get(name)) != value:
                raise InputError(f"{path.name} was made with {name}={stored}, not {value}")
        state = self.start()
        state.fetched, state.held_out = config["losses"], dict(config["held_out"])
        state.network.load_state_dict(_under("network", tensors))
        state.best = _under("best", tensors)
        for number, optimiser in enumerate(state.optimisers):
            own = _under(str(number), tensors)
            moments = {int(slot): _under(slot, own) for slot in _folders(own)}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
        return len(state.losses), state


def _card_path(weights: Path) -> Path:
    return weights.with_name(f"{weights.stem}.card.md")


def _folders(names: Iterable[str]) -> set[str]:
    return {name.partition("/")[0] for name in names}


def _under(folder: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    prefix = f"{folder}/"
    return {name[len(prefix) :]: t for name, t in tensors.items() if name.startswith(prefix)}
