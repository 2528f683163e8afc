import gzip
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jumpscope import InputError
from jumpscope.kit.cards import plain
from jumpscope.kit.reading import read_text

TEXT = "Die Größe der Käfer ändert sich über Nacht.\nWer hätte das für möglich gehalten?\n"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "notes"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_text_is_the_same_however_it_was_saved(file, encoding, ending, pack):
    file.write_bytes(pack(TEXT.replace("\n", ending).encode(encoding)))
    assert read_text(file) == TEXT


@pytest.mark.parametrize(
    ("line", "encoding"),
    [
        (TEXT, "cp1252"),
        (TEXT, "utf-16"),
        ("Вечером мы долго гуляли по старому городу и пили чай.\n", "cp1251"),
        ("Včera večer jsme šli přes náměstí a dívali se na řeku.\n", "cp1250"),
        ("今日は天気が良いので、みんなで公園へ行きました。\n", "shift_jis"),
        ("今天天气很好，我们一起去公园散步。\n", "gbk"),
    ],
)
def test_prose_is_read_in_its_own_code_page(file, line, encoding):
    file.write_bytes((line * 20).encode(encoding))
    assert read_text(file, prose=True) == line * 20


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    ["seq\tlabel\nCTATGGCA\t≥5°\n", "seq\tlabel\nTAAAGGCA\tÜnï\n", ">x\n..A-.A**.AA--*T.-\n"],
)
def test_text_that_is_not_prose_is_not_mistaken(file, text, encoding):
    file.write_bytes(text.encode(encoding))
    assert read_text(file) == text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "notes is empty"),
        (b" \r\n", "notes is empty"),
        (random.Random(0).randbytes(3001), "not a text file"),
        (b"A" * 5000, "more than the limit"),
        (gzip.compress(b"A" * 10**6), "more than the limit"),
        (gzip.compress(TEXT.encode())[:30], "cannot read"),
        (TEXT.encode("utf-16")[:-1], "damaged at byte"),
    ],
    ids=["nothing", "spaces", "binary", "large", "bomb", "cut short", "half a character"],
)
def test_refusals_name_the_cause_and_the_field(file, content, cause):
    file.write_bytes(content)
    with pytest.raises(InputError, match=cause) as refusal:
        read_text(file, "data", limit=4096)
    assert refusal.value.field == "data"


def test_a_folder_and_a_missing_file_are_refused(tmp_path):
    with pytest.raises(InputError, match="not a file"):
        read_text(tmp_path)
    with pytest.raises(InputError, match="No such file"):
        read_text(tmp_path / "gone")


def test_a_files_words_stay_words_in_a_card():
    assert plain("<b>*x*</b>\n# [a](b)") == r"\<b\>\*x\*\</b\> \# \[a\](b)"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("word", ["Aktivität µM", "élevée", "señal", "25 °C", "it’s", "€", "è"])
@pytest.mark.parametrize("rows", [1, 200, 20_000])
def test_a_few_accents_at_either_end_of_a_table_are_kept(file, word, rows, encoding):
    table = "ACGTTGCAAC;0,5\n" * rows
    for text in (f"Sequenz;{word}\n{table}", f"{table}ACGTTGCAAC;{word}\n"):
        file.write_bytes(text.encode(encoding))
        assert read_text(file) == text


@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1))
def test_utf_8_is_never_misread(tmp_path_factory, words):
    file, text = tmp_path_factory.mktemp("words") / "notes", f">{words}\nACGT\n"
    file.write_bytes(text.encode())
    assert read_text(file) == text
