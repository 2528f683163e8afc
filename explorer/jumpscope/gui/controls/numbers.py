"""A number: a box to type it in, over a slider that stops at round values."""

import math
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QFontMetrics

from jumpscope.engine.settings import Setting
from jumpscope.gui.controls.text import TypedControl
from jumpscope.gui.theme import Theme
from jumpscope.gui.views.base import number
from jumpscope.gui.widgets import Slider, column, label, row, with_role

_DECADE = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)


def slider_stops(setting: Setting) -> list[float]:
    """Empty if the setting has no range."""
    low, high = setting.control.slider or (setting.low, setting.high)
    if low is None or high is None or low >= high:
        return []
    whole = setting.kind == "whole"
    if setting.control.log and high > 0:
        least = low if low > 0 else 1 if whole else high / 1000
        powers = range(math.floor(math.log10(least)), math.ceil(math.log10(high)) + 1)
        stops = [lead * 10.0**power for power in powers for lead in _DECADE]
        stops += [2.0**power for power in range(20) if whole]
    else:
        gap = (high - low) / 120
        unit = 10.0 ** math.floor(math.log10(gap))
        gap = next(unit * lead for lead in (1, 2, 5, 10) if unit * lead >= gap)
        stops = [gap * n for n in range(math.ceil(low / gap), math.floor(high / gap) + 1)]
    stops += [low, high, low if setting.default is None else setting.default]
    tidy = {round(stop) if whole else float(f"{stop:.10g}") for stop in stops}
    return sorted(stop for stop in tidy if low <= stop <= high)


class NumberControl(TypedControl):
    def __init__(self, setting: Setting, theme: Theme) -> None:
        super().__init__(setting, theme)
        with_role(self.box, "value").setAlignment(Qt.AlignmentFlag.AlignRight)
        self._value: Any = None
        self._resolved: float | None = None
        self._fit_box()
        self.stops = slider_stops(setting)
        self.slider = Slider()
        self.slider.setAccessibleName(setting.label)
        self.slider.setRange(0, max(len(self.stops) - 1, 0))
        self.slider.valueChanged.connect(self._slide)
        self.setLayout(column(row(label(setting.label), None, self.box), self.slider, gap=1))
        self.slider.setVisible(bool(self.stops))

    def _slide(self, place: int) -> None:
        self.box.setModified(False)
        self.changed.emit(self.stops[place])

    def set_value(self, value: Any) -> None:
        super().set_value(value)
        self._value = value
        self._place_slider()

    def set_resolved(self, value: float | None) -> None:
        if value != self._resolved and self.setting.optional:
            self._resolved, unset = value, self.setting.control.unset
            self.box.setPlaceholderText(unset if value is None else f"{unset}: {number(value)}")
            self._fit_box()
            self._place_slider()

    def _fit_box(self) -> None:
        unset = QFontMetrics(self.theme.font()).horizontalAdvance(self.box.placeholderText())
        self.box.setFixedWidth(max(self.theme.px(84), unset + self.theme.px(18)))

    def _place_slider(self) -> None:
        value = self._resolved if self._value is None else self._value
        if self.stops and not self.slider.isSliderDown() and not isinstance(value, str):
            nearest = 0 if value is None else np.abs(np.subtract(self.stops, value)).argmin()
            with QSignalBlocker(self.slider):
                self.slider.setValue(int(nearest))
