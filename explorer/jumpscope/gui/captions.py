"""Captions for Qt to paint, on screen or on paper."""

import math

from PySide6.QtCore import QByteArray, QRectF, QSize, Qt, QUrl
from PySide6.QtGui import QFont, QFontMetrics, QImage, QPainter, QPaintEvent, QTextDocument
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from jumpscope.engine.captions import FORMULA_SCALE, caption_html
from jumpscope.engine.typeset import SIZE, Typeset
from jumpscope.gui.theme import Theme

PRINT_DENSITY = 6.0
LARGEST_FORMULA = 60
"""In ems, either way; a larger one is cut off."""


def caption_document(
    text: str, font: QFont, colour: str, density: float = PRINT_DENSITY
) -> QTextDocument:
    """`font` is sized in pixels, and formulas get `density` dots to each of those."""
    images: list[QImage] = []

    def picture(tex: str, formula: Typeset) -> str:
        images.append(image := _formula_image(formula, font, colour, density))
        size = image.deviceIndependentSize()
        return (
            f'<img src="formula:{len(images) - 1}" width="{size.width():.0f}" '
            f'height="{size.height():.0f}" style="vertical-align:middle">'
        )

    markup = caption_html(text, picture)
    document = QTextDocument()
    document.setDefaultFont(font)
    document.setDocumentMargin(0)
    document.setIndentWidth(1.4 * font.pixelSize())
    document.setDefaultStyleSheet(
        f"body {{ color: {colour}; }} strong {{ font-weight: 600; }} "
        f"p, ul, ol, pre {{ margin-top: 0; margin-bottom: {font.pixelSize() // 3}px; }}"
    )
    for number, image in enumerate(images):
        document.addResource(
            QTextDocument.ResourceType.ImageResource, QUrl(f"formula:{number}"), image
        )
    document.setHtml(f"<body>{markup}</body>")
    return document


def _formula_image(formula: Typeset, font: QFont, colour: str, density: float) -> QImage:
    """Qt can only centre an image on the line, so it is padded until the baselines meet."""
    scale, most = FORMULA_SCALE * font.pixelSize() / SIZE, LARGEST_FORMULA * font.pixelSize()
    ascent, lift = formula.ascent * scale, QFontMetrics(font).xHeight() / 4
    half = math.ceil(min(max(ascent - lift, formula.height * scale - ascent + lift, 1), most))
    size = QSize(math.ceil(min(max(formula.width * scale, 1), most)), 2 * half)
    image = QImage(size * density, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(density)
    image.fill(Qt.GlobalColor.transparent)
    place = QRectF(0, half + lift - ascent, formula.width * scale, formula.height * scale)
    renderer = QSvgRenderer(QByteArray(formula.svg.replace('"black"', f'"{colour}"').encode()))
    with QPainter(image) as painter:
        renderer.render(painter, place)
    return image


class Caption(QWidget):
    """As tall as its text needs. Past `most_lines` the type shrinks, to leave the picture room."""

    SIZES = 1.0, 0.88, 0.76, 0.64

    def __init__(self, theme: Theme, size: float, colour: str = "ink", most_lines: int = 6) -> None:
        super().__init__()
        self.text = ""
        self._theme, self._size, self._colour = theme, size, colour
        self._tallest = theme.px(1.45 * size * most_lines)
        self._documents: dict[float, QTextDocument] = {}
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def set_text(self, text: str) -> None:
        if text != self.text:
            self.text, self._documents = text, {}
            self.setAccessibleName(text)
            self.updateGeometry()
            self.update()

    def heightForWidth(self, width: int) -> int:
        needed = math.ceil(self._fitted(width).size().height()) if self.text else 0
        return min(needed, self._tallest)

    def paintEvent(self, event: QPaintEvent) -> None:
        document = self._fitted(self.width())
        with QPainter(self) as painter:
            painter.translate(0, max(self.height() - document.size().height(), 0) // 2)
            document.drawContents(painter)

    def _fitted(self, width: int) -> QTextDocument:
        for share in self.SIZES:
            if share not in self._documents:
                font, ink = self._theme.font(share * self._size), self._theme.shades[self._colour]
                density = self.devicePixelRatioF()
                self._documents[share] = caption_document(self.text, font, ink, density)
            document = self._documents[share]
            if document.textWidth() != width:
                document.setTextWidth(width)
            if document.size().height() <= self._tallest:
                break
        return document
