"""Opens a plugin's file in the user's editor."""

import os
import sys
from pathlib import Path

from PySide6.QtCore import QProcess, QUrl
from PySide6.QtGui import QDesktopServices


def open_to_edit(file: Path) -> None:
    """Windows and macOS may run a .py file that is just opened, so they are asked to edit it."""
    if sys.platform == "win32":
        try:
            os.startfile(file, "edit")
        except OSError:
            QProcess.startDetached("notepad", [str(file)])
    elif sys.platform == "darwin":
        QProcess.startDetached("open", ["-t", str(file)])
    else:
        QDesktopServices.openUrl(QUrl.fromLocalFile(file))
