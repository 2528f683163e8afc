"""Where a window was left, with any work that was not saved."""

import json
from pathlib import Path
from typing import Literal

from pydantic import Field

from jumpscope.engine.lessons.model import Count, Lesson, Record, Slide
from jumpscope.kit.files import write_atomically


class Bookmark(Record):
    """`view` is the scene on screen, and `draft` the lesson if it is not as its file has it."""

    format: Literal[1] = 1
    view: Slide | None = None
    opened: dict[str, bool] = Field(default_factory=dict)
    path: Path | None = None
    draft: Lesson | None = None
    index: Count | None = None
    presenting: bool = False
    closed: bool = False
    """Whether the window ended as it should."""


def write_bookmark(bookmark: Bookmark, file: Path) -> None:
    folder = bookmark.path.parent if bookmark.path else None
    fields = bookmark.model_dump(context=folder, exclude_none=True)
    write_atomically(file, json.dumps(fields, default=str).encode())


def read_bookmark(file: Path) -> Bookmark | None:
    """None if it is damaged, or from a later version."""
    try:
        fields = json.loads(file.read_bytes())
        folder = Path(fields["path"]).parent if "path" in fields else None
        return Bookmark.model_validate(fields, context=folder)
    except (OSError, ValueError, TypeError):
        return None
