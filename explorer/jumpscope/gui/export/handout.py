"""A lesson on paper: a landscape page a scene, and the answers at the back."""

from collections.abc import Iterator
from dataclasses import replace

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPageSize, QPainter, QTextDocument

from jumpscope.api import InputError
from jumpscope.engine.captions import caption_html
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.export.booklet import NO_PICTURE, Booklet, Chapter, Warn
from jumpscope.engine.export.order import Order
from jumpscope.engine.export.tasks import Task, in_background, part
from jumpscope.gui.captions import caption_document
from jumpscope.gui.export.figure import new_figure
from jumpscope.gui.export.vectors import Pdf
from jumpscope.gui.theme import SMALL, Theme

WIDTH, HEIGHT = 1123, 794
"""A4 in the window's pixels. The margins leave room for US Letter too."""
BODY = QRectF(52, 40, WIDTH - 104, HEIGHT - 96)
TEXT, HEADING, GAP, INDENT = 15, 24, 10, 84
LEAST_PICTURE, MOST_PICTURE = 400, 580


class _Pages:
    """Sets things one below the other, and turns the page when it is full."""

    def __init__(self, pdf: Pdf, painter: QPainter, booklet: Booklet, theme: Theme) -> None:
        self._pdf, self.painter, self._booklet, self.theme = pdf, painter, booklet, theme
        self._number, self.y = 0, BODY.top()

    def turn(self) -> None:
        if self._number:
            self._pdf.writer.newPage()
        self._number, self.y = self._number + 1, BODY.top()
        self.painter.fillRect(QRectF(0, 0, WIDTH + 1, HEIGHT + 1), self.theme.colour("paper"))
        foot = QRectF(BODY.left(), BODY.bottom() + GAP, BODY.width(), 2 * SMALL)
        name = "  ·  ".join(filter(None, (self._booklet.title, self._booklet.summary)))
        self.line(foot.adjusted(0, 0, -INDENT, 0), name, SMALL, "muted")
        self.line(foot, str(self._number), SMALL, "muted", Qt.AlignmentFlag.AlignRight)

    def line(
        self,
        place: QRectF,
        text: str,
        size: int,
        colour: str,
        align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
    ) -> None:
        self.painter.setFont(self.theme.font(size, bold=size > SMALL))
        self.painter.setPen(self.theme.colour(colour))
        metrics, width = self.painter.fontMetrics(), round(place.width())
        self.painter.drawText(
            place, align, metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)
        )

    def heading(self, number: str, title: str) -> None:
        painter = self.painter
        place = QRectF(BODY.left(), self.y, BODY.width(), BODY.height())
        self.line(place, number, HEADING, "accent")
        if number:
            place.adjust(painter.fontMetrics().horizontalAdvance(number + "  "), 0, 0, 0)
        painter.setPen(self.theme.colour("ink"))
        wrapped, title = Qt.TextFlag.TextWordWrap, " ".join(title.split())
        painter.drawText(place, wrapped, title)
        self.y += painter.boundingRect(place, wrapped, title).height() + GAP

    def words(self, text: str, indent: int = 0, colour: str = "ink") -> QTextDocument:
        document = caption_document(text, self.theme.font(TEXT), self.theme.shades[colour])
        document.setTextWidth(BODY.width() - indent)
        return document

    def flow(self, document: QTextDocument, tag: str = "") -> None:
        """Set a document, cut between lines where it runs over, with `tag` in its indent."""
        start, ends = 0.0, list(_line_ends(document))
        while start < ends[-1]:
            fitting = [end for end in ends if 0 < end - start <= BODY.bottom() - self.y]
            if not fitting and self.y > BODY.top():
                self.turn()
                continue
            stop = max(fitting, default=min(end for end in ends if end > start))
            if start == 0:
                self.line(QRectF(BODY.left(), self.y, INDENT, 2 * TEXT), tag, TEXT, "accent")
            self.painter.save()
            self.painter.translate(BODY.right() - document.textWidth(), self.y - start)
            document.drawContents(self.painter, QRectF(0, start, BODY.width(), stop - start))
            self.painter.restore()
            self.y, start = self.y + stop - start, stop
        self.y += GAP


def _line_ends(document: QTextDocument) -> Iterator[float]:
    block = document.begin()
    while block.isValid():
        top, lines = document.documentLayout().blockBoundingRect(block).top(), block.layout()
        yield from (top + lines.lineAt(n).rect().bottom() for n in range(lines.lineCount()))
        block = block.next()


def handout(catalog: Catalog, booklet: Booklet, order: Order, warn: Warn) -> Task[bytes]:
    pdf = Pdf(booklet.title, QPageSize(QPageSize.PageSizeId.A4), landscape=True)
    count = len(booklet.chapters)
    with pdf.painter() as painter:
        painter.scale(pdf.writer.width() / WIDTH, pdf.writer.height() / HEIGHT)
        pages = _Pages(pdf, painter, booklet, Theme(order.dark))
        for number, chapter in enumerate(booklet.chapters, 1):
            page = _chapter(pages, number, chapter, catalog, order, warn)
            yield from part(page, (number - 1) / count, number / count)
        _answers(pages, booklet)
    return pdf.content


def _chapter(
    pages: _Pages, number: int, chapter: Chapter, catalog: Catalog, order: Order, warn: Warn
) -> Task[None]:
    # Typesetting is slow the first time, so it is done where the window need not wait for it.
    words = chapter.caption, chapter.question, chapter.answer
    yield from in_background(lambda: list(map(caption_html, words)))
    pages.turn()
    pages.heading(str(number), chapter.title)
    texts = {"": pages.words(chapter.caption), "Question": pages.words(chapter.question, INDENT)}
    texts = {tag: document for tag, document in texts.items() if not document.isEmpty()}
    room = BODY.bottom() - pages.y - GAP - sum(d.size().height() + GAP for d in texts.values())
    place = QRectF(BODY.left(), pages.y, BODY.width(), min(max(room, LEAST_PICTURE), MOST_PICTURE))
    try:
        (frame,), _ = yield from chapter.frames(catalog, 1)
        size = round(place.width()), round(place.height())
        with new_figure(catalog, replace(order, size=size), in_lesson=True) as figure:
            figure.draw(frame)
            figure.paint(pages.painter, place)
        pages.y = place.bottom() + GAP
    except InputError as error:
        warn(f"scene {number} has no picture: {error}")
        pages.painter.fillRect(place, pages.theme.colour("paper"))
        pages.flow(pages.words(NO_PICTURE, colour="muted"))
    for tag, document in texts.items():
        pages.flow(document, tag)


def _answers(pages: _Pages, booklet: Booklet) -> None:
    answered = [(n, chapter) for n, chapter in enumerate(booklet.chapters, 1) if chapter.answer]
    if answered:
        pages.turn()
        pages.heading("", "Answers")
    for number, chapter in answered:
        tag = f"Scene {number}"
        pages.y += GAP
        if chapter.question:
            pages.flow(pages.words(chapter.question, INDENT, "muted"), tag)
            pages.y -= GAP / 2
        pages.flow(pages.words(chapter.answer, INDENT), "" if chapter.question else tag)
