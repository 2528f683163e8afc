"""A data file as text, where a spreadsheet or a NumPy array comes with tabs between its cells."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from jumpscope.errors import InputError
from jumpscope.kit.reading import MAX_BYTES, as_text, naming, read_bytes
from jumpscope.kit.tables import MOST_COLUMNS, folded, limit_cells, listed

WORKBOOK = re.compile(
    rb"PK\x03\x04.*(xl/workbook|opendocument\.spreadsheet)|\xd0\xcf\x11\xe0.*W\0o\0r\0k\0b\0",
    re.DOTALL,
)
LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
ROWS_JUDGED = 500


class Content(NamedTuple):
    """`origin` says where the text was, as "sheet “Oligos”"; it is empty for a text file."""

    text: str
    origin: str = ""


def read_content(
    path: Path | str,
    field: str | None = None,
    sheet: str | None = None,
    suits: Callable[[str], object] = str.strip,
    *,
    prose: bool = False,
) -> Content:
    """Like `read_text`. Of a workbook it gives `sheet`, or the only one whose first rows `suits`.

    If several do, it asks for a setting named `sheet`.
    """
    content, name = read_bytes(path, field), Path(path).name
    if not _has_cells(content):
        return Content(as_text(content, name, field, prose))
    with naming(name), _parsing(field):
        sheets = _sheets(content, field)
        if sheet is not None and len(sheets) > 1:
            chosen = [title for title in sheets if folded(title) == folded(sheet)]
        else:
            heads = {title: _tabbed(islice(rows(), ROWS_JUDGED)) for title, rows in sheets.items()}
            filled = [title for title, head in heads.items() if head.strip()]
            if not filled:
                raise InputError("it is empty", field)
            chosen = [title for title in filled if suits(heads[title])] or filled[:1]
        if len(chosen) != 1:
            titles = chosen or list(sheets)
            raise InputError(f"set sheet to one of {listed(titles)}", "sheet", titles)
        origin = f"sheet “{chosen[0]}”" if chosen[0] else "a NumPy array"
        return Content(_tabbed(sheets[chosen[0]]()), origin)


def read_heads(path: Path, characters: int) -> list[str]:
    """How a file begins, or each of its sheets, to tell what it holds."""
    content = read_bytes(path)
    if not _has_cells(content):
        return [as_text(content, path.name, None, prose=True)[:characters]]
    with naming(path.name), _parsing(None):
        sheets = _sheets(content, None).values()
        return [_tabbed(islice(rows(), ROWS_JUDGED))[:characters] for rows in sheets]


def _has_cells(content: bytes) -> bool:
    return content.startswith(np.lib.format.MAGIC_PREFIX) or bool(WORKBOOK.match(content))


@contextmanager
def _parsing(field: str | None) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # The libraries raise all sorts for a damaged file.
        raise InputError(f"it cannot be read: {str(error)[:100]}", field) from error


Rows = Callable[[], Iterable[Iterable[Any]]]


def _sheets(content: bytes, field: str | None) -> dict[str, Rows]:
    """Each sheet that is not hidden, by its title. An array is one sheet with no title."""
    if content.startswith(np.lib.format.MAGIC_PREFIX):
        return {"": _array(content, field)}
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    if content.startswith(b"PK"):
        _limit_unzipped(zipfile.ZipFile(io.BytesIO(content)), field)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))

    def rows_of(title: str) -> Rows:
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        limit_cells(sheet.height, sheet.width, field)
        return lambda: (map(_spelt, row) for row in sheet.iter_rows()) if sheet.height else ()

    shown = (s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible)
    return {title: rows_of(title) for title in shown}


def _limit_unzipped(archive: zipfile.ZipFile, field: str | None) -> None:
    """A sheet is loaded as a full rectangle, which one far-off cell can make huge."""
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise InputError(f"unzipped, it is over the limit of {MAX_BYTES / 2**20:g} MB", field)
    for member in archive.infolist():
        with archive.open(member) as part:
            if last := LAST_CELL.search(part.read(4096)):
                columns = sum(26**n * (c - ord("@")) for n, c in enumerate(reversed(last[1])))
                limit_cells(int(last[2]), 2 * columns, field)  # A loaded cell is large.


def _spelt(cell: Any) -> Any:
    whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15
    return int(cell) if whole else cell


def _array(content: bytes, field: str | None) -> Rows:
    """Each item along the first axis is a row, so that pictures are flattened."""
    if b"'|O'" in content[:200]:
        raise InputError("it holds pickled objects, which can run code; save numbers", field)
    array = np.atleast_1d(np.load(io.BytesIO(content), allow_pickle=False))
    array = array.reshape(len(array), array[:1].size)
    limit_cells(*array.shape, field)
    if array.shape[1] > MOST_COLUMNS:
        raise InputError(f"its rows hold more than the limit of {MOST_COLUMNS:,} cells", field)
    if array.dtype.kind == "S":
        array = array.astype(str)
    elif array.dtype.kind in "bf" and np.isin(array, (-1, 0, 1)).all():
        array = array.astype(np.int8)
    return lambda: (row.tolist() for row in array)


def _tabbed(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()
