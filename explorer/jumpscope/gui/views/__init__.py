"""One widget for each kind of view."""

from typing import Any

from jumpscope import api
from jumpscope.engine.algorithm.listing import Listing
from jumpscope.engine.overlay import Tiles
from jumpscope.gui.views.base import ViewWidget
from jumpscope.gui.views.formula import FormulaWidget
from jumpscope.gui.views.graph import StateGraphWidget
from jumpscope.gui.views.heatmap import HeatmapWidget
from jumpscope.gui.views.images import ImagesWidget
from jumpscope.gui.views.listing import ListingWidget
from jumpscope.gui.views.logo import LogoWidget
from jumpscope.gui.views.plot import PlotWidget
from jumpscope.gui.views.table import MessageWidget, TableWidget
from jumpscope.gui.views.tiles import TilesWidget
from jumpscope.gui.views.tokens import TokenGridWidget

WIDGETS: dict[type[api.View], type[ViewWidget[Any]]] = {
    api.Formula: FormulaWidget,
    api.Heatmap: HeatmapWidget,
    api.Images: ImagesWidget,
    api.Logo: LogoWidget,
    api.Message: MessageWidget,
    api.Plot: PlotWidget,
    api.StateGraph: StateGraphWidget,
    api.Table: TableWidget,
    api.TokenGrid: TokenGridWidget,
    Listing: ListingWidget,
    Tiles: TilesWidget,
}


def widget_class(view: api.View) -> type[ViewWidget[Any]]:
    for kind in type(view).__mro__:
        if kind in WIDGETS:
            return WIDGETS[kind]
    raise TypeError(f"there is no widget for a {type(view).__name__}")
