from itertools import product

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from jumpscope.api import Axis, Ink, TokenGrid
from jumpscope.gui.controls.ruler import HINT
from jumpscope.gui.views.abridge import abridged, folded
from jumpscope.gui.views.tokens import TokenGridWidget


@pytest.fixture
def editor(explorer):
    explorer.open("text.infill", samples=2)
    return explorer.control("template")


def template(explorer):
    return explorer.window.editor.params.template


def across(explorer, ruler, first, last):
    explorer.drag(ruler, ruler.box(first).center(), ruler.box(last).center())


def test_type_a_sentence_punch_holes_and_play(explorer, editor):
    explorer.set("template", "Once upon a time there was a little girl.")
    assert (explorer.error("template"), editor.ruler.hint) == ("", HINT)
    explorer.set("samples", 3)
    assert editor.box.text() == "Once upon a time there was a little girl."
    across(explorer, editor.ruler, 6, 7)
    across(explorer, editor.ruler, 33, 32)
    assert template(explorer) == "Once u~~n a time there was a lit~~e girl."
    assert (explorer.error("template"), editor.ruler.hint) == ("", "")
    explorer.set("temperature", 0)
    explorer.seek(2)
    explorer.press("Space")
    explorer.wait_until(lambda: explorer.player.step == 4 and explorer.player.settled)
    text = explorer.view("Text")
    assert "".join(text.text[text.inks == Ink.SOLID]) == "potl"

    row, column = np.argwhere(text.ids == 2)[0]
    explorer.click_at("Text", column, row)
    assert explorer.view("Candidates").x.ticks[0] == "t"
    row, column = np.argwhere(explorer.view("Dependence").ids == 0)[0]
    explorer.click_at("Dependence", column, row)
    pair = explorer.view("Two holes")
    assert (pair.rows.label, pair.columns.label) == ("byte 33", "byte 7")


def test_an_accent_takes_two_holes_and_comes_back(explorer, editor):
    explorer.set("template", "café ~")
    assert "bytes 4 to 5" in editor.ruler.describe(3)
    across(explorer, editor.ruler, 3, 3)
    assert (template(explorer), editor.count.text()) == ("caf~~ ~", "7 bytes\n3 holes")
    across(explorer, editor.ruler, 3, 3)
    assert template(explorer) == "café ~"


def test_the_ruler_shows_what_is_hidden_only_under_the_mouse(editor):
    ruler = editor.ruler

    def hidden():
        return "".join(ruler.lettering(piece) for piece in editor.pieces if piece.hidden)

    assert hidden() == ""
    QTest.mouseMove(ruler, ruler.box(3).center().toPoint())
    assert hidden() == "littlegirlLily"
    QApplication.sendEvent(ruler, QEvent(QEvent.Type.Leave))
    assert hidden() == ""


def test_a_drag_in_the_box_punches_too(explorer, editor):
    explorer.set("template", "😀 ~ cat")
    middle = editor.box.height() / 2
    editor.box.setCursorPosition(5)
    start = QPointF(editor.box.cursorRect().center().x(), middle)
    explorer.drag(editor.box, start, QPointF(editor.box.width() - 20, middle))
    assert (template(explorer), editor.box.selectedText()) == ("😀 ~ ~~~", "~~~")


def test_noise_and_examples(explorer, editor):
    explorer.choose(
        editor.examples, "One day, a little [girl] went to the [park] with her [mom] to [play]."
    )
    assert template(explorer) == "One day, a little ~~~~ went to the ~~~~ with her ~~~ to ~~~~."
    explorer.slide(editor.noise, 0.8)
    first = template(explorer)
    assert first.count("~") / len(first) == pytest.approx(0.8, abs=0.08)
    explorer.click(editor.shuffle)
    assert template(explorer) != first
    assert template(explorer).count("~") == first.count("~")
    explorer.slide(editor.noise, 0)
    assert template(explorer).count("~") == 1


@pytest.mark.parametrize(("pasted", "error"), [("a\r\n😀 <b>~", ""), ("~" * 999, "999 bytes")])
def test_pasting(explorer, editor, pasted, error):
    QApplication.clipboard().setText(pasted)
    editor.box.selectAll()
    editor.box.paste()
    QTest.keyClick(editor.box, Qt.Key.Key_Return)
    explorer.settle()
    assert not editor.grab().isNull()
    assert error in explorer.error("template") if error else template(explorer) == pasted


