import random

import pytest

from jumpscope import InputError
from jumpscope.engine.catalog import installed
from jumpscope.engine.matching import match


@pytest.mark.parametrize("word", ["élevée", "señal", "25 °C", "µM"])
def test_a_western_table_is_not_taken_for_foreign_prose(tmp_path, word):
    file = tmp_path / "sites"
    rows = ("".join(random.Random(seed).choices("ACGT", k=16)) for seed in range(50))
    file.write_bytes("".join(f">{word}\n{row}\n" for row in rows).encode("cp1252"))
    assert match(file, installed())[0] == "dna.train"


def test_a_plugin_is_neither_run_nor_trained_on(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text("from jumpscope.api import hookimpl\nraise SystemExit\n")
    with pytest.raises(InputError, match=r"mine\.py is a plugin.*plugin folder"):
        match(file, installed())
