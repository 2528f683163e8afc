"""A user's file as text, however it was saved. Needs no torch."""

import gzip
import zlib
from pathlib import Path

from jumpscope.errors import InputError

MAX_BYTES = 128 * 2**20
ASCII = bytes(range(128))
WESTERN = ["ascii", "utf_8", "cp1252", "latin_1"]
GZIP_MAGIC = b"\x1f\x8b"


def read_text(path: Path | str, field: str | None = None, limit: int = MAX_BYTES) -> str:
    """The text, unzipped and decoded, with every line ending "\\n". Errors blame `field`."""
    from charset_normalizer import from_bytes

    name = Path(path).name
    try:
        content = _read_bytes(Path(path).expanduser(), limit + 1)
    except (OSError, EOFError, zlib.error, RuntimeError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {reason}", field) from error
    if len(content) > limit:
        raise InputError(f"{name} holds more than the limit of {limit / 2**20:g} MB", field)
    # Sequences and tables look like noise beside prose, so allow much of it and favour UTF-8.
    # A stray accent fits any code page, so it is taken for the likeliest.
    sparse = b"\0" not in content and 200 * len(content.translate(None, ASCII)) < len(content)
    readings = from_bytes(content, threshold=1.0, cp_isolation=WESTERN if sparse else None)
    favoured = set() if b"\0" in content else {"ascii", "utf_8"}
    decoded = min(
        readings, key=lambda r: favoured.isdisjoint(r.could_be_from_charset), default=None
    )
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError(f"{name} is not a text file; save it as CSV or plain text", field)
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not text or text.isspace():
        raise InputError(f"{name} is empty", field)
    return text


def _read_bytes(path: Path, most: int) -> bytes:
    if path.exists() and not path.is_file():
        raise OSError("it is not a file")
    with path.open("rb") as file:
        zipped = file.peek(2).startswith(GZIP_MAGIC)
        return (gzip.GzipFile(fileobj=file) if zipped else file).read(most)
