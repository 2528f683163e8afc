"""The Plugins menu, and what the window does as plugins come, change and go."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog

from jumpscope.engine import sources
from jumpscope.engine.algorithm.copying import write_copy
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.settings import slot_reader
from jumpscope.gui.plugins.check_dialog import CheckDialog
from jumpscope.gui.plugins.dialog import PluginsDialog
from jumpscope.gui.plugins.new_dialog import NewPluginDialog
from jumpscope.gui.plugins.reloader import Reloader
from jumpscope.gui.plugins.text_editor import open_to_edit
from jumpscope.gui.plugins.watchdog import Watchdog
from jumpscope.gui.widgets import add_action

if TYPE_CHECKING:
    from jumpscope.gui.window import Window

D = TypeVar("D", bound=QDialog)

ADVICE = "Edit {}, and save it to see the change."


class PluginsMenu(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._player = window, window.player
        self._created: dict[Path, Callable[[], None]] = {}
        """Files that were written here, and how to show each once it has loaded."""
        self.reloader = Reloader(window.editor)
        self.reloader.reloaded.connect(self._after_reload)
        self.watchdog = Watchdog(window)
        add = partial(add_action, window.menuBar().addMenu("&Plugins"))
        self.actions = {
            "list": add("Plugins…", self.show_list, "Ctrl+Shift+P"),
            "new": add("New plugin…", self.ask_for_new),
            "check": add("Check the plugin on screen…", self.check_present, "Ctrl+K"),
            "folder": add("Open the plugin folder", self.open_folder),
            "stop": add("Stop a step that does not end", self.watchdog.stop, "Ctrl+."),
        }

    @property
    def _catalog(self) -> Catalog:
        return self._player.catalog

    def show_list(self) -> None:
        dialog = self._window.findChild(PluginsDialog)
        if dialog is None or not dialog.isVisible():
            dialog = PluginsDialog(self._window.theme, self._window)
            dialog.list_plugins(self._catalog)
            dialog.switched.connect(self._switch)
            dialog.check_asked.connect(self.check)
            dialog.new.clicked.connect(self.ask_for_new)
            dialog.folder.clicked.connect(self.open_folder)
        self._show(dialog).activateWindow()

    def ask_for_new(self) -> None:
        dialog = NewPluginDialog(self._catalog, self._window.theme, self._window)
        self._show(dialog).created.connect(self._open_when_loaded)

    def check(self, name: str) -> None:
        files = [p.source.file for p in self._catalog.plugins.values() if p.source.file]
        self._show(CheckDialog(name, files, self._window.theme, self._window))

    def check_present(self) -> None:
        """A chosen add-on is what its author wants checked, not the experiment around it."""
        if self._player.scene is None:
            return
        editor, catalog = self._window.editor, self._catalog
        chosen = (
            f"{setting.control.slot}={getattr(editor.params, name)}"
            for name, setting in editor.settings.items()
        )
        owners = (catalog.owners[key] for key in chosen if key in catalog.owners)
        added = (o for o in owners if catalog.plugins[o].source.origin != sources.BUILT_IN)
        self.check(next(added, editor.scene.experiment))

    def open_folder(self) -> None:
        self._attempt(lambda: sources.user_folder().mkdir(parents=True, exist_ok=True))
        QDesktopServices.openUrl(QUrl.fromLocalFile(sources.user_folder()))

    def edit(self, file: Path) -> None:
        open_to_edit(file)
        self._window.announce(ADVICE.format(file))

    def edit_copy(self, setting: str) -> None:
        """Write out what the active lane has in this slot, and run the copy beside it."""
        window, editor, catalog = self._window, self._window.editor, self._catalog
        experiment, slot = editor.scene.experiment, editor.settings[setting].control.slot
        choice = catalog.slots[slot or ""][getattr(editor.params, setting)]

        def compare(name: str) -> None:
            if self._player.scene and editor.scene.experiment == experiment:
                window.what_if.compare_with({setting: name})

        def written(file: Path) -> None:
            self._created[file] = partial(compare, file.stem)
            self.edit(file)

        if window.what_if.has_room("for the copy"):
            job = self._player.worker.submit(lambda _: write_copy(choice, catalog))
            editor.when_done(job, written)

    def open_named(self) -> None:
        """Open the plugin that was named at the start, if one was."""
        files = {source.file for source in sources.in_files(self._catalog.named)}
        named = [n for n, p in self._catalog.plugins.items() if p.on and p.source.file in files]
        if named:
            self.open(named[0])

    def open(self, name: str) -> None:
        """Go to a plugin's first experiment, or first choice, or to why it has none."""
        window, catalog = self._window, self._catalog
        key = next((key for key, owner in catalog.owners.items() if owner == name), "")
        slot, _, choice = key.partition("=")
        if name in catalog.failures or not key:
            window.choose_broken(name)
        elif not choice:
            window.choose(key)
        else:
            experiment, setting = slot_reader(slot, catalog)
            window.choose(experiment)
            window.editor.change(setting, choice)

    def close(self) -> None:
        self.reloader.stop()
        for kind in (CheckDialog, NewPluginDialog, PluginsDialog):
            for dialog in self._window.findChildren(kind):
                dialog.close()

    def _show(self, dialog: D) -> D:
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.show()
        return dialog

    def _attempt(self, write: Callable[[], object]) -> None:
        try:
            write()
        except OSError as error:
            self._window.announce(f"Cannot write {error.filename}: {error.strerror}", bad=True)

    def _switch(self, name: str, on: bool) -> None:
        self._attempt(lambda: sources.switch(name, on))

    def _open_when_loaded(self, file: Path) -> None:
        self._created[file] = partial(self.open, file.stem)

    def _after_reload(self, fresh: list[str]) -> None:
        window, catalog = self._window, self._catalog
        for dialog in window.findChildren(PluginsDialog):
            dialog.list_plugins(catalog)
        news = f"Loaded {', '.join(fresh)}." if fresh else ""
        arrived = [file for file in self._created if file.stem in catalog.plugins]
        for file in arrived:
            news = ADVICE.format(file)
            self._created.pop(file)()
        if not arrived and self._player.scene is None and window.broken not in catalog.failures:
            if fresh:
                self.open(fresh[0])
            else:
                window.open_default()
        if news:
            window.announce(news)
