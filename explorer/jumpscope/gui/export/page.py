"""A lesson as one web page that needs nothing else, with a scrub bar for each scene."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import resources

from PIL import Image

from jumpscope.api import InputError
from jumpscope.engine.captions import caption_html
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.export.booklet import NO_PICTURE, Booklet, Chapter, Warn
from jumpscope.engine.export.order import Order
from jumpscope.engine.export.tasks import Task, in_background, part
from jumpscope.gui.export import rasters, vectors
from jumpscope.gui.export.figure import new_figure, step_text
from jumpscope.gui.export.pictures import fit_axes, frame_seconds, render_frames
from jumpscope.gui.theme import Theme

FRAMES = 17
WEBP = {"quality": 72, "method": 2}


@dataclass(frozen=True)
class Animation:
    """A scene's pictures as data URLs, what to call each, and which one it opens on."""

    pictures: Sequence[str] = field(default_factory=list)
    labels: Sequence[str] = field(default_factory=list)
    first: int = 0
    seconds: float = 0


def web_page(catalog: Catalog, booklet: Booklet, order: Order, warn: Warn) -> Task[bytes]:
    animations, count = [], len(booklet.chapters)
    for number, chapter in enumerate(booklet.chapters, 1):
        try:
            task = _animation(catalog, chapter, order)
            animations.append((yield from part(task, (number - 1) / count, number / count)))
        except InputError as error:
            warn(f"scene {number} has no picture: {error}")
            animations.append(Animation())
    return (yield from in_background(lambda: _written(booklet, animations, order)))


def _animation(catalog: Catalog, chapter: Chapter, order: Order) -> Task[Animation]:
    task = chapter.frames(catalog, order.frames or FRAMES, order.panel)
    frames, first = yield from part(task, 0, 0.4)
    with new_figure(catalog, order, in_lesson=True) as figure:
        yield from part(fit_axes(figure, frames), 0.4, 0.45)
        pictures = yield from part(render_frames(figure, frames, _data_url), 0.45, 1)
    return Animation(pictures, [step_text(frame) for frame in frames], first, frame_seconds(frames))


def _data_url(picture: Image.Image) -> Task[str]:
    content = yield from rasters.encoded(picture, "webp", **WEBP)
    return f"data:image/webp;base64,{base64.b64encode(content).decode()}"


def _written(booklet: Booklet, animations: list[Animation], order: Order) -> bytes:
    import jinja2

    source = resources.files(__package__).joinpath("page.html").read_text("utf-8")
    template = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source)
    prose = [text for c in booklet.chapters for text in (c.title, c.caption, c.question, c.answer)]
    letters = "".join(
        [*map(chr, range(32, 127)), "·‘’“”–—", booklet.title, booklet.summary, *prose]
    )
    page = template.render(
        booklet=booklet,
        scenes=list(zip(booklet.chapters, animations, strict=True)),
        caption_html=caption_html,
        order=order,
        shades=Theme(order.dark).shades,
        faces=vectors.font_faces(letters),
        no_picture=NO_PICTURE,
    )
    return page.encode(errors="replace")
