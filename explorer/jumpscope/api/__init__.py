"""Everything that a plugin imports from the host. Needs neither torch nor Qt."""

from jumpscope.api.checks import Check, Flaw, Miniature, Slot
from jumpscope.api.experiment import Context, Experiment, Explanation, Selection, Sweep
from jumpscope.api.hooks import Choice, hookimpl
from jumpscope.api.panels import Notice, Panel, Shown
from jumpscope.api.params import Params, param
from jumpscope.api.plots import Band, Bars, Histogram, Layer, Lines, Plot, Rule, Scatter
from jumpscope.api.views import (
    Axis,
    Colour,
    Formula,
    Heatmap,
    Images,
    Ink,
    Logo,
    Message,
    StateGraph,
    Table,
    Term,
    TokenGrid,
    View,
    Work,
)
from jumpscope.errors import InputError

__all__ = [
    "Axis",
    "Band",
    "Bars",
    "Check",
    "Choice",
    "Colour",
    "Context",
    "Experiment",
    "Explanation",
    "Flaw",
    "Formula",
    "Heatmap",
    "Histogram",
    "Images",
    "Ink",
    "InputError",
    "Layer",
    "Lines",
    "Logo",
    "Message",
    "Miniature",
    "Notice",
    "Panel",
    "Params",
    "Plot",
    "Rule",
    "Scatter",
    "Selection",
    "Shown",
    "Slot",
    "StateGraph",
    "Sweep",
    "Table",
    "Term",
    "TokenGrid",
    "View",
    "Work",
    "hookimpl",
    "param",
]
