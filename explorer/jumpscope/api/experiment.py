"""The class that a plugin subclasses for each entry in the sidebar."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, TypeVar

from jumpscope.api.panels import Shown
from jumpscope.api.params import Params
from jumpscope.api.views import Formula

if TYPE_CHECKING:
    import torch

    from jumpscope.kit.draws import Decision, Draws

P = TypeVar("P", bound=Params)
S = TypeVar("S")

Selection = Mapping[str, int]
"""What the user has clicked, by the names that views give, as {"sample": 3, "position": 5}.

It outlives changes of settings, so an index may be past the end.
"""


@dataclass(frozen=True)
class Context:
    """What the host gives a run. `chosen` maps each slot field to its `Choice`'s value."""

    device: torch.device
    draws: Draws
    chosen: Mapping[str, Any]


@dataclass(frozen=True)
class Explanation:
    """Why one event happened: its equation, what else could have, and the draw that chose.

    `draw` lies in [0, 1) and falls in the `taken` alternative's stretch of the cumulative
    probabilities. `forces` holds, for each alternative, the choice to give `Experiment.force`.
    If it is of a recorded `decision`, that is its number in the step, and `cell` is which of its
    draws: (sample, position), say.
    """

    title: str
    formula: Formula
    alternatives: Sequence[str]
    probabilities: Sequence[float]
    taken: int
    draw: float
    forces: Sequence[Selection] = ()
    decision: int | None = None
    cell: tuple[int, ...] = ()


@dataclass(frozen=True)
class Sweep:
    """A report's `figure` as one `setting` takes each of `values`, under `seeds` seeds.

    The x axis is the setting, or the figure named by `against`. Choosing the sweep from the menu
    first lays `settings` over the present ones.
    """

    setting: str
    values: Sequence[float]
    figure: str
    against: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    seeds: int = 5


class Experiment(ABC, Generic[P, S]):
    """One run's settings and models. What changes from step to step is the state, `S`.

    The host keeps old states to scrub back to, so no method may modify a state that it is given.
    All randomness comes from `self.draws`. Every method runs off the GUI thread, under `no_grad`.
    """

    id: ClassVar[str]
    """As "dna.guidance"."""
    group: ClassVar[str] = "Plugins"
    name: ClassVar[str]
    """A word or two for the sidebar, under `group`."""
    title: ClassVar[str]
    Params: type[P]
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """Named settings, each laid over the defaults."""
    comparisons: ClassVar[Mapping[str, Sequence[Mapping[str, Any]]]] = {}
    """Named sets of up to four lanes, each laid over the present settings."""
    sweeps: ClassVar[Mapping[str, Sweep]] = {}
    headlines: ClassVar[Mapping[str, str]] = {}
    """The figures that lanes are compared by, and what to call each. By default, every one."""
    alarms: ClassVar[Mapping[str, str]] = {}
    """Figures that are not 0 when a run cannot be trusted, and why not. Sweeps mark such runs."""
    unrounded: Sequence[str] = ()
    """Figures that are exact, such as a cut, and so are printed with all their digits."""
    opens: ClassVar[tuple[str, str] | tuple[str, str, Mapping[str, Any]] | None] = None
    """Training only: the experiment and the setting that take the saved model, and any others."""
    kind: ClassVar[Literal["finite", "chain", "training"]] = "finite"
    """On a change of settings a finite run is recomputed to the same step; the others go on.

    Training is never replayed, so it alone may modify its state in place.
    """

    steps: int
    """The length of the run; set it in `prepare`."""
    pace: float = 2.0
    """Steps a second at normal speed."""
    endless: bool = False
    """Whether Play goes on past `steps`."""

    def __init__(self, params: P, context: Context) -> None:
        self.params = params
        self.device = context.device
        self.draws = context.draws
        self.chosen = context.chosen
        self.prepare()

    @abstractmethod
    def prepare(self) -> None:
        """Set `steps` and load what the run needs. Raise `InputError` for bad settings."""

    @abstractmethod
    def start(self) -> S:
        """The state at step 0."""

    @abstractmethod
    def step(self, state: S, index: int) -> S:
        """The state at `index + 1`, from the one at `index`."""

    @abstractmethod
    def show(self, state: S, selection: Selection) -> Iterable[Shown]:
        """The panels for a state, and perhaps a `Formula` for the header or a `Notice`."""

    @abstractmethod
    def report(self, state: S) -> dict[str, float]:
        """The run's figures. One named `exact_NAME` is the exact value of `NAME`."""

    def resolved(self) -> Mapping[str, float]:
        """The numbers that settings left at None have come to, for the form to show."""
        return {}

    def understood(self) -> Mapping[str, str]:
        """What was made of the user's file, as the preview words it: {"Read as": "FASTA"}."""
        return {}

    def findings(self, state: S) -> Mapping[str, str]:
        """Results that are text, by name, as the state that gave the best cut."""
        return {}

    def samples(self, state: S) -> list[str]:
        """The samples as text."""
        return []

    def advance(self, state: S, index: int, count: int) -> S:
        """Take `count` steps. An override must give the same state however a run is cut up."""
        for offset in range(count):
            state = self.step(state, index + offset)
        return state

    def ended_at(self, state: S) -> int | None:
        """If nothing is left to do before `steps`, the step at which that came about."""
        return None

    def adopt(self, state: S, index: int) -> S:
        """Take over, at step `index`, a state that was reached under other settings."""
        return state

    def force(self, state: S, index: int, choice: Selection) -> S:
        """The state with the user's choice imposed on it: this base here, that bit flipped."""
        raise NotImplementedError(f"{self.id} has no choices to force")

    def event_step(self, state: S, selection: Selection) -> int | None:
        """The `index` of the step that decided the selected cell; None means the latest step."""
        return None

    def explain(self, before: S, after: S, index: int, selection: Selection) -> Explanation | None:
        """Explain the selected event of the step from `index`, if it has one.

        A step that chooses by `draws.choose` and `draws.accept` is explained without this.
        """
        return None

    def interpret(
        self, before: S, after: S, decisions: Sequence[Decision], selection: Selection
    ) -> Explanation | None:
        """Put one of a step's recorded choices in your own terms, by `kit.decisions.explained`."""
        return None

    def algorithm(self) -> Callable[..., Any]:
        """The function for the Algorithm panel, until the inspector points into another."""
        return self.step

    def network_calls(self, state: S) -> int | None:
        """The batched network evaluations spent to reach `state`."""
        return None

    def weights(self, state: S) -> list[float] | None:
        """Each sample's share of the total, where they are not equal."""
        return None

    @staticmethod
    def recognises(head: str) -> float:
        """From 0 to 1, how surely a file that begins with this text is meant for this experiment.

        A file that is dropped on the window goes to the surest, by `settings_for`.
        """
        return 0.0

    @staticmethod
    def settings_for(path: Path) -> Mapping[str, Any]:
        return {"data": str(path)}

    def save(self, state: S) -> Path:
        """Training only: write the model and say where."""
        raise NotImplementedError(f"{self.id} has nothing to save")

    def write_checkpoint(self, state: S, path: Path) -> None:
        """Training only: store all that is needed to go on later."""
        raise NotImplementedError(f"{self.id} cannot be resumed")

    def read_checkpoint(self, path: Path) -> tuple[int, S]:
        """Training only: the step and the state that `write_checkpoint` stored."""
        raise NotImplementedError(f"{self.id} cannot be resumed")
