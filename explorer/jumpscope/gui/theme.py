"""Colours, type and sizes. The hues follow Okabe and Ito's palette for colour-blind viewers."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import qtawesome
from numpy.typing import NDArray
from PySide6.QtCore import QMargins
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette

import jumpscope_assets

SMALL, BODY, HEADING, TITLE = 11, 13, 14, 21
"""The type scale, in pixels at zoom 1."""

_LIGHT = {
    "page": "#f3f4f6",
    "paper": "#ffffff",
    "ink": "#1c2128",
    "muted": "#636c78",
    "line": "#dde1e6",
    "hole": "#eceef1",
    "accent": "#6a4fd6",
    "data": "#aab1bb",
    "warning": "#b93a0c",
    "green": "#009e73",
    "blue": "#0072b2",
    "amber": "#e69f00",
    "red": "#d55e00",
    "purple": "#8a4fb0",
    "sky": "#56b4e9",
    "pink": "#cc79a7",
    "olive": "#7d7a12",
}
_DARK = {
    "page": "#111318",
    "paper": "#1a1d24",
    "ink": "#e8eaee",
    "muted": "#9aa3b0",
    "line": "#30353f",
    "hole": "#262a33",
    "accent": "#a08cff",
    "data": "#66707e",
    "warning": "#ff9466",
    "green": "#19b58a",
    "blue": "#3f9be0",
    "amber": "#f0b429",
    "red": "#ea7030",
    "purple": "#b887dc",
    "sky": "#7cc8f2",
    "pink": "#e08fbd",
    "olive": "#c4c04a",
}
_RAMPS = {
    (False, "sequential"): ("#f6f4fd", "#c9bdf3", "#8f77e4", "#5a3dbf", "#2a1670"),
    (True, "sequential"): ("#24223a", "#43388a", "#7159d6", "#ab99fa", "#e9e3ff"),
    (False, "diverging"): ("#1b5e9b", "#86b6da", "#f4f3f0", "#eda77c", "#b23f0e"),
    (True, "diverging"): ("#7cc0f5", "#2f6697", "#4c505b", "#a2502a", "#ffab72"),
}


@cache
def font_family() -> str:
    ids = [QFontDatabase.addApplicationFont(str(p)) for p in jumpscope_assets.FONTS.glob("*.otf")]
    return min(name for each in ids for name in QFontDatabase.applicationFontFamilies(each))


@cache
def code_family() -> str:
    """The system's monospaced face."""
    usual = ("Menlo", "Consolas", "DejaVu Sans Mono", "Liberation Mono")
    fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    return next(filter(QFontDatabase.hasFamily, usual), fixed)


@dataclass(frozen=True)
class Theme:
    dark: bool = False
    zoom: float = 1.0

    @cached_property
    def shades(self) -> Mapping[str, str]:
        shades = _DARK if self.dark else _LIGHT
        return shades | {"truth": shades["ink"]}

    def colour(self, name: str, alpha: float = 1.0) -> QColor:
        colour = QColor(self.shades[name])
        colour.setAlphaF(alpha)
        return colour

    def rgb(self, name: str) -> NDArray[np.float64]:
        return _rgb(self.shades[name])

    def tint(self, name: str, strength: float) -> str:
        """The colour, thinned with the paper's."""
        mixed = strength * self.rgb(name) + (1 - strength) * self.rgb("paper")
        return QColor(*mixed.astype(int).tolist()).name()

    def ramp(self, name: str) -> NDArray[np.uint8]:
        """256 colours [256, 3]: "sequential", "diverging" or "bits"."""
        return _ramp(_RAMPS.get((self.dark, name)) or (self.shades["hole"], self.shades["ink"]))

    def px(self, size: float) -> int:
        return round(size * self.zoom)

    def margins(self, left: float, top: float, right: float, bottom: float) -> QMargins:
        return QMargins(*map(self.px, (left, top, right, bottom)))

    def font(self, size: float = BODY, bold: bool = False) -> QFont:
        return font_of(font_family(), max(self.px(size), 1), bold)

    def icon(self, name: str, colour: str = "ink") -> QIcon:
        """A Phosphor icon."""
        return _icon(name, self.shades[colour], self.shades["data"])

    def palette(self) -> QPalette:
        palette, role = QPalette(self.colour("paper"), self.colour("page")), QPalette.ColorRole
        roles = {
            "ink": (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
            "paper": (role.Base, role.HighlightedText, role.ToolTipBase),
            "muted": (role.PlaceholderText,),
            "accent": (role.Highlight, role.Accent, role.Link),
        }
        for name, members in roles.items():
            for member in members:
                palette.setColor(member, self.colour(name))
        return palette


def _rgb(shade: str) -> NDArray[np.float64]:
    return np.frombuffer(bytes.fromhex(shade[1:]), np.uint8).astype(float)


@cache
def _ramp(stops: tuple[str, ...]) -> NDArray[Any]:
    places, anchors = np.linspace(0, len(stops) - 1, 256), np.array([_rgb(s) for s in stops])
    channels = [np.interp(places, range(len(stops)), channel) for channel in anchors.T]
    return np.stack(channels, 1).round().astype(np.uint8)


@cache
def _icon(name: str, shade: str, disabled: str) -> QIcon:
    """Drawn once, large: QtAwesome's own icons draw at every paint, and fail when squeezed."""
    drawn, icon = qtawesome.icon(f"ph.{name}", color=shade, color_disabled=disabled), QIcon()
    for mode in (QIcon.Mode.Normal, QIcon.Mode.Disabled):
        icon.addPixmap(drawn.pixmap(96, 96, mode), mode)
    return icon


@cache
def font_of(family: str, pixels: int, bold: bool = False) -> QFont:
    font = QFont(family)
    font.setPixelSize(pixels)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    return font
