import base64
import io
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence
from pypdf import PdfReader
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

import toys
from jumpscope import InputError, api
from jumpscope.cli import main
from jumpscope.engine.export.booklet import NO_PICTURE
from jumpscope.engine.export.darkroom import Darkroom
from jumpscope.engine.export.order import Order
from jumpscope.engine.export.tasks import carry_out
from jumpscope.engine.frames import Drawn, Frame, Sheet, Shot
from jumpscope.engine.headless import recipe_for
from jumpscope.engine.lessons import Lesson, Slide, write_lesson
from jumpscope.engine.scene import Scene
from jumpscope.gui.export import rasters
from jumpscope.gui.export.figure import Figure
from jumpscope.gui.export.files import export_scene

MARKUP = '</text><script>alert("x")</script> & <b>'
CELLS = api.Heatmap([[0.0, 1.0], [0.5, 0.25]], api.Axis("down"), api.Axis("across"))


@pytest.fixture(autouse=True)
def no_figure_is_left(application):
    yield
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not [each for each in QApplication.topLevelWidgets() if isinstance(each, Figure)]


def walk(step=20, **settings):
    return Scene((recipe_for(toys.catalog(), "toy.walk", settings, 0, "cpu"),), step)


def exported(order, *views, title="Cells"):
    panels = tuple(
        Drawn(title + "'" * n, "Look. Click a cell.", 1, True, v) for n, v in enumerate(views)
    )
    frame = Frame(walk(), (Shot(20, 20),), Sheet(panels), True)
    return carry_out(export_scene(Darkroom(toys.catalog(), shown=frame), frame.scene, order))


def pixels(content):
    return np.asarray(Image.open(io.BytesIO(content)).convert("RGB")).astype(int)


def test_a_png_has_the_size_and_theme_asked_and_its_bands_leave_no_seam(monkeypatch):
    order = Order("png", "Cells", (701, 433), dark=True)
    whole = pixels(exported(order, CELLS))
    monkeypatch.setattr(rasters, "BAND_PIXELS", 701 * 100)
    assert whole.shape == (433, 701, 3)
    assert whole[0, 0].tolist() == [0x1A, 0x1D, 0x24]
    assert (whole == [0xE9, 0xE3, 0xFF]).all(-1).mean() > 0.1  # the cell that holds 1
    assert np.abs(pixels(exported(order, CELLS)) - whole).max(-1).mean() < 0.05


def test_svg_and_pdf_hold_no_bitmap_and_text_stays_text():
    table = api.Table(["lane"], [[MARKUP + "\x07"]], colours=["sky"])
    views = CELLS, api.Images(np.eye(4)[None]), table
    root = ElementTree.fromstring(exported(Order("svg", size=(800, 450)), *views, title=MARKUP))
    tags = {each.tag.split("}")[1] for each in root.iter()}
    texts = [each.text.strip() for each in root.iterfind(".//{*}text")]
    assert (root.get("width"), root.get("height")) == ("800", "450")
    assert not tags & {"image", "script", "b"}
    assert {MARKUP, "across", "0.25", "Look."} <= set(texts)
    assert "#2a1670" in {each.get("fill") for each in root.iter()}  # the cell that holds 1
    assert "data:font/woff" in root.find("{*}style").text
    (page,) = PdfReader(io.BytesIO(exported(Order("pdf", size=(800, 400)), *views))).pages
    assert (page.mediabox.width, page.mediabox.height, len(page.images)) == (600, 300, 0)
    assert "across" in page.extract_text()


@pytest.mark.parametrize("count", [3, 500])
def test_a_picture_says_when_a_table_is_cut_short(count):
    drawing = exported(Order("svg", "Cells"), api.Table(["n"], [[n] for n in range(count)]))
    assert (f"Not all {count} rows fit.".encode() in drawing) == (count == 500)


def test_a_table_that_nearly_fits_is_set_smaller_and_kept_whole():
    drawing = exported(Order("svg", "Cells"), api.Table(["n"], [[n] for n in range(20)]))
    assert b"Not all" not in drawing
    assert b">19<" in drawing


def test_a_scene_s_picture_has_the_scene_s_title(tmp_path):
    assert main(["export", "energy", str(tmp_path / "a.svg"), "--scene=1"]) == 0
    assert b"Energy becomes probability" in (tmp_path / "a.svg").read_bytes()


def test_cells_too_fine_to_tell_apart_stay_one_small_image():
    drawing = exported(Order("svg", "Cells"), api.Images(np.indices((1, 512, 512)).sum(0) % 2))
    assert drawing.count(b"<image") == 1
    assert len(drawing) < 100_000


def test_an_svg_clips_a_plot_where_the_plot_is():
    plot = api.Plot([api.Bars([1.0], colour="green")])
    root = ElementTree.fromstring(exported(Order("svg"), CELLS, plot))
    clipped = next(g for g in root.iterfind(".//{*}g[@clip-path]") if g.find("*[@fill='#009e73']"))
    outline = root.find(f".//*[@id='{clipped.get('clip-path')[5:-1]}']/{{*}}path").get("d")
    middle = float(root.get("viewBox").split()[2]) / 2
    assert min(map(float, re.findall(r"[ML]([\d.]+),", outline))) > middle


