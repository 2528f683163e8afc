"""The check that the inspector can explain a run's steps."""

from jumpscope.api import Flaw, Selection
from jumpscope.api.selection import DECISION, PLACES, with_row
from jumpscope.engine.checking.rehearsal import Rehearsal, length
from jumpscope.engine.headless import recipe_for
from jumpscope.engine.inspection import inspect_step
from jumpscope.engine.run import Run

MOST_DECISIONS = 4


def explains(rehearsal: Rehearsal) -> None:
    """Its first and last steps: with nothing selected, with a cell, and by each decision."""
    catalog = rehearsal.catalog
    run = Run(recipe_for(catalog, rehearsal.id, rehearsal.settings, 0, "cpu"), catalog)
    run.seek(length(run.experiment))
    cell = with_row(dict.fromkeys(PLACES, 0), 0)
    run.experiment.event_step(run.state, cell)
    for index in sorted({0, run.step - 1}) if run.step else ():
        selections: list[Selection] = [{}, cell]
        for selection in selections:  # It grows.
            inspection, _ = inspect_step(run, index, selection)
            if inspection.failure:
                raise Flaw(f"Step {index + 1} cannot be explained. {inspection.failure.summary}")
            if not selection:
                others = range(1, min(len(inspection.streams), MOST_DECISIONS))
                selections += ({DECISION: number} for number in others)
