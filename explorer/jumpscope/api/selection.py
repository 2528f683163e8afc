"""The keys of a `Selection` that the inspector reads, and how a click changes one."""

from jumpscope.api.experiment import Selection

DECISION, CELL, OUTCOME = "decision", "cell", "outcome"
"""The keys of a choice to impose. In a selection, the first says which one to inspect."""
MOMENT = "moment"
"""The step whose row was clicked, where one cell may change at several."""
ROWS, PLACES = ("sample", "chain"), ("position", "site")
"""What a selection may call the first axis of a decision, and the second."""


def selected_row(selection: Selection, default: int = 0) -> int:
    return next((selection[name] for name in ROWS if name in selection), default)


def with_row(selection: Selection, row: int) -> Selection:
    """Another sample, by every name that a view may have for it."""
    return {**selection, **dict.fromkeys(ROWS, row)}


def after_click(selection: Selection, picked: Selection) -> Selection:
    """A click forgets the decision and the moment, and moves all the names of one sample."""
    if selection == with_row(selection, row := selected_row(selection)):
        selection = with_row(selection, selected_row(picked, row))
    kept = {name: value for name, value in selection.items() if name not in (DECISION, MOMENT)}
    return kept | dict(picked)
