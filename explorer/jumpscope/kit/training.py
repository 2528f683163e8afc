"""Training as an experiment: one optimiser step a step, with held-out checks and a model card."""

import copy
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from jumpscope.api import Axis, Context, Experiment, InputError, Lines, Panel, Params, Plot, param
from jumpscope.api.params import controls_of
from jumpscope.kit.cards import model_card
from jumpscope.kit.data_files import DESTINATION, SEPARATOR, DataFiles, digest_of
from jumpscope.kit.files import require_writable, user_path, write_atomically
from jumpscope.kit.modules import with_random_weights
from jumpscope.kit.transformer import Block
from jumpscope.kit.weights import Shelf, read_weights, reference_path, write_weights

CHECKS = 40
"""Held-out evaluations in a run."""
CHECKPOINT = "training checkpoint"
_REMEMBERED = ("settings", "departures", "saved", "in_step")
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
    settings: dict[str, Any] = field(default_factory=dict)
    """The live settings, and the device, of the latest step."""
    departures: dict[str, str] = field(default_factory=dict)
    """Why the settings alone would not give these weights again, for the card."""
    saved: dict[str, tuple[int, str | None]] = field(default_factory=dict)
    """The step and the digest of each file that this run has been saved to."""
    in_step: bool = False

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

    def __init__(self, params: P, context: Context) -> None:
        super().__init__(params, context)
        self.data_files = DataFiles.of(
            params, getattr(self, "shelf", None), bool(self.prepared_from())
        )

    @classmethod
    def prepared_from(cls) -> set[str]:
        """The live settings whose change calls `prepare` again, on the data that it first read."""
        read_afresh = DESTINATION | ({"learning_rate"} if cls.step is Training.step else set())
        return cls._live() - read_afresh

    @classmethod
    def _live(cls) -> set[str]:
        controls = controls_of(cls.Params.model_construct())
        return {name for name, control in controls.items() if control.live}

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
        self._note_departures(state, index)
        state.in_step = True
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
        state.in_step = False
        return state

    def _note_departures(self, state: Progress[M], index: int) -> None:
        if state.in_step:
            state.departures.setdefault("broken", f"step {index + 1:,} was broken off and retaken")
            del state.losses[index:]
        now = self.params.model_dump(mode="json", include=self._tunable)
        now["device"] = self.device.type
        for name, value in now.items():
            if state.settings.get(name, value) != value:
                words = f"the {name.replace('_', ' ')} was changed at step {index:,}"
                state.departures.setdefault(name, words)
        state.settings = now

    @cached_property
    def _tunable(self) -> set[str]:
        return self._live() - DESTINATION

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

    def destination(self, state: Progress[M]) -> Path:
        """Where `save` would write, or an `InputError`. A run may replace what it wrote itself."""
        own = {
            Path(name): step
            for name, (step, digest) in state.saved.items()
            if digest_of(Path(name)) in (digest, None)
        }
        if not self.params.out:
            same = (path for path, step in own.items() if step == len(state.losses))
            stem = Path(self.params.data.split(SEPARATOR)[-1]).stem or "model"
            path = next((p for p in same if p.parent == self.shelf.user_folder), None)
            path = path or self.shelf.unused_path(stem)
            try:
                require_writable(path)
            except InputError as error:
                raise InputError(f"{error}; set out to save it elsewhere", "out") from None
            return path
        path = user_path(self.params.out)
        require_writable(path, "out")
        replaceable = {target for saved in own for target in _written_with(saved)}
        for target in _written_with(path):
            if data := self.data_files.data_at(target):
                message = f"saving there would destroy the data, {data.path.name}"
                raise InputError(f"{message}; choose another out", "out")
            if target.exists() and not (self.params.overwrite or target.absolute() in replaceable):
                raise InputError(f"{target} exists; choose another out, or set overwrite", "out")
        return path

    def save(self, state: Progress[M]) -> Path:
        path, step = self.destination(state), len(state.losses)
        if step not in state.held_out:  # On a copy, or this check might outdo the later ones.
            state = copy.copy(state)
            state.held_out, state.best = dict(state.held_out), dict(state.best)
            self.evaluate(state)
        name = str(path.absolute())
        state.saved.setdefault(name, (step, None))
        if reference := self.reference():
            write_weights(reference_path(path), f"{self.shelf.family} reference", {}, reference)
        write_weights(path, self.shelf.family, self.config(), self.stored(state.best))
        state.saved[name] = step, digest_of(path)
        trained = copy.copy(self)  # A setting that was changed after the last step had no part.
        used = {setting: state.settings[setting] for setting in self._tunable & set(state.settings)}
        trained.params = self.params.model_copy(update=used)
        figures, departures = self.report(state), state.departures.values()
        card = model_card(_model_name(path), self.describe(), trained, step, figures, departures)
        write_atomically(_card_path(path), card.encode())
        return path

    def _identity(self, files: DataFiles) -> dict[str, Any]:
        return {"experiment": self.id, "seed": self.draws.seed, **files.identity(self.params)}

    def write_checkpoint(self, state: Progress[M], path: Path) -> None:
        tensors = {f"network/{name}": t for name, t in state.network.state_dict().items()}
        tensors |= {f"best/{name}": t for name, t in state.best.items()}
        for number, optimiser in enumerate(state.optimisers):
            for slot, moments in optimiser.state_dict()["state"].items():
                tensors |= {f"{number}/{slot}/{name}": t for name, t in moments.items()}
        config = {"run": self._identity(self.data_files), "files": list(self.data_files)}
        history = {"losses": state.losses, "held_out": list(state.held_out.items())}
        history |= {name: getattr(state, name) for name in _REMEMBERED}
        write_weights(path, CHECKPOINT, config | history, tensors)

    def _require_same_run(self, config: Mapping[str, Any], checkpoint: str) -> None:
        """An older checkpoint knows its files only by their paths, and lacks newer settings."""
        files = self.data_files if "files" in config else DataFiles()
        stored = type(self.params).model_construct().model_dump(mode="json") | config["run"]
        for name, value in self._identity(files).items():
            if stored.get(name) == value:
                continue
            if name in files or name in config.get("files", ()):
                given = getattr(self.params, name)
                raise InputError(f"{checkpoint} was made with other {name} than is in {given}")
            raise InputError(f"{checkpoint} was made with {name}={stored.get(name)}, not {value}")

    def read_checkpoint(self, path: Path) -> tuple[int, Progress[M]]:
        config, tensors = read_weights(path, CHECKPOINT)
        self._require_same_run(config, path.name)
        state = self.start()
        state.fetched, state.held_out = config["losses"], dict(config["held_out"])
        for name in _REMEMBERED:
            setattr(state, name, config.get(name, getattr(state, name)))
        state.network.load_state_dict(_under("network", tensors))
        state.best = _under("best", tensors)
        for number, optimiser in enumerate(state.optimisers):
            own = _under(str(number), tensors)
            moments = {int(slot): _under(slot, own) for slot in _folders(own)}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
        return len(state.losses), state


def _card_path(weights: Path) -> Path:
    return weights.with_name(f"{_model_name(weights)}.card.md")


def _model_name(weights: Path) -> str:
    """The end of a name such as m1.v2 is no extension."""
    return weights.stem if weights.suffix.lower() in (".safetensors", ".pt") else weights.name


def _written_with(weights: Path) -> tuple[Path, ...]:
    return weights, _card_path(weights), reference_path(weights)


def _folders(names: Iterable[str]) -> set[str]:
    return {name.partition("/")[0] for name in names}


def _under(folder: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    prefix = f"{folder}/"
    return {name[len(prefix) :]: t for name, t in tensors.items() if name.startswith(prefix)}
