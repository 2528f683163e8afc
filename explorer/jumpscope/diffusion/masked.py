"""`MaskedDiffusion`: an alphabet, a length and a denoiser, as a whole experiment."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from types import MappingProxyType
from typing import Any

import numpy as np
from pydantic import create_model
from torch import Tensor

from jumpscope.api import Context, Flaw, InputError, Notice, Panel, Selection, Shown, Sweep, Table
from jumpscope.diffusion.alphabet import Alphabet
from jumpscope.diffusion.exact import FiniteLaw
from jumpscope.diffusion.experiment import COST, SequenceExperiment
from jumpscope.diffusion.focus import Focus
from jumpscope.diffusion.networks import OwnDenoiser
from jumpscope.diffusion.panels import batch, particles, sample
from jumpscope.diffusion.params import MENDING, DiffusionParams, like
from jumpscope.diffusion.state import State

HEADLINES = {"accuracy": "accuracy", "distance": "distance", "distinct_fraction": "distinct"}
COMPARISONS = {"Four samplers": [{"sampler": n} for n in ("events", "euler", "unmask", "remask")]}
REMASKED = [{"sampler": "remask", "networks": "true", "steps": 16, "eta": eta} for eta in (0, 0.2)]
IN_PARALLEL = {"sampler": "unmask", "order": "random"}


class MaskedDiffusion(SequenceExperiment[DiffusionParams]):
    """Subclass it with `id`, `name`, `title`, `alphabet`, `length` and `denoiser`.

    Load any network in `prepare`, onto `self.device`. Settings of your own go in `Params`.
    """

    alphabet: Sequence[str]
    """A string of one character a token, or a list of tokens."""
    length: int
    data: Sequence[str] | None = None
    """Every sequence there is, as often as it is likely. They give the exact answer."""
    template: str | None = None
    """The default for that setting."""
    columns: int | None = None
    """Show a sample as a board this wide."""

    Params = DiffusionParams
    headlines = MappingProxyType(HEADLINES | COST)
    comparisons = MappingProxyType(COMPARISONS)

    def denoiser(self, tokens: Tensor) -> Tensor:
        """Logits [B, L, V] for `tokens` [B, L], in which the mask is V. Only the masks' count."""
        raise Flaw(f"{type(self).__name__} needs a denoiser, from tokens to logits")

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        own, fields = cls.Params, dict[str, Any]()
        typed = isinstance(alphabet := getattr(cls, "alphabet", None), str) and alphabet.isascii()
        if typed and isinstance(length := getattr(cls, "length", None), int):
            default = cls.template or "~" * length
            fields["template"] = str, like("template", default, editor="template", advanced=False)
        elif cls.template:
            fields["template"] = str | None, like("template", cls.template)
        bases: Any = own if issubclass(own, DiffusionParams) else (own, DiffusionParams)
        fields = {name: field for name, field in fields.items() if name not in _own_fields(own)}
        cls.Params = create_model(own.__name__, __base__=bases, **fields)
        if cls.data is not None:
            cls.comparisons = MappingProxyType({**cls.comparisons, MENDING: REMASKED})
        figure = "distinct_fraction" if cls.data is None else "accuracy"
        parallel = Sweep("steps", (1, 2, 3, 4, 6, 8, 16), figure, settings=IN_PARALLEL)
        cls.sweeps = MappingProxyType({**cls.sweeps, "What parallel reveals cost": parallel})

    def __init__(self, params: DiffusionParams, context: Context) -> None:
        super().__init__(params, context)
        names, length = tuple(getattr(self, "alphabet", ())), getattr(self, "length", None)
        if not (len(set(names)) == len(names) > 1 and all(n and isinstance(n, str) for n in names)):
            raise Flaw(f"{type(self).__name__}.alphabet must be two or more distinct strings")
        if not (isinstance(length, int) and length > 0):
            raise Flaw(f"{type(self).__name__}.length must be a whole number from 1")
        self.symbols = Alphabet(names)
        self.learned = OwnDenoiser(self.denoiser, len(names))
        if self.data is not None:
            self.law = _law_of(tuple(self.data), self.symbols, length)
        self.assemble(self.read_template(length))

    def prepare(self) -> None:
        """Load what `denoiser` needs."""

    def panels(self, focus: Focus, selection: Selection) -> Iterable[Shown]:
        goal = self.goal
        if self.law and not goal:
            yield Notice("There is no exact answer, since none of the data fits this template.")
        if columns := self.columns:
            caption = f"Sample {focus.sample + 1}. Click a cell to ask why."
            yield Panel("Board", lambda: batch.board(focus, columns), caption)
        yield Panel(
            "Samples",
            lambda: batch.sample_grid(self.symbols, focus.batch, goal, focus.sample, focus.pinned),
            "Click one to follow it." + " Faded ones are not in the data." * bool(goal),
        )
        yield Panel(
            "Whole fills",
            lambda: batch.whole_fills(focus, goal),
            "Each distinct sample, and its share.",
        )
        yield Panel("Report", lambda: self._report_table(focus.state), "So far.")

    def opened(self, focus: Focus) -> Sequence[str]:
        usual = sample.RATES, sample.CANDIDATES, "Whole fills"
        weighted = focus.state.last_weights is not None
        return "Board", sample.REVEALS, "Samples", *(particles.TITLES if weighted else usual)

    def _report_table(self, state: State) -> Table:
        report = self.report(state)
        rows: list[list[str | float]] = [
            [name.replace("_", " "), value, report.get(f"exact_{name}", np.nan)]
            for name, value in report.items()
            if not name.startswith("exact_")
        ]
        return Table(["", "samples", "exact"], rows)


def _own_fields(params: type[DiffusionParams]) -> set[str]:
    """Those that a plugin declared itself, in this class."""
    mine = params.__module__ not in (__name__, DiffusionParams.__module__)
    return set(vars(params).get("__annotations__", ())) if mine else set()


@lru_cache(maxsize=8)
def _law_of(data: tuple[str, ...], symbols: Alphabet, length: int) -> FiniteLaw:
    counts = Counter(data)
    rows = []
    for text in counts:
        try:
            rows.append(row := symbols.read(text if symbols.spaced else text.replace("~", "\\~")))
        except InputError as error:
            raise Flaw(f"data holds {text[:40]!r}, but {error}") from None
        if len(row) != length:
            raise Flaw(f"data holds {text[:40]!r}, of {len(row):,} tokens and not {length:,}")
    if not rows:
        raise Flaw("data is empty; leave it out if there is none")
    return FiniteLaw(np.array(rows), symbols.size, np.array(list(counts.values()), float))
