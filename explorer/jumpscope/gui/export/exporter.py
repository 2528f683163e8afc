"""What each entry of the Export menu does."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import platformdirs
from PySide6.QtCore import QMimeData, QObject
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QFileDialog

from jumpscope.engine.export import data
from jumpscope.engine.export.booklet import booklet_of
from jumpscope.engine.export.order import Destination, Order, ending_of
from jumpscope.engine.export.tasks import Task, in_background, on_worker
from jumpscope.engine.lessons import Lesson
from jumpscope.engine.scene import Scene
from jumpscope.gui.export.banner import Banner
from jumpscope.gui.export.dialog import PictureDialog
from jumpscope.gui.export.files import export_booklet, export_scene
from jumpscope.gui.export.runner import Runner
from jumpscope.gui.export.snapshot import Snapshot

if TYPE_CHECKING:
    from jumpscope.gui.window import Window

T = TypeVar("T")

MOST_WARNINGS = 4


class Exporter(QObject):
    """One export at a time. Its methods may raise `InputError`."""

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._player = window, window.player
        self._folder = Path(platformdirs.user_documents_dir())
        self.banner, self.runner = Banner(window), Runner(self._player.worker, self)
        self.runner.progressed.connect(self.banner.advance)
        self.runner.failed.connect(self.banner.show_failure)
        self.banner.dismiss.clicked.connect(self.runner.cancel)

    @property
    def _title(self) -> str:
        """As on screen, where a lesson's scene has its own."""
        return self._window.stage.title.text() if self._window.stage else ""

    def choose_picture(self, kind: str, panel: str | None = None) -> None:
        snapshot, window = Snapshot.take(self._player, self._title), self._window
        dialog = PictureDialog(snapshot, kind, panel, window.theme, window)
        dialog.saving.connect(partial(self._save_picture, snapshot))
        dialog.copying.connect(partial(self._copy_picture, snapshot))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def copy_picture(self, panel: str | None = None) -> None:
        snapshot = Snapshot.take(self._player)
        order = Order("png", panel, dark=self._window.theme.dark, title=self._title)
        self._copy_picture(snapshot, snapshot.scene, order)

    def copy_numbers(self, panel: str) -> None:
        snapshot = Snapshot.take(self._player)
        task = data.numbers(snapshot.darkroom, snapshot.scene, panel, delimiter="\t")
        self._start("Copying…", task, partial(self._copy_text, "the numbers, for a spreadsheet"))

    def copy_python(self) -> None:
        snapshot = Snapshot.take(self._player)
        what = f"the Python that makes this run again, to step {snapshot.scene.step:,}"
        task = data.python(snapshot.darkroom, snapshot.scene)
        self._start("Copying…", task, partial(self._copy_text, what))

    def save_data(self, kind: str, panel: str | None = None) -> None:
        """The name is asked for last, so that nobody names a file that cannot be made."""
        snapshot = Snapshot.take(self._player)
        subject = panel or ("report" if kind == "csv" else "samples")

        def name_it(content: bytes) -> None:
            self.banner.hide()
            if destination := self._ask(f"{snapshot.scene.experiment} {subject}", kind):
                self._write(destination, [], content)

        task = data.export_data(snapshot.darkroom, snapshot.scene, Order(kind, panel))
        self._start("Exporting…", task, name_it)

    def save_lesson(self, lesson: Lesson, kind: str) -> None:
        catalog, warnings = self._player.catalog, list[str]()

        def task() -> Task[bytes]:
            booklet = yield from on_worker(lambda: booklet_of(lesson, catalog))
            return (yield from export_booklet(catalog, booklet, Order(kind), warnings.append))

        self._save(lesson.title, kind, task(), warnings)

    def _save_picture(self, snapshot: Snapshot, scene: Scene, order: Order) -> None:
        name = f"{scene.experiment} {order.panel or ''}"
        self._save(name, order.kind, export_scene(snapshot.darkroom, scene, order), [])

    def _copy_picture(self, snapshot: Snapshot, scene: Scene, order: Order) -> None:
        def task() -> Task[QMimeData]:
            content = yield from export_scene(snapshot.darkroom, scene, order)
            mime = QMimeData()
            if order.kind == "svg":
                mime.setData("image/svg+xml", content)
            else:
                mime.setImageData((yield from in_background(lambda: QImage.fromData(content))))
            return mime

        def copy(mime: QMimeData) -> None:
            QGuiApplication.clipboard().setMimeData(mime)
            self.banner.announce("Copied the picture, {} × {}.".format(*order.pixels))

        self._start("Copying…", task(), copy)

    def _copy_text(self, what: str, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self.banner.announce(f"Copied {what}.")

    def _start(self, doing: str, task: Task[T], then: Callable[[T], object]) -> None:
        self.banner.begin(doing, self._window.theme)
        self.runner.start(task, then)

    def _save(self, name: str, kind: str, task: Task[bytes], warnings: list[str]) -> None:
        if destination := self._ask(name, kind):

            def checked() -> Task[bytes]:
                destination.check()
                return (yield from task)

            then = partial(self._write, destination, warnings)
            self._start(f"Exporting {destination.path.name}…", checked(), then)

    def _ask(self, name: str, kind: str) -> Destination | None:
        stem = "-".join(re.findall(r"\w+", name.lower()))[:80] or "export"
        offered, only = str(self._folder / f"{stem}.{kind}"), f"{kind.upper()} (*.{kind})"
        if not (chosen := QFileDialog.getSaveFileName(self._window, "Export", offered, only)[0]):
            return None
        path = Path(chosen)
        self._folder = path.parent
        if ending_of(path) == kind:  # If it exists, the dialog has asked about replacing it.
            return Destination(path, may_replace=os.path.exists(path))  # noqa: PTH110 (never raises)
        return Destination(Path(f"{chosen}.{kind}"))

    def _write(self, destination: Destination, warnings: list[str], content: bytes) -> None:
        def tell(_: None) -> None:
            news = f"Saved {destination.path}"
            if warnings:
                self.banner.show_failure("\n".join([f"{news}, but", *warnings[:MOST_WARNINGS]]))
            else:
                self.banner.announce(news)

        self._start("Saving…", in_background(partial(destination.write, content)), tell)
        self.banner.dismiss.setEnabled(False)  # The write is atomic, and past calling off.
