"""The files that ship with Jumpscope: weights, data sets, fonts and the icon."""

from pathlib import Path

ROOT = Path(__file__).parent
MODELS = ROOT / "models"
DATA = ROOT / "data"
FONTS = ROOT / "fonts"
ICON = ROOT / "icon.svg"
