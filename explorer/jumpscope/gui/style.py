"""The style sheet. A widget picks a look by its `role` property."""

import re

from jumpscope.gui.theme import BODY, HEADING, SMALL, TITLE, Theme

# $name is a colour, and sizes in px are multiplied by the zoom.
_SHEET = f"""
QWidget {{ font-size: {BODY}px; color: $ink; }}
QMainWindow, QDialog {{ background: $page; }}
QMenuBar {{ background: $paper; border-bottom: 1px solid $line; }}
QMenuBar::item {{ padding: 3px 10px; background: transparent; color: $muted; }}
QMenuBar::item:selected, QMenu::item:selected {{ background: $wash; color: $accent; }}
QMenu {{ menu-scrollable: 1; background: $paper; border: 1px solid $line; padding: 4px; }}
QMenu::item {{ padding: 5px 18px; }}
QMenu::separator {{ height: 1px; background: $line; margin: 4px 8px; }}
QMenu::item:disabled {{ color: $data; }}
QToolTip {{ background: $paper; color: $ink; border: 1px solid $data; padding: 4px; }}

[role=sidebar] {{ background: $paper; border-right: 1px solid $line; }}
[role=timeline] {{ background: $paper; border-top: 1px solid $line; }}
[role=card] {{ background: $paper; border: 1px solid $line; border-radius: 9px; }}
[role=card][lit=true] {{ border-color: $accent; }}
[role=toast] {{ background: $paper; border: 1px solid $accent; border-radius: 9px; }}
[role=rule] {{ background: $line; min-height: 1px; max-height: 1px; }}
[role=title] {{ font-size: {TITLE}px; font-weight: 600; }}
[role=heading] {{ font-size: {HEADING}px; font-weight: 600; }}
[role=group] {{ font-weight: 600; }}
[role=muted] {{ color: $muted; }}
[role=caption] {{ font-size: {SMALL}px; color: $muted; }}
[role=error] {{ font-size: {SMALL + 1}px; color: $warning; }}
[role=notice] {{ color: $warning; background: $alarm; border-radius: 7px; padding: 6px 12px; }}
[role=news] {{ color: $accent; background: $wash; border-radius: 7px; padding: 6px 12px; }}

QToolButton {{ border: 1px solid transparent; border-radius: 6px; padding: 4px; }}
QToolButton:hover {{ background: $hole; }}
QToolButton:focus, QPushButton:focus, QComboBox:focus, QLineEdit:focus, QSpinBox:focus,
QPlainTextEdit:focus {{ border: 1px solid $accent; }}
QToolButton:checked {{ background: $wash; border-color: $glow; }}
QToolButton:disabled {{ color: $data; }}
QToolButton[role=tiny] {{ padding: 1px; }}
QToolButton[role=tool] {{ padding: 4px 0; font-size: {SMALL + 1}px; }}
QToolButton[role=play] {{ background: $accent; border-radius: 17px; padding: 7px; }}
QToolButton[role=play]:focus {{ border-color: $ink; }}
QPushButton {{
    background: $paper; border: 1px solid $line; border-radius: 6px; padding: 5px 12px;
}}
QPushButton::menu-indicator {{ width: 0; }}
QPushButton:hover, QPushButton:pressed {{ border-color: $accent; }}
QPushButton:disabled {{ color: $data; }}
QPushButton[role=primary] {{ background: $accent; color: $paper; font-weight: 600; }}
QPushButton[role=primary]:disabled {{ background: $hole; color: $data; }}
QPushButton[role=tab] {{ border-color: transparent; padding: 3px 7px; }}
QPushButton[role=tab]:hover {{ background: $hole; }}
QPushButton[role=tab]:focus {{ border-color: $accent; }}
QPushButton[role=tab]:checked {{ background: $accent; color: $paper; }}
QPushButton[role=tab][broken=true] {{ color: $data; }}
QPushButton[role=lane] {{ border-color: transparent; padding: 2px 6px; text-align: left; }}
QPushButton[role=lane]:checked {{ background: $hole; font-weight: 600; }}
QPushButton[role=lane]:focus {{ border-color: $accent; }}
QPushButton[role=chip] {{
    border-radius: 9px; padding: 2px 9px; font-size: {SMALL + 1}px; color: $muted;
}}
QPushButton[role=chip]:checked {{ background: $wash; border-color: $glow; color: $accent; }}
QPushButton[role=fold] {{
    border-color: transparent; padding: 3px 0; color: $muted; text-align: left;
}}
QPushButton[role=fold]:focus {{ color: $accent; }}

QComboBox, QLineEdit, QSpinBox, QPlainTextEdit {{
    background: $paper; border: 1px solid $line; border-radius: 6px; padding: 3px 8px;
    selection-background-color: $accent; selection-color: $paper;
}}
QComboBox {{ combobox-popup: 0; padding-right: 20px; }}
QComboBox:hover, QLineEdit:hover {{ border-color: $data; }}
QComboBox::drop-down {{ border: none; width: 0; }}
QComboBox QAbstractItemView {{ background: $paper; border: 1px solid $line; outline: none; }}
QComboBox QAbstractItemView::item {{ padding: 4px 6px; }}
QComboBox QAbstractItemView::item:selected {{ background: $wash; color: $accent; }}
QLineEdit[role=value] {{ border-color: transparent; background: $page; padding: 1px 4px; }}
QLineEdit[role=value]:focus {{ border-color: $accent; }}
QCheckBox {{ spacing: 8px; }}
QCheckBox:focus {{ color: $accent; }}
QCheckBox::indicator {{
    width: 8px; height: 8px; border: 3px solid $line; border-radius: 4px; background: $paper;
}}
QCheckBox::indicator:checked {{ background: $accent; border-color: $glow; }}

[role=strip] {{ background: $paper; border-bottom: 1px solid $line; }}
[role=kept] {{ background: $wash; border-bottom: 1px solid $line; }}
[role=question] {{ background: $wash; border-radius: 9px; }}
[role=key] {{ font-weight: 600; color: $accent; }}
QPushButton[role=offer], QPushButton[role=lead] {{ padding: 2px 10px; }}
QPushButton[role=lead] {{ background: $accent; border-color: $accent; color: $paper; }}
QPushButton[role=cover] {{ background: none; border: 1px dashed $glow; color: $accent; }}
QLineEdit[role=name] {{ border-color: transparent; padding: 1px 0; font-weight: 600; }}
QLineEdit[role=name]:hover, QLineEdit[role=name]:focus {{ border-color: $glow; }}
QTabBar::tab {{ width: 25px; height: 22px; margin-right: 1px; border-radius: 6px; color: $muted; }}
QTabBar::tab:hover {{ background: $hole; }}
QTabBar::tab:selected {{ background: $accent; color: $paper; }}
QTabBar QToolButton {{ background: $paper; padding: 0; }}

QSlider {{ min-height: 18px; }}
QSlider::groove:horizontal {{ height: 4px; background: $line; border-radius: 2px; }}
QSlider::sub-page:horizontal {{ background: $accent; border-radius: 2px; }}
QSlider::handle:horizontal {{
    width: 10px; margin: -5px 0; border-radius: 6px; background: $paper; border: 2px solid $accent;
}}
QSlider::handle:horizontal:hover, QSlider::handle:horizontal:focus {{ background: $accent; }}
QProgressBar {{ background: $line; border: none; border-radius: 2px; max-height: 4px; }}
QProgressBar::chunk {{ background: $accent; border-radius: 2px; }}

QScrollArea, QScrollArea > QWidget > QWidget {{ background: transparent; border: none; }}
QScrollBar {{ background: transparent; width: 8px; height: 8px; }}
QScrollBar::handle {{ background: $line; border-radius: 3px; min-height: 24px; min-width: 24px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
QTableView {{ background: $paper; border: none; outline: none; font-size: {SMALL + 1}px; }}
QTableView::item {{ border-bottom: 1px solid $hole; padding: 0 3px; }}
QTableView::item:selected {{ background: $wash; color: $ink; }}
QHeaderView {{ background: $paper; }}
QHeaderView::section {{
    background: $paper; color: $muted; border: none; border-bottom: 1px solid $data;
    padding: 3px 6px; font-size: {SMALL}px;
}}
"""


def style_sheet(theme: Theme) -> str:
    shades = {
        **theme.shades,
        "wash": theme.tint("accent", 0.14),
        "glow": theme.tint("accent", 0.4),
        "alarm": theme.tint("warning", 0.12),
    }
    coloured = re.sub(r"\$(\w+)", lambda match: shades[match[1]], _SHEET)
    return re.sub(r"(\d+)px", lambda match: f"{int(int(match[1]) * theme.zoom + 0.3)}px", coloured)
