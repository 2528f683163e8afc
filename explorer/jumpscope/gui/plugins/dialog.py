"""The list of plugins: where each is from, what it brings, what is wrong, and its switch."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QFrame, QWidget

from jumpscope.engine.catalog import Catalog, Plugin
from jumpscope.engine.failure import Failure
from jumpscope.engine.sources import BUILT_IN
from jumpscope.gui.theme import Theme
from jumpscope.gui.widgets import (
    button,
    column,
    elided,
    holder,
    label,
    plain_label,
    plain_tip,
    row,
    scroller,
    show_text,
    with_role,
)

SIZE = 680, 540


def _brings(plugin: Plugin) -> str:
    if plugin.offer is None:
        return "" if plugin.on else "Switched off, so none of its code runs."
    slots: dict[str, list[str]] = {}
    for choice in plugin.offer.choices:
        slots.setdefault(choice.slot, []).append(choice.name)
    choices = [f"{slot}: {', '.join(names)}" for slot, names in slots.items()]
    experiments = ", ".join(experiment.id for experiment in plugin.offer.experiments)
    return "  ·  ".join(filter(None, [experiments, *choices]))


class Entry(QFrame):
    def __init__(self, name: str, plugin: Plugin, failure: Failure | None, theme: Theme) -> None:
        super().__init__()
        with_role(self, "card")
        self.switch = QCheckBox(plain_label(name))
        with_role(self.switch, "heading").setChecked(plugin.on)
        self.switch.setToolTip("Whether it is loaded, now and at every start")
        self.version = label(role="muted")
        self.origin = elided("caption", plugin.source.origin)
        self.origin.setElideMode(Qt.TextElideMode.ElideLeft)  # type: ignore[attr-defined]
        self.origin.setToolTip(plain_tip(plugin.source.origin))
        self.check = button("Check", "chip", "Run jumpscope check on it")
        self.check.setEnabled(plugin.on)
        self.brings, self.error = label(role="muted", wrap=True), label(role="error", wrap=True)
        top = row(self.switch, self.version, self.origin, self.check, gap=theme.px(10))
        top.setStretchFactor(self.origin, 1)
        below = column(self.brings, self.error, gap=theme.px(3))
        below.setContentsMargins(theme.margins(22, 0, 0, 0))
        self.setLayout(layout := column(top, below, gap=theme.px(3)))
        layout.setContentsMargins(theme.margins(12, 9, 10, 10))
        show_text(self.version, plugin.version)
        show_text(self.brings, _brings(plugin))
        show_text(self.error, failure.summary if failure else "")
        self.error.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)


class PluginsDialog(QDialog):
    switched = Signal(str, bool)
    check_asked = Signal(str)

    def __init__(self, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Plugins")
        self.resize(*map(theme.px, SIZE))
        self._theme = theme
        self.entries: dict[str, Entry] = {}
        self._scroller = scroller(column())
        self.new, self.folder = button("New plugin…"), button("Open the plugin folder")
        close = button("Close", "primary")
        close.clicked.connect(self.close)
        close.setDefault(True)
        note = "Each is reloaded when you save it. A plugin is a program: run only those you trust."
        buttons = row(self.new, self.folder, None, close, gap=theme.px(8))
        heading = column(label("Plugins", "title"), label(note, "muted", wrap=True), gap=2)
        self.setLayout(layout := column(heading, self._scroller, buttons, gap=theme.px(12)))
        layout.setContentsMargins(theme.margins(18, 18, 18, 18))

    def list_plugins(self, catalog: Catalog) -> None:
        """The user's own come first."""
        order = sorted(catalog.plugins.items(), key=lambda each: each[1].source.origin == BUILT_IN)
        self.entries = {
            name: Entry(name, plugin, catalog.failures.get(name), self._theme)
            for name, plugin in order
        }
        for name, entry in self.entries.items():
            entry.switch.toggled.connect(partial(self.switched.emit, name))
            entry.check.clicked.connect(partial(self.check_asked.emit, name))
        entries = column(*self.entries.values(), None, gap=self._theme.px(7))
        bar = self._scroller.verticalScrollBar()
        place = bar.value()
        self._scroller.setWidget(holder(entries))
        bar.setValue(place)
