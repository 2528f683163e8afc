import bz2
import io
import pickle
import zipfile

import openpyxl
import pytest

from jumpscope import InputError
from jumpscope.kit.reading import read_text
from jumpscope.kit.sheets import read_content
from jumpscope.kit.tables import find_table

ROWS = [["cat", "12"], ["dog", "34"], ["eel", "56"]]


@pytest.mark.parametrize("delimiter", ["\t", ";", ",", "|", "   ", ", "])
@pytest.mark.parametrize("title", ["", "A longer title\n\n"])
@pytest.mark.parametrize("header", [[], ["name", "size"]])
def test_the_delimiter_and_the_header_are_found(delimiter, title, header):
    lines = [*map(delimiter.join, [header, *ROWS]), "# the end", delimiter, delimiter.join(header)]
    table = find_table(title + "\n".join(lines), str.isdecimal)
    assert [cells for _, cells in table.rows()] == ROWS
    assert (table.filled, table.place("2", "column")) == ([1], 1)
    assert not header or (table.header, table.titles) == (header, bool(title))


def test_text_with_nothing_that_is_sought_is_no_table():
    assert find_table("Once, upon a time\nthere was, a cat\n", str.isdecimal) is None


def zipped(*members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for member in members:
            archive.writestr(member, "words")
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (rb"{\rtf1\ansi ACGT\par}", "is RTF.*save it as plain text"),
        (b"%PDF-1.7\nwords", "is a PDF"),
        (zipped("word/document.xml"), "word processor's document"),
        (zipped("arr_0.npy"), ".npz archive"),
        (zipped("reads.fa"), "zip archive"),
        (bz2.compress(b"ACGT"), "bzip2"),
        (pickle.dumps([[0, 1]]), "pickle, which can run code"),
    ],
    ids=range(7),
)
@pytest.mark.parametrize("read", [read_text, read_content])
def test_a_format_that_is_not_taken_is_named(tmp_path, content, name, read):
    (tmp_path / "data.txt").write_bytes(content)
    with pytest.raises(InputError, match=name):
        read(tmp_path / "data.txt")


def test_a_sheet_comes_as_text_and_a_far_off_cell_is_refused(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active.append(["a\tb", 1.0, 0.25, True, None, "007"])
    book.create_sheet("Empty")
    book.save(path)
    assert read_content(path) == ('"a\tb"\t1\t0.25\tTrue\t\t007\n', "sheet “Sheet”")
    book.active["XFD1048576"] = "oops"
    book.save(path)
    with pytest.raises(InputError, match="limit of 67,108,864 cells"):
        read_content(path)
