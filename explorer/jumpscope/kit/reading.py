"""A user's file as text, gzipped or not. Needs no torch."""

import gzip
import zlib
from pathlib import Path

from jumpscope.errors import InputError
from jumpscope.kit.files import user_path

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
    import chardet

    name = Path(path).name
    try:
        content = _read_bytes(user_path(path), limit + 1)
    except (OSError, EOFError, zlib.error, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {reason}", field) from error
    if len(content) > limit:
        raise InputError(f"{name} holds more than the limit of {limit / 2**20:g} MB", field)
    encoding = chardet.detect(
        content,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=limit,
        include_encodings=None if prose else WESTERN,
        no_match_encoding=None,
    )["encoding"]
    try:
        text = content.decode(encoding) if encoding else None
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is damaged at byte {error.start:,}", field) from error
    if text is None or "\0" in text:
        raise InputError(f"{name} is not a text file; save it as UTF-8 text or CSV", field)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text or text.isspace():
        raise InputError(f"{name} is empty", field)
    return text


def _read_bytes(path: Path, most: int) -> bytes:
    if path.exists() and not path.is_file():
        raise OSError("it is not a file")
    with path.open("rb") as file:
        zipped = file.peek(2).startswith(GZIP_MAGIC)
        return (gzip.GzipFile(fileobj=file) if zipped else file).read(most)
