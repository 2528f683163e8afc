"""The list of keys, read from the menus so that it cannot fall behind them."""

from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QGridLayout, QMainWindow, QMenu

from jumpscope.gui.theme import Theme
from jumpscope.gui.widgets import key_of, label

COLUMNS = 3
SPELT_OUT = {"PgDown": "Page Down", "PgUp": "Page Up"}


def _bound(menu: QMenu) -> list[QAction]:
    menus = menu, *menu.findChildren(QMenu)
    return [action for each in menus for action in each.actions() if action.shortcuts()]


class KeyList(QDialog):
    def __init__(self, window: QMainWindow, theme: Theme) -> None:
        super().__init__(window)
        self.setWindowTitle("Keys")
        QShortcut(QKeySequence("?"), self).activated.connect(self.accept)
        menus = {menu.menuAction(): menu for menu in window.menuBar().findChildren(QMenu)}
        groups = {top.iconText(): _bound(menus[top]) for top in window.menuBar().actions()}
        grid, depths = QGridLayout(self), [0] * COLUMNS
        grid.setContentsMargins(theme.margins(20, 8, 20, 16))
        grid.setHorizontalSpacing(theme.px(8))
        grid.setVerticalSpacing(theme.px(2))
        for title, actions in sorted(groups.items(), key=lambda group: -len(group[1])):
            if not actions:
                continue
            column = depths.index(min(depths))
            grid.setColumnMinimumWidth(3 * column + 2, theme.px(12) * (column < COLUMNS - 1))
            grid.addWidget(label(title, "heading"), depths[column] + 1, 3 * column, 1, 2)
            for depth, action in enumerate(actions, depths[column] + 2):
                keys = key_of(action)
                grid.addWidget(label(SPELT_OUT.get(keys, keys), "key"), depth, 3 * column)
                grid.addWidget(label(action.iconText().rstrip("…"), "muted"), depth, 3 * column + 1)
            depths[column] += len(actions) + 2
