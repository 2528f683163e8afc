from PySide6.QtGui import QFont

from jumpscope.gui.captions import caption_document


def test_a_caption_draws_its_formulas_and_keeps_markup_as_text(application):
    font = QFont()
    font.setPixelSize(16)
    document = caption_document('$x^2$ <img src="a.png"> ![b](b.png)', font, "black")
    assert document.toPlainText() == '\ufffc <img src="a.png"> ![b](b.png)'
