"""Which export makes which kind of file."""

from jumpscope.api import InputError
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.export.booklet import Booklet, Chapter, Warn
from jumpscope.engine.export.darkroom import Darkroom
from jumpscope.engine.export.data import export_data
from jumpscope.engine.export.order import DATA, Order
from jumpscope.engine.export.tasks import Task
from jumpscope.engine.scene import Scene
from jumpscope.gui.export import pictures
from jumpscope.gui.export.handout import handout
from jumpscope.gui.export.page import web_page


def export_scene(darkroom: Darkroom, scene: Scene, order: Order) -> Task[bytes]:
    if order.kind in DATA:
        return export_data(darkroom, scene, order)
    if order.kind == "html":
        title = darkroom.catalog.experiment(scene.experiment).title
        booklet = Booklet(title, "", (Chapter(title, scene),))
        return web_page(darkroom.catalog, booklet, order, _refuse)
    export = pictures.gif if order.kind == "gif" else pictures.still
    return export(darkroom, scene, order)


def export_booklet(catalog: Catalog, booklet: Booklet, order: Order, warn: Warn) -> Task[bytes]:
    """A scene that fails keeps its words, and `warn` is told why it has no picture."""
    export = handout if order.kind == "pdf" else web_page
    return export(catalog, booklet, order, warn)


def _refuse(reason: str) -> None:
    raise InputError(reason)
