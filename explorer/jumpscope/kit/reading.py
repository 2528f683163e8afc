"""A user's file as text, gzipped or not. Needs no torch."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jumpscope.errors import InputError
from jumpscope.kit.files import user_path
from jumpscope.kit.formats import foreign_format

MAX_BYTES = 128 * 2**20
WESTERN = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
"""One code page only: among sequences or numbers, a stray accent fits any of them."""
GZIP_MAGIC = b"\x1f\x8b"


def read_text(
    path: Path | str, field: str | None = None, limit: int = MAX_BYTES, *, prose: bool = False
) -> str:
    """The text, unzipped and decoded, with every line ending "\\n". Errors blame `field`.

    Data is UTF-8, UTF-16 or Windows-1252. `prose` has the words to tell other code pages by.
    """
    return as_text(read_bytes(path, field, limit), Path(path).name, field, prose)


def read_bytes(path: Path | str, field: str | None = None, limit: int = MAX_BYTES) -> bytes:
    """The content, unzipped if it is gzipped."""
    source = user_path(path)
    try:
        if source.exists() and not source.is_file():
            raise OSError("it is not a file")
        with source.open("rb") as file:
            zipped = file.peek(2).startswith(GZIP_MAGIC)
            content = (gzip.GzipFile(fileobj=file) if zipped else file).read(limit + 1)
    except (OSError, EOFError, zlib.error, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {reason}", field) from error
    if len(content) > limit:
        raise InputError(f"{source.name} holds more than the limit of {limit / 2**20:g} MB", field)
    return content


def as_text(content: bytes, name: str, field: str | None, prose: bool) -> str:
    import chardet

    if foreign := foreign_format(content):
        raise InputError(f"{name} {foreign}", field)
    encoding = chardet.detect(
        content,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=MAX_BYTES,
        include_encodings=None if prose else WESTERN,
        no_match_encoding=None,
    )["encoding"]
    try:
        text = content.decode(encoding) if encoding else None
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is damaged at byte {error.start:,}", field) from error
    if text is None or "\0" in text:
        raise InputError(f"{name} is not a text file; save it as UTF-8 text or CSV", field)
    # Files that were joined end to end have a byte-order mark at each seam.
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")
    if not text or text.isspace():
        raise InputError(f"{name} is empty", field)
    return text


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Puts a file's name before any complaint about its content."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}", error.field, error.options) from error
