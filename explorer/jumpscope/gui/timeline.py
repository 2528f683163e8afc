"""The bar along the bottom: play, step and scrub, and the speed, seed and device."""

import math

from PySide6.QtCore import QPointF, QSignalBlocker, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QSpinBox, QToolButton, QWidget

from jumpscope.engine.names import LANE_COLOURS
from jumpscope.engine.scene import END
from jumpscope.gui.editor import MAX_SEED, Editor
from jumpscope.gui.player import SPEEDS
from jumpscope.gui.theme import Theme
from jumpscope.gui.widgets import Dropdown, Slider, icon_button, label, row, tip_of, with_role

PATIENCE_SECONDS = 0.4
MAX_POSITION = 2**31 - 1


class Scrubber(Slider):
    """Flags, in each fork's colour, the first step at which it differs from its parent."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.marks: dict[int, int] = {}
        self.setFixedHeight(theme.px(36))

    def mark(self, steps_by_lane: dict[int, int]) -> None:
        if steps_by_lane != self.marks:
            self.marks = steps_by_lane
            steps = ", ".join(f"{step:,}" for step in steps_by_lane.values())
            self.setToolTip(f"Forks first differ at step {steps}" if steps else "")
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        handle, side = self._theme.px(14), self._theme.px(5)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for lane, step in self.marks.items():
                x = handle / 2 + (self.width() - handle) * step / max(self.maximum(), 1)
                painter.setBrush(self._theme.colour(LANE_COLOURS[lane]))
                painter.drawPolygon(
                    [QPointF(x - side, 1), QPointF(x + side, 1), QPointF(x, 2 * side)]
                )


class Timeline(QFrame):
    def __init__(self, editor: Editor, actions: dict[str, QAction], theme: Theme) -> None:
        super().__init__()
        with_role(self, "timeline")
        self._editor, self._player, self._theme = editor, editor.player, theme
        self._shows_pause: bool | None = None
        icons = {
            "restart": "arrow-counter-clockwise",
            "back": "skip-back",
            "play": "play-fill",
            "forward": "skip-forward",
            "seed": "shuffle",
            "theme": "sun" if theme.dark else "moon",
        }
        self.buttons = {name: self._button(actions[name], icon) for name, icon in icons.items()}
        with_role(self.buttons["play"], "play").setFixedSize(theme.px(36), theme.px(36))
        self.slider = Scrubber(theme)
        self.slider.setAccessibleName("Step")
        self.slider.valueChanged.connect(self._player.seek)
        self.position = label(role="muted")
        self.position.setMinimumWidth(theme.px(138))
        self.speed = Dropdown(theme, "Speed ([ and ])")
        self.speed.addItems([f"{speed:g}×" if speed < math.inf else "full" for speed in SPEEDS])
        self.speed.activated.connect(self._pick_speed)
        self.seed = QSpinBox(prefix="seed ", maximum=MAX_SEED)
        self.seed.setKeyboardTracking(False)
        self.seed.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.seed.setFixedWidth(theme.px(96))
        self.seed.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.seed.setToolTip("The same seed gives the same random draws.")
        self.seed.valueChanged.connect(editor.set_seed)
        self.seed.lineEdit().returnPressed.connect(self.seed.clearFocus)
        self.device = Dropdown(theme, "Where the sampling runs")
        self.device.addItems(self._player.devices)
        self.device.textActivated.connect(editor.set_device)

        transport = [self.buttons[name] for name in ("restart", "back", "play", "forward")]
        layout = self._row = row(
            row(*transport, gap=theme.px(2)),
            self.slider,
            self.position,
            self.speed,
            row(self.seed, self.buttons["seed"], gap=theme.px(2)),
            self.device,
            self.buttons["theme"],
            gap=theme.px(12),
        )
        layout.setStretchFactor(self.slider, 1)
        layout.setContentsMargins(theme.margins(14, 6, 12, 6))
        self.setLayout(layout)
        self._player.ticked.connect(self.refresh)
        self._player.changed.connect(self.refresh)

    def append(self, widget: QWidget, before: QWidget | None = None) -> None:
        self._row.insertWidget(self._row.indexOf(before) if before else -1, widget)

    def hide_options(self, hidden: bool) -> None:
        """Leave only the transport and the scrubber."""
        buttons = self.buttons["seed"], self.buttons["theme"]
        for widget in (self.speed, self.seed, self.device, *buttons):
            widget.setHidden(hidden)

    def _button(self, action: QAction, icon: str) -> QToolButton:
        widget = icon_button(self._theme, icon, tip_of(action))
        widget.clicked.connect(action.trigger)
        return widget

    def _pick_speed(self, index: int) -> None:
        self._player.set_speed(SPEEDS[index])

    def refresh(self) -> None:
        player, scene = self._player, self._player.scene
        for widget in (self.slider, self.seed, self.device, self.speed):
            widget.setEnabled(scene is not None)
        if self._shows_pause != player.playing:
            self._shows_pause = player.playing
            icon = self._theme.icon("pause-fill" if player.playing else "play-fill", "paper")
            self.buttons["play"].setIcon(icon)
        if scene is None:
            self.position.clear()
            return
        length = min(max(player.steps, player.furthest if player.endless else 0), MAX_POSITION)
        shots = player.frame.shots if player.frame else ()
        self.slider.mark({n: s.differs_at for n, s in enumerate(shots) if s.differs_at is not None})
        if player.shots and not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setRange(0, length)
                self.slider.setPageStep(max(length // 10, 1))
                following = player.playing or scene.step == END
                self.slider.setValue(min(player.step if following else scene.step, length))
        total = f" of {player.steps:,}" if player.step <= player.steps else ""
        where = f"step {player.step:,}{total}" if player.shots else ""
        self.position.setText("working…" if player.waited > PATIENCE_SECONDS else where)
        recipe = self._editor.recipe
        if not self.speed.view().isVisible():
            self.speed.setCurrentIndex(SPEEDS.index(player.speed))
        if not self.device.view().isVisible():
            self.device.setCurrentIndex(max(self.device.findText(recipe.device), 0))
        if self.seed.value() != recipe.seed:
            with QSignalBlocker(self.seed):
                self.seed.setValue(recipe.seed)
