"""PNG and GIF."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from jumpscope.engine.export.tasks import Task, in_background
from jumpscope.gui.export.figure import Figure
from jumpscope.gui.theme import Theme

BAND_PIXELS = 3_000_000
"""A large picture is painted this much at a time, and the window runs in between."""
FLAT_COLOURS = 96
"""A GIF keeps this many of its commonest colours exactly, and the theme's own."""


def render(figure: Figure) -> Task[Image.Image]:
    width, height = figure.order.pixels
    whole, rows = Image.new("RGB", (width, height), None), BAND_PIXELS // width
    for top in range(0, height, rows):
        band = figure.image(top, min(rows, height - top))
        size = band.width(), band.height()
        whole.paste(Image.frombytes("RGB", size, bytes(band.constBits()), "raw", "BGRX"), (0, top))
        yield min((top + rows) / height, 1)
    return whole


def encoded(picture: Image.Image, kind: str, **options: Any) -> Task[bytes]:
    def encode() -> bytes:
        file = io.BytesIO()
        picture.save(file, kind, **options)
        return file.getvalue()

    return in_background(encode)


class Palette:
    """One set of colours for every frame, so that nothing flickers and white stays white."""

    def __init__(self, pictures: Sequence[Image.Image], theme: Theme) -> None:
        packed = np.concatenate([_packed(picture).ravel()[::3] for picture in pictures])
        shades, counts = np.unique(packed, return_counts=True)
        colours = _unpacked(shades[np.argsort(-counts)])
        exact = np.vstack([*map(theme.rgb, theme.shades), colours[:FLAT_COLOURS]])
        cut = Image.fromarray(colours[None]).quantize(255 - len(exact), Image.Quantize.MAXCOVERAGE)
        self._colours = np.vstack([exact, np.reshape(cut.getpalette() or [], (-1, 3))]).astype(int)
        self._nearest = np.full(1 << 24, -1, np.int16)

    def apply(self, picture: Image.Image) -> Image.Image:
        packed = _packed(picture)
        new = np.unique(packed[self._nearest[packed] < 0])
        gaps = (self._colours**2).sum(1) - 2 * _unpacked(new).astype(int) @ self._colours.T
        self._nearest[new] = gaps.argmin(1)
        indexed = Image.fromarray(self._nearest[packed].astype(np.uint8))
        indexed.putpalette(self._colours.astype(np.uint8).tobytes())
        return indexed


def _packed(picture: Image.Image) -> NDArray[np.uint32]:
    pixels = np.frombuffer(picture.tobytes("raw", "RGBX"), "<u4") & 0xFFFFFF
    return np.asarray(pixels.reshape(picture.height, picture.width), np.uint32)


def _unpacked(shades: NDArray[np.uint32]) -> NDArray[np.uint8]:
    return np.asarray(shades[:, None] >> np.array([0, 8, 16]) & 255, np.uint8)
