"""What the window remembers between launches."""

import platformdirs
from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QGuiApplication


def _stored() -> QSettings:
    folder = platformdirs.user_config_path("jumpscope", appauthor=False)
    return QSettings(str(folder / "settings.ini"), QSettings.Format.IniFormat)


def prefers_dark() -> bool:
    """As last chosen, or else as the desktop has it."""
    desktop = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    return _stored().value("theme", "dark" if desktop else "light") == "dark"


def remember_dark(dark: bool) -> None:
    _stored().setValue("theme", "dark" if dark else "light")
