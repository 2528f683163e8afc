"""One recipe's run, and the questions that the window asks of it. Imports torch."""

import copy
import time
from dataclasses import dataclass

from jumpscope.api import Formula, Notice, Panel, Selection, Shown, View
from jumpscope.engine.algorithm.panel import traced_listing, usual_listing
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.failure import Failure
from jumpscope.engine.frames import Inspection, Sheet, Shot
from jumpscope.engine.history import History
from jumpscope.engine.inspection import Origin, inspect_step
from jumpscope.engine.overlay import CALLS, SECONDS
from jumpscope.engine.recipe import Recipe
from jumpscope.engine.run import Begin, Run, afresh

REST_PER_REPORT, LONGEST_REST = 40, 2.0
"""During playback a report stands for this many times as long as it took, up to these seconds."""


@dataclass
class _Inspected:
    """The latest answer of the inspector. `run` stands before the step that it is of."""

    selection: Selection
    run: Run
    inspection: Inspection
    origin: Origin | None
    listing: View | None = None


class Lane:
    """Whatever its plugin raises stops this lane alone."""

    def __init__(
        self, recipe: Recipe, catalog: Catalog, relative: "Lane | None", begin: Begin = afresh
    ) -> None:
        self.recipe = recipe
        self.run: Run | None = None
        self.failure: Failure | None = None
        self.recording: History[Sheet] = relative.recording if relative else History()
        """Training cannot be replayed, so scrubbing shows these."""
        self._figures: dict[str, float] = {}
        self._figures_step, self._figures_expire = -1, 0.0
        self._inspected: _Inspected | None = None
        try:
            self.run = Run(recipe, catalog, relative.run if relative else None, begin=begin)
        except BaseException as error:
            self.failure = Failure.caught(error)

    def _note(self, error: BaseException) -> None:
        """The first failure stands."""
        failure = Failure.caught(error)
        self.failure = self.failure or failure

    def twin(self) -> "Lane":
        """One that stands where this does, and goes on without moving it."""
        other = copy.copy(self)
        other.run = self.run and self.run.twin()
        return other

    @property
    def shot(self) -> Shot:
        if self.run is None:
            return Shot(failure=self.failure)
        run, now = self.run, self.run.experiment
        try:
            resolved = {name: float(value) for name, value in now.resolved().items()}
        except BaseException as error:
            resolved = {}
            self._note(error)
        return Shot(run.step, run.steps, now.endless, now.pace, self.failure, resolved)

    def approach(self, step: int) -> bool:
        if self.run is None:
            return True
        self.failure = None
        try:
            return self.run.approach(step)
        except BaseException as error:
            self.failure = Failure.caught(error)
            return True

    def show(self, selection: Selection) -> list[Shown]:
        if self.run is None:
            return []
        self.run.note_shown()
        try:
            shown = list(self.run.experiment.show(self.run.state, selection))
            for item in shown:
                if not isinstance(item, Panel | Formula | Notice):
                    raise TypeError(f"show gave a {type(item).__name__}; put each view in a Panel")
        except BaseException as error:
            self._note(error)
            return []
        return shown

    def figures(self, hurried: bool) -> dict[str, float]:
        """The run's cost so far, and then its report. If `hurried`, a recent answer will do."""
        run, began = self.run, time.monotonic()
        assert run is not None
        if run.step != self._figures_step and not (hurried and began < self._figures_expire):
            calls = run.experiment.network_calls(run.state)
            cost: dict[str, float] = {} if calls is None else {CALLS: calls}
            cost[SECONDS] = float(f"{run.seconds:.2g}")
            figures = cost | run.experiment.report(run.state)
            self._figures = {name: float(value) for name, value in figures.items()}
            self._figures_step = run.step
            took = time.monotonic() - began
            self._figures_expire = began + min(REST_PER_REPORT * took, LONGEST_REST)
        return self._figures

    def event_step(self, selection: Selection) -> int | None:
        assert self.run is not None
        try:
            return self.run.experiment.event_step(self.run.state, selection)
        except BaseException as error:
            self._note(error)
            return None

    def inspect(self, selection: Selection) -> Inspection:
        """The selected event, or else the latest, explained by taking its step again."""
        assert self.run is not None
        index = self.event_step(selection)
        if index is None:
            index = self.run.step - 1
        if index < 0:
            return Inspection(0, reason="Nothing has jumped yet. Step forward.")
        known = self._inspected
        if known is None or known.selection != selection or known.inspection.index != index:
            run = copy.copy(self.run)
            known = _Inspected(selection, run, *inspect_step(run, index, selection))
            self._inspected = known
        return known.inspection

    def listing(self, inspection: Inspection | None, catalog: Catalog) -> View:
        """The source of the function that made the inspected choice, or else of the algorithm."""
        assert self.run is not None
        known, found = self._inspected, inspection and inspection.explanation
        if not (found and known and known.inspection is inspection and known.origin):
            return usual_listing(self.run.experiment, catalog)
        known.listing = known.listing or traced_listing(known.run, found, known.origin, catalog)
        return known.listing
