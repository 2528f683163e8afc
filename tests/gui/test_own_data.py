"""From a dropped file to sampled output."""

import random

import pytest
from PySide6.QtWidgets import QMessageBox


def fasta(choose):
    return "".join(f">s{n}\n{''.join(choose('ACGT', k=10))}\n" for n in range(200))


def sentences(choose):
    words = ["sun", "moon", "sea", "sky", "rain", "wind"]
    return "".join(f"{' '.join(choose(words, k=3))}.\n" for _ in range(200))


def bit_rows(choose):
    return "".join(f"{''.join(choose('01', k=9))}\n" for _ in range(200))


@pytest.fixture
def train(explorer, tmp_path):
    def from_file(write):
        path = tmp_path / "mine.txt"
        path.write_text(write(random.Random(0).choices))
        explorer.drop(path)
        explorer.set("steps", 3)
        explorer.click(explorer.stage.training.train)
        explorer.wait_until(lambda: explorer.player.at_end and not explorer.player.playing)

    return from_file


@pytest.mark.parametrize(
    ("write", "training", "sampling"),
    [
        (fasta, "dna.train", "dna.guidance"),
        (sentences, "text.train", "text.infill"),
        (bit_rows, "ebm.train", "ebm.sample"),
    ],
)
def test_drop_train_and_sample(explorer, train, write, training, sampling, user_folder):
    train(write)
    assert explorer.player.scene.experiment == training
    explorer.click(explorer.stage.training.sample)
    (saved,) = user_folder.glob("models/*/mine.safetensors")
    assert saved.with_suffix(".card.md").exists()
    assert explorer.player.scene.experiment == sampling
    explorer.seek(2)
    assert (explorer.player.step, explorer.player.shots[0].failure) == (2, None)
    assert explorer.control("model").menu.findText("mine") >= 0

    explorer.open("dna.rates")
    explorer.drop(saved)
    assert explorer.player.scene.experiment == sampling


def test_training_is_never_lost_unasked(explorer, train, monkeypatch, user_folder):
    train(bit_rows)
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Cancel)
    assert not explorer.window.close()
    explorer.press("R")
    explorer.click(explorer.window.sidebar.tabs["dna.rates"])
    explorer.click(explorer.window.sidebar.tabs["ebm.train"])
    assert explorer.player.step == 3
    explorer.press("Ctrl+S")
    assert "Saved" in explorer.stage.news.text()
    assert len(list(user_folder.glob("models/*/*.safetensors"))) == 1
    assert explorer.window.close()


def test_closing_offers_to_save_the_training(explorer, train, monkeypatch, user_folder):
    train(bit_rows)
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Save)
    assert explorer.window.close()
    assert len(list(user_folder.glob("models/*/mine.safetensors"))) == 1


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (bytes(range(256)) * 9, "not a text file"),
        (b">p\nMEELVVKQWPFHLLEE\n", "protein"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(explorer, tmp_path, content, words):
    (tmp_path / "bad").write_bytes(content)
    explorer.drop(tmp_path / "bad")
    errors = [field.error.text() for field in explorer.form.fields.values()]
    assert words in " ".join([explorer.stage.notice.text(), *errors])


@pytest.mark.parametrize(("letters", "setting"), [("ACGT", "sequence_column"), ("01", "column")])
def test_an_ambiguous_table_offers_its_columns(explorer, tmp_path, letters, setting):
    choose = random.Random(0).choices
    rows = (",".join("".join(choose(letters, k=9)) for _ in range(2)) for _ in range(200))
    (tmp_path / "two.csv").write_text("\n".join(["before,after", *rows]))
    explorer.drop(tmp_path / "two.csv")
    options = explorer.form.fields[setting].options
    assert list(options) == ["before", "after"]
    explorer.click(options["after"])
    assert (explorer.error(setting), explorer.player.shots[0].failure) == ("", None)


def test_a_question_is_scrolled_into_view_and_the_old_panels_fade(explorer, tmp_path):
    choose = random.Random(0).choices
    rows = (f"{''.join(choose('ACGT', k=10))},{n}.5\n" for n in range(50))
    (path := tmp_path / "kd.csv").write_text("sequence,Kd (nM)\n" + "".join(rows))
    explorer.window.resize(1280, 720)
    explorer.drop(path)
    field, stage = explorer.form.fields["direction"], explorer.stage
    assert field.control.menu.currentText() == "auto"
    explorer.wait_until(lambda: not field.options["above"].visibleRegion().isEmpty())
    assert stage.veil.isVisible()
    assert stage.veil.geometry() == stage.board.geometry()
    explorer.click(field.options["below"])
    assert (explorer.problems, stage.veil.isVisible()) == ([], False)
