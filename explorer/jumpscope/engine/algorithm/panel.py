"""Makes the Algorithm panel's view of a run. Imports torch."""

from dataclasses import replace
from pathlib import Path
from types import CodeType
from typing import Any

from jumpscope.api import Experiment, Explanation, InputError, Message, View
from jumpscope.engine.algorithm.functions import functions_in, loaded_source, slot_holding
from jumpscope.engine.algorithm.listing import Listing, heading, highlighted, statements
from jumpscope.engine.algorithm.values import Tracer, described
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.inspection import LineRecorder, Origin, recorded
from jumpscope.engine.run import Run

CAPTION = "The code that is running. Ask why, and the line that chose is marked, with its values."


def usual_listing(experiment: Experiment[Any, Any], catalog: Catalog) -> View:
    function = next(functions_in(experiment.algorithm()), None)
    if function is None:
        raise TypeError("algorithm must return a function that is written in Python")
    try:
        return _listing(experiment, function.__code__, function.__globals__, catalog)
    except InputError as error:
        return Message(str(error))


def traced_listing(run: Run, found: Explanation, origin: Origin, catalog: Catalog) -> View:
    """Of the function that made a choice in the step that `run` is about to take."""
    number = found.decision
    assert number is not None
    try:
        lines = statements(loaded_source(origin.code, origin.namespace)[1])
    except InputError as error:
        return Message(str(error))
    recorder = LineRecorder()
    with Tracer(origin.code, lines, recorder, number) as tracer, recorded(run, recorder):
        values = {
            line: text
            for line, each in tracer.values[recorder.decisions[number].frame].items()
            if (text := described(each, recorder.decisions, number, found.cell))
        }
        tracer.values.clear()
    listing = _listing(run.experiment, origin.code, origin.namespace, catalog)
    whose = f", for row {found.cell[0]} of the batch" if found.cell else ""
    line = origin.line
    return replace(
        listing,
        origin=f"{listing.origin}, at step {run.step + 1:,}{whose}",
        marked=heading(lines[line]) if line in lines else range(line, line + 1),
        values=values,
    )


def _listing(
    experiment: Experiment[Any, Any], code: CodeType, namespace: dict[str, Any], catalog: Catalog
) -> Listing:
    lines, file = highlighted(*loaded_source(code, namespace)), Path(code.co_filename)
    add_ons = {path for plugin in catalog.plugins.values() for path in plugin.stamps}
    owner = catalog.plugins[catalog.owners[experiment.id]]
    return Listing(
        f"{code.co_qualname.rpartition('<locals>.')[2]} in {file.name}",
        lines,
        setting=slot_holding(experiment, code, experiment.algorithm()),
        file=file if file in add_ons else owner.source.file,
    )