def test_a_gif_has_a_frame_a_step_in_the_colours_of_the_window():
    order = Order("gif", "Places", (300, 200), frames=50)
    content = carry_out(export_scene(Darkroom(toys.catalog()), walk(4), order))
    frames = [
        np.asarray(f.convert("RGB"))
        for f in ImageSequence.Iterator(Image.open(io.BytesIO(content)))
    ]
    assert len(frames) == 5
    for frame in frames:
        assert frame[0, 0].tolist() == [255, 255, 255]
    assert (frames[-1] == [0x6A, 0x4F, 0xD6]).all(-1).any()
    assert (frames[0][:, :14] == frames[-1][:, :14])[:170].all(), "the y axis moved"


@pytest.mark.parametrize(
    ("fault", "words"), [("step", "fell over"), ("show", "no pictures"), ("panel", "Lazy: This")]
)
def test_a_failing_plugin_fails_the_export(fault, words):
    with pytest.raises(InputError, match=words):
        carry_out(export_scene(Darkroom(toys.catalog()), walk(fault=fault), Order("png")))


def test_a_view_that_cannot_be_drawn_fails_the_export():
    with pytest.raises(InputError, match="could not be drawn"):
        exported(Order("png"), api.TokenGrid([["A"]], [[3]], [[0]], ["mauve"]))


@pytest.fixture
def lesson(tmp_path):
    words = {"question": "Which way?", "answer": "Uphill, by $h$.", "notes": "PRIVATE"}
    slides = (
        Slide(experiment="dna.rates", title=MARKUP, caption=f"**Bold** {MARKUP}", step=7, **words),
        Slide(experiment="dna.guidance", settings={"model": "/PRIVATE/m.safetensors"}),
        Slide(experiment="no.plugin", caption="\n\n".join(f"Line {n}." for n in range(50))),
    )
    write_lesson(Lesson(title="Jumps </title>", slides=slides), path := tmp_path / "jumps.toml")
    return path


def test_a_handout_has_every_word_but_the_notes_and_answers_at_the_back(lesson, capsys):
    out = lesson.with_suffix(".pdf")
    assert main(["export", str(lesson), str(out)]) == 0
    pages = [" ".join(page.extract_text().split()) for page in PdfReader(out).pages]
    assert MARKUP in pages[0]
    assert "Which way?" in pages[0]
    assert "step 7 of" in pages[0]
    assert NO_PICTURE in pages[1]
    assert "Line 0." in pages[2]
    assert "Line 49." in pages[-2]
    assert ["Uphill" in page for page in pages] == [False] * (len(pages) - 1) + [True]
    assert "PRIVATE" not in "".join(pages)
    assert "scene 2 has no picture: its model" in capsys.readouterr().err


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found, self.text = [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.found.append({"tag": tag, **dict(attributes)})

    def handle_data(self, text):
        self.text += text

    def named(self, tag):
        return [each for each in self.found if each["tag"] == tag]


def test_a_web_page_stands_alone_scrubs_and_keeps_text_as_text(lesson):
    out, options = lesson.with_suffix(".html"), ["--frames=3", "--size=480x270"]
    assert main(["export", str(lesson), str(out), *options]) == 0
    page = Tags(text := out.read_text("utf-8"))
    frames, (bar,) = [each for each in page.found if "data-label" in each], page.named("input")
    assert [each["data-label"].split()[1] for each in frames] == ["0", "7", "50", "100"]
    assert ["hidden" in each for each in frames] == [True, False, True, True]
    assert (bar["max"], bar["value"]) == ("3", "1")
    assert pixels(base64.b64decode(frames[0]["src"].split(",")[1])).shape == (270, 480, 3)
    links = [each.get("src") or each.get("href") for each in page.found]
    assert all(link.startswith(("data:", "#")) for link in links if link)
    assert [len(page.named(tag)) for tag in ("script", "b", "strong", "details")] == [1, 0, 1, 1]
    assert MARKUP in page.text
    assert "Jumps </title>" in page.text
    assert "PRIVATE" not in text


OWN_WIDGET = """
from jumpscope import api
from toys import Walk

class Wash(api.View):
    pass

class Washed(Walk):
    id = "own.wash"

    def show(self, state, selection):
        yield api.Panel("Wash", Wash())

@api.hookimpl
def jumpscope_experiments():
    return [Washed]

@api.hookimpl
def jumpscope_widgets():
    from jumpscope.gui.custom import CustomWidget

    class WashWidget(CustomWidget):
        def paint(self, painter):
            painter.fillRect(self.rect(), "#123456")

    return {Wash: WashWidget}
"""


def test_a_plugins_own_widget_draws_its_exports(tmp_path):
    plugin, out = tmp_path / "wash.py", tmp_path / "wash.png"
    plugin.write_text(OWN_WIDGET)
    assert main(["export", "own.wash", str(out), "--size=320x200", f"--plugin={plugin}"]) == 0
    assert pixels(out.read_bytes())[100, 160].tolist() == [0x12, 0x34, 0x56]
