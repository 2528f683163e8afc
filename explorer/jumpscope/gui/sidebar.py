"""The experiments, by group, over the open one's form."""

from collections import defaultdict
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QFrame, QPushButton, QScrollArea, QWidget
from superqt import QFlowLayout

from jumpscope.engine.catalog import Catalog
from jumpscope.gui.theme import Theme
from jumpscope.gui.widgets import button, column, discard, label, row, rule, with_role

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
        self._column.setContentsMargins(theme.px(16), theme.px(14), theme.px(10), theme.px(10))
        titles = {group: label(group, "group") for group in groups}
        widest = max((theme.px(7.5 * len(group)) for group in groups), default=0)
        for group, tabs in groups.items():
            titles[group].setFixedSize(min(widest, theme.px(70)) + theme.px(8), theme.px(25))
            flow = QFlowLayout()
            flow.setContentsMargins(0, 0, 0, 0)
            flow.setHorizontalSpacing(1)
            flow.setVerticalSpacing(1)
            for tab in tabs:
                flow.addWidget(tab)
            line = row(titles[group], flow)
            line.setAlignment(titles[group], Qt.AlignmentFlag.AlignTop)
            line.setStretch(1, 1)
            self._column.addLayout(line)
        self._column.addSpacing(theme.px(8))
        self._column.addWidget(rule())
        self._column.addSpacing(theme.px(10))
        self._column.addWidget(lanes)
        self._column.addStretch(1)
        content = QWidget()
        content.setLayout(self._column)
        self.scroller = QScrollArea(widgetResizable=True)
        self.scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroller.setWidget(content)
        self.setLayout(column(self.scroller, tools))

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
