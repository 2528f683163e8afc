#!/usr/bin/env python3
"""Run Jumpscope from a checkout, making its environment first if need be.

python run.py [ARGS]        jumpscope ARGS; with none, the window
python run.py test [ARGS]   the tests, with any ARGS passed to pytest
"""

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "jumpscope.stamp"
OLDEST_PYTHON = (3, 11)
COMMANDS = {"test", "list", "run", "sweep", "export", "new", "check", "-h", "--help"}

TESTED = """
    pillow==13.0.0 fonttools==4.69.1 Jinja2==3.1.6 pypdf==7.4.2
    markdown-it-py==4.4.0 mdit-py-plugins==0.8.0 tomlkit==0.15.3
    torch==2.13.0 PySide6-Essentials==6.12.1 pyqtgraph==0.14.0 pluggy==1.7.0 numpy==2.4.6
    pydantic==2.14.4 safetensors==0.8.0 superqt==0.9.2 QtAwesome==1.4.2 ziamath==0.13
    arviz-stats==0.8.0 pytest==9.2.0 pytest-qt==4.5.0
    pytest-xdist==3.9.0 hypothesis==6.179.0 ruff==0.17.8
    mypy==2.5.0 import-linter==2.18 chardet==7.8.0 biopython==1.89
    python-calamine==0.12.0 filelock==4.7.0 openpyxl==3.1.5 Pygments==2.21.1
"""

INSTALLERS = ("apt-get install -y", "dnf install -y", "pacman -S --needed --noconfirm")
# Each library that Qt needs on Linux, and its package for each of those installers.
QT_LIBRARIES = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd-glx", "libglvnd"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig", "fontconfig"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon", "libxkbcommon"),
}
X11_LIBRARIES = {
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image", "xcb-util-image"),
    "libxcb-render-util.so.0": (
        "libxcb-render-util0",
        "xcb-util-renderutil",
        "xcb-util-renderutil",
    ),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb", "libxcb"),
}


def set_up(*command: str) -> None:
    """Run one step of the set-up, keeping its chatter off the standard output."""
    if subprocess.call(command, stdout=sys.stderr):
        sys.exit(f"run.py: this failed: {' '.join(command)}")


def ensure_environment() -> None:
    wanted = (ROOT / "pyproject.toml").read_bytes() + f"{TESTED}{ROOT}".encode()
    stamp = hashlib.sha256(wanted).hexdigest()
    if PYTHON.exists() and STAMP.exists() and STAMP.read_text() == stamp:
        return
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"run.py: Jumpscope needs Python 3.11 or later; this is {sys.version.split()[0]}")
    print("Setting up .venv. This takes a few minutes, once.", file=sys.stderr, flush=True)
    set_up(sys.executable, "-m", "venv", str(VENV))
    set_up(str(PYTHON), "-m", "pip", "install", *TESTED.split(), "--editable", f"{ROOT}[dev]")
    STAMP.write_text(stamp)


def loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def ensure_libraries(needed: "dict[str, tuple[str, str, str]]") -> None:
    missing = [library for library in needed if not loads(library)]
    if not missing:
        return None
    problem = f"run.py: Qt needs {', '.join(missing)}."
    for column, installer in enumerate(INSTALLERS):
        if shutil.which(installer.split()[0]):
            command = installer.split() + sorted({needed[name][column] for name in missing})
            if os.geteuid() != 0:
                sys.exit(f"{problem} Install them with:\n    sudo {' '.join(command)}")
            print(f"{problem} Running: {' '.join(command)}", file=sys.stderr, flush=True)
            if command[0] == "apt-get":
                subprocess.call(["apt-get", "update"], stdout=sys.stderr)
            return set_up(*command)
    sys.exit(f"{problem} Install them with your system's package manager.")


def opens_window(arguments: "list[str]") -> bool:
    """With no command, the arguments can only be a lesson and plugins."""
    return COMMANDS.isdisjoint(arguments)


def draws(arguments: "list[str]") -> bool:
    """Whether this is an export of pictures, which needs Qt but no display."""
    pictures = (".png", ".svg", ".pdf", ".gif", ".html", ".htm")
    return arguments[:1] == ["export"] and any(a.lower().endswith(pictures) for a in arguments)


def main(arguments: "list[str]") -> int:
    testing = arguments[:1] == ["test"]
    if sys.platform == "linux":
        window = opens_window(arguments)
        if window and os.environ.get("DISPLAY"):
            ensure_libraries(QT_LIBRARIES | X11_LIBRARIES)
        elif testing or draws(arguments) or (window and os.environ.get("WAYLAND_DISPLAY")):
            ensure_libraries(QT_LIBRARIES)
    ensure_environment()
    if testing:
        options = arguments[1:] or ["--numprocesses=logical", "--maxprocesses=4"]
        return subprocess.call([str(PYTHON), "-m", "pytest", *options], cwd=ROOT)
    # -P keeps the current folder off the import path.
    command = [str(PYTHON), "-P", "-m", "jumpscope", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