def test_click_a_byte_ask_why_and_force_another(explorer):
    explorer.open("text.infill", model="grammar", networks="true", samples=1)
    explorer.set("template", "The king has lost his ~~~.")
    explorer.seek(3)
    row, column = np.argwhere(explorer.view("Text").ids == 0)[0]
    explorer.click_at("Text", column, row)
    inspector = explorer.stage.inspector
    if not inspector.isVisible():
        explorer.ask("why")
    why = inspector.inspection.explanation
    assert (why.alternatives, why.probabilities) == (["h", "k"], pytest.approx([0.7, 0.3]))
    (original,) = explorer.view("Samples").rows
    inspector.menu.popup(inspector.mapToGlobal(inspector.others.pos()))
    explorer.pick(inspector.menu, why.alternatives[1 - why.taken])
    explorer.seek(3)
    (forked,) = explorer.view("Samples").rows
    assert {original[0][-4:], forked[0][-4:]} == {"hat.", "key."}


def test_from_a_dropped_file_to_samples(explorer, tmp_path):
    path = tmp_path / "pets.txt"
    path.write_text("\n".join(f"{a} {b}." for a, b in product(["owl", "dog", "hen"], "vwxyz")))
    explorer.drop(path)
    explorer.wait_until(
        lambda: explorer.player.scene and explorer.player.experiment.id == "text.train"
    )
    explorer.set("steps", 10)
    assert ("Examples", "15 (15 distinct)") in explorer.view("What was read").rows
    assert ("Length", "6 bytes") in explorer.view("What was read").rows
    explorer.click(explorer.stage.training.train)
    explorer.wait_until(
        lambda: explorer.player.step == 10 and explorer.stage.training.sample.isEnabled()
    )
    assert len(explorer.view("Loss").layers[1].y) == 2
    explorer.click(explorer.stage.training.sample)
    explorer.wait_until(lambda: explorer.player.experiment.id == "text.infill")
    explorer.seek(6)
    assert template(explorer) == "~~~~~~"
    assert explorer.player.at_end
    assert len(explorer.view("Samples").rows) == 32


def test_a_dropped_table_asks_which_column(explorer, tmp_path):
    rows = (f"{n},Who saw the {n} owls?,The hen saw {n} of them." for n in range(20))
    (tmp_path / "talk.csv").write_text("\n".join(["id,question,answer", *rows, "20,Who else?,"]))
    explorer.drop(tmp_path / "talk.csv")
    explorer.wait_until(lambda: "column" in explorer.form.fields and explorer.error("column"))
    options = explorer.form.fields["column"].options
    assert list(options) == ["question", "answer"]
    explorer.click(options["answer"])
    facts = dict(explorer.view("What was read").rows)
    assert facts["Text"] == "“answer” of a table with commas"
    assert facts["Left out"] == "1 with no “answer”"


def test_lanes_stack_their_texts(explorer):
    explorer.open("text.infill", model="grammar", samples=1)
    explorer.ask("compare", "Four orders")
    explorer.seek(4)
    text = explorer.view("Text")
    committed = dict(zip(text.rows.ticks, text.inks == Ink.SOLID, strict=True))
    assert [row.sum() for row in committed.values()] == [4] * 4
    assert np.flatnonzero(committed["left_to_right"]).tolist() == [4, 5, 6, 7]


def stacked(text):
    """Two lanes of `text`, whose capitals are the holes."""
    cells = np.array([list(text)] * 2)
    holes = np.strings.isupper(cells)
    inks, ids = np.where(holes, Ink.SOLID, Ink.PLAIN), np.where(holes, holes.cumsum(1) - 1, -1)
    axes = Axis(ticks=["original", "forced"]), Axis(ticks=())
    return TokenGrid(cells, inks, 0 * inks, ["accent"], *axes, ids=ids, selects="hole")


def test_plain_text_gives_way_to_the_holes():
    lines = stacked("once upon a TIME there was a little GIRL.")
    assert abridged(lines, 41) is lines
    assert "".join(abridged(lines, 21).text[1]) == "… a TIME th…le GIRL."
    assert "".join(abridged(lines, 1).text[0]) == "…TIME…GIRL."
    bands = folded(stacked("ABCDE"), 2)
    assert bands.ids.tolist() == [[0, 1, 2]] * 2 + [[3, 4, -1]] * 2
    assert bands.rows.ticks == ["original", "forced"] * 2


@pytest.mark.parametrize("text", ["the students were very TIRED after the lecture.", "AB c" * 20])
def test_stacked_lanes_keep_their_letters_in_a_small_panel(explorer, qtbot, text):
    widget = TokenGridWidget(explorer.window.theme)
    qtbot.addWidget(widget)
    widget.show()
    widget.draw(stacked(text))
    for width in (380, 1500):
        widget.resize(width, 140)
        assert widget.letter_size >= 10
        assert (widget.view.inks == Ink.SOLID).sum() == 2 * sum(map(str.isupper, text))
    assert "".join(widget.view.text[0]) == text


def test_lanes_with_different_words_need_no_names(explorer):
    explorer.open("text.infill", samples=1, template="a ~~ is")
    explorer.ask("fork")
    explorer.set("template", "a ~~ am")
    assert list(explorer.view("Text").rows.ticks) == ["", ""]
