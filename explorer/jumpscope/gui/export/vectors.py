"""SVG and PDF, in which every mark is a shape and every word is text."""

import base64
import io
import re
from xml.etree import ElementTree

from PySide6.QtCore import QBuffer, QMarginsF, QRect, QRectF, QSize, QSizeF
from PySide6.QtGui import QPageLayout, QPageSize, QPainter, QPdfWriter, QPicture
from PySide6.QtSvg import QSvgGenerator

import jumpscope_assets
from jumpscope.engine.export.tasks import Task, in_background
from jumpscope.gui.export.figure import Figure
from jumpscope.gui.theme import code_family, font_family

SVG = "http://www.w3.org/2000/svg"
FACES = {400: "Inter-Regular.otf", 600: "Inter-SemiBold.otf"}
POINTS_PER_PIXEL = 0.75
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def svg(figure: Figure) -> Task[bytes]:
    file, generator = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    generator.setOutputDevice(file)
    generator.setResolution(_screen_resolution())
    generator.setViewBox(QRect(figure.rect()))
    generator.setSize(QSize(figure.size()))
    # Qt misplaces the clipping of widgets that paint straight to SVG, but not of a recording.
    with QPainter(recording := QPicture()) as painter:
        figure.paint(painter, QRectF(figure.rect()))
    with QPainter(generator) as painter:
        recording.play(painter)
    drawn = bytes(file.data().data()).decode(errors="replace")
    title, size = figure.windowTitle(), figure.order.pixels
    return in_background(lambda: _finished(drawn, title, size))


def _finished(drawn: str, title: str, size: tuple[int, int]) -> bytes:
    """Qt's SVG without its empty groups, and with its title, size and fonts."""
    ElementTree.register_namespace("", SVG)
    root = ElementTree.fromstring(_NOT_XML.sub("\ufffd", drawn))
    root.attrib |= {"width": str(size[0]), "height": str(size[1])}
    for group in reversed(list(root.iter())):
        group[:] = [each for each in group if len(each) or not each.tag.endswith(("}g", "}desc"))]
        if family := group.get("font-family"):
            others = "monospace" if family == code_family() else "Helvetica, Arial, sans-serif"
            group.set("font-family", f"{family}, {others}")
    for old in root.findall(f"{{{SVG}}}title"):
        root.remove(old)
    name, style = (ElementTree.Element(f"{{{SVG}}}{tag}") for tag in ("title", "style"))
    name.text, style.text = _NOT_XML.sub("\ufffd", title), font_faces("".join(root.itertext()))
    root[:0] = [name, style]
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def font_faces(text: str) -> str:
    """CSS that carries the window's typeface, cut down to the letters of `text`."""
    from fontTools import subset, ttLib

    rules = []
    for weight, name in FACES.items():
        file, cutter = io.BytesIO(), subset.Subsetter(subset.Options(layout_features=["kern"]))
        with ttLib.TTFont(jumpscope_assets.FONTS / name, recalcTimestamp=False) as font:
            cutter.populate(text=text)
            cutter.subset(font)
            font.flavor = "woff"
            font.save(file)
        source = f"url(data:font/woff;base64,{base64.b64encode(file.getvalue()).decode()})"
        rules.append(
            f"@font-face{{font-family:'{font_family()}';font-weight:{weight};src:{source}}}"
        )
    return "".join(rules)


class Pdf:
    """`content` is whole once its painter has ended."""

    def __init__(self, title: str, page: QPageSize, landscape: bool = False) -> None:
        self._file = QBuffer()
        self._file.open(QBuffer.OpenModeFlag.WriteOnly)
        self.writer = QPdfWriter(self._file)
        self.writer.setTitle(title)
        self.writer.setCreator("Jumpscope")
        self.writer.setResolution(_screen_resolution())
        self.writer.setPageSize(page)
        self.writer.setPageMargins(QMarginsF())
        if landscape:
            self.writer.setPageOrientation(QPageLayout.Orientation.Landscape)

    def painter(self) -> QPainter:
        painter = QPainter(self.writer)
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        return painter

    @property
    def content(self) -> bytes:
        return bytes(self._file.data().data())


def pdf(figure: Figure) -> bytes:
    points = QSizeF(*figure.order.pixels) * POINTS_PER_PIXEL
    page = QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
    document = Pdf(figure.windowTitle(), page)
    with document.painter() as painter:
        figure.paint(painter, QRectF(0, 0, document.writer.width(), document.writer.height()))
    return document.content


def _screen_resolution() -> int:
    """pyqtgraph records its axes in a QPicture, which Qt would rescale at any other."""
    return QPicture().logicalDpiX()
