"""Keeps a TOML comment with the table below it while tables are moved, added and removed.

tomlkit counts such a comment as the last item of the table above.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from tomlkit.container import Container
from tomlkit.items import AoT, Null, Table, Whitespace


@contextmanager
def comments_follow_headers(document: Container) -> Iterator[None]:
    """A comment goes with the header that it touches. One between blank lines is never removed."""
    tables = list(_tables(document))
    above = [document, *(table.value for table in tables)]
    lifted = [
        (table, *_take_last_comments(before), table.trivia.indent)
        for table, before in zip(tables, above, strict=False)
    ]
    yield
    remaining, unplaced = set(map(id, _tables(document))), ""
    for table, apart, touching, indent in lifted:
        unplaced += apart
        if id(table) in remaining:
            table.trivia.indent, unplaced = unplaced + touching + indent, ""


def _tables(container: Container) -> Iterator[Table]:
    """Those with a header of their own, in the order of the text."""
    for _, item in container.body:
        for table in item.body if isinstance(item, AoT) else [item]:
            if isinstance(table, Table):
                if not table.is_super_table():
                    yield table
                yield from _tables(table.value)


def _take_last_comments(container: Container) -> tuple[str, str]:
    """Cut out what follows the last value: the comments between blank lines, and those that touch
    the next header. Those that touch the value stay, if a blank line follows them.
    """
    body = container.body
    gap: list[int] = []
    for place, (key, item) in enumerate(body):
        if key is None:
            gap.append(place)
        elif isinstance(item, Table | AoT) and not key.is_dotted():
            break
        else:
            gap.clear()
    blanks = [n for n, place in enumerate(gap) if isinstance(body[place][1], Whitespace)] or [0]
    lines = [body[place][1].as_string() for place in gap]
    for place in gap[blanks[0] :]:
        body[place] = None, Null()  # Not deleted, since tomlkit finds keys by their places.
    return "".join(lines[blanks[0] : blanks[-1]]), "".join(lines[blanks[-1] :])
