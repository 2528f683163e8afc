"""The experiments, by group, over the open one's form."""

from collections import defaultdict
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QFrame, QPushButton, QWidget

from jumpscope.engine.catalog import Catalog
from jumpscope.gui.theme import Theme
from jumpscope.gui.widgets import (
    button,
    column,
    discard,
    flow,
    label,
    row,
    rule,
    scroller,
    with_role,
)

WIDTH = 276


class Sidebar(QFrame):
    experiment_chosen = Signal(str)
    failure_chosen = Signal(str)

    def __init__(self, catalog: Catalog, lanes: QWidget, tools: QWidget, theme: Theme) -> None:
        super().__init__()
        with_role(self, "sidebar").setFixedWidth(theme.px(WIDTH))
        self.tabs: dict[str, QPushButton] = {}
        """By experiment id, or by name for a plugin that failed."""
        self._exclusive = QButtonGroup(self)
        self._form: QWidget | None = None
        groups: dict[str, list[QPushButton]] = defaultdict(list)
        for key, experiment in catalog.experiments.items():
            tab = self._tab(key, experiment.name, experiment.title)
            tab.clicked.connect(partial(self.experiment_chosen.emit, key))
            groups[experiment.group].append(tab)
        for name, failure in catalog.failures.items():
            tab = self._tab(name, name, f"This plugin failed to load.\n{failure.summary}")
            tab.setProperty("broken", True)
            tab.clicked.connect(partial(self.failure_chosen.emit, name))
            groups["Failed"].append(tab)

        self._column = column(gap=theme.px(2))
        self._column.setContentsMargins(theme.margins(16, 14, 10, 10))
        longest = max(map(len, groups), default=0)
        for group, tabs in groups.items():
            title, buttons = label(group, "group"), flow(1, 1)
            title.setFixedSize(theme.px(min(7.5 * longest, 70) + 8), theme.px(25))
            for tab in tabs:
                buttons.addWidget(tab)
            line = row(title, buttons)
            line.setAlignment(title, Qt.AlignmentFlag.AlignTop)
            line.setStretch(1, 1)
            self._column.addLayout(line)
        self._column.addSpacing(theme.px(8))
        self._column.addWidget(rule())
        self._column.addSpacing(theme.px(10))
        self._column.addWidget(lanes)
        self._column.addStretch(1)
        self.setLayout(column(scroller(self._column), tools))

    def _tab(self, key: str, text: str, tip: str) -> QPushButton:
        tab = self.tabs[key] = button(text, "tab", tip)
        tab.setCheckable(True)
        self._exclusive.addButton(tab)
        return tab

    def set_form(self, form: QWidget | None) -> None:
        if self._form is not None:
            discard(self._form)
        self._form = form
        if form is not None:
            self._column.insertWidget(self._column.count() - 1, form)
