import csv
import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from Bio import SeqIO

import jumpscope
import toys
from jumpscope import api
from jumpscope.cli import main
from jumpscope.engine import scaffold
from jumpscope.engine.catalog import installed
from jumpscope.engine.export import data, samples
from jumpscope.engine.export.darkroom import Darkroom
from jumpscope.engine.export.numbers import as_csv, numbers_of
from jumpscope.engine.export.order import Destination
from jumpscope.engine.export.tasks import carry_out, in_background, part
from jumpscope.engine.headless import recipe_for
from jumpscope.engine.overlay import Tiles
from jumpscope.engine.recipe import Edit
from jumpscope.engine.scene import Scene
from jumpscope.engine.studio import Studio


def table(view):
    return list(csv.reader(io.StringIO(as_csv(*numbers_of(view)))))


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        (
            api.Heatmap([[0.5, np.nan]], api.Axis("base", ticks="A"), api.Axis("at"), label="h"),
            "base,at,h A,1,0.5 A,2,",
        ),
        (
            api.Plot([api.Histogram([0, 2], [0.25], label="data"), api.Rule(y=3, colour="truth")]),
            "series,x,y,bin_start,bin_end data,1.0,0.25,0,2 exact,,3,,",
        ),
        (
            api.Plot([api.Scatter([1], [5], errors=[2]), api.Lines([7], [[1], [2]], label="b")]),
            "series,x,y,low,high,curve series_1,1,5,3,7, b,7,1,,,1 b,7,2,,,2",
        ),
        (
            api.Plot([api.Bars([4], label="n"), api.Band([0], [1], [2])], api.Axis(ticks="G")),
            "series,x,y,low,high n,G,4,, series_2,0,,1,2",
        ),
        (
            api.TokenGrid([["a", "b"]], [[2, 0]], [[0, 0]], ["red"], api.Axis(ticks=())),
            "row,column,token 1,1,a",
        ),
        (api.Images([[[True, False]]]), "picture,row,column,value 1,1,1,1 1,1,2,0"),
        (
            api.Logo([[1, 0]], "AC", ["red", "blue"], truth=[[0.5, 0.5]]),
            "series,position,A,C samples,1,1,0 exact,1,0.5,0.5",
        ),
        (
            api.StateGraph("AC", ["red", "blue"], [[0, 2], [3, 0]], [1, 0]),
            "state,probability,rate_to_A,rate_to_C A,1,0,2 C,0,3,0",
        ),
        (
            Tiles([api.Table(["a"], [[1]]), api.Table(["b", "a"], [[2, 3]])], [0, 1], "xy"),
            "lane,a,b x,1, y,3,2",
        ),
    ],
)
def test_each_kind_of_view_gives_its_numbers(view, expected):
    assert table(view) == [row.replace("_", " ").split(",") for row in expected.split()]


def test_text_never_becomes_a_spreadsheet_formula_and_numbers_stay_numbers():
    texts = ["=1+1", " +1", "-x", "@a", "\t=1", "＝1"]
    rows = table(api.Table(["=name", "n"], [[text, -1.5] for text in [*texts, 'a,"b"\n=c']]))
    assert rows == [["'=name", "n"], *([f"'{t}", "-1.5"] for t in texts), ['a,"b"\n=c', "-1.5"]]


def test_a_sample_keeps_to_one_line_and_carries_its_weight():
    assert samples.as_text(["é\n\\", "\t"], [0.75, 0.25]) == "é\\n\\\\\t0.75\n\\t\t0.25\n"
    assert samples.as_fasta(["AC-"], [1.0], "run") == ">sample_1 run weight=1.0\nAC-\n"


def test_fasta_and_the_report_are_the_runs_own(tmp_path):
    result, options = (
        jumpscope.run("dna.guidance", seed=3, samples=5),
        ["--seed=3", "--set=samples=5"],
    )
    for name in ("sites.fa", "report.csv"):
        assert main(["export", "dna.guidance", str(tmp_path / name), *options]) == 0
    records = SeqIO.parse(io.StringIO((tmp_path / "sites.fa").read_text()), "fasta")
    assert [str(record.seq) for record in records] == result.samples
    rows = csv.DictReader((tmp_path / "report.csv").read_text("utf-8-sig").splitlines())
    assert {row["figure"]: float(row["value"]) for row in rows} == result.report


def run_script(scene, catalog):
    names = {}
    exec(script := carry_out(data.python(Darkroom(catalog), scene)), names)
    return script, names


def test_the_python_of_a_finished_run_is_the_plain_call():
    recipe = recipe_for(installed(), "dna.rates", {"gamma": 2.5}, 4, "cpu")
    script, names = run_script(Scene((recipe,), 10**6), installed())
    assert "jumpscope.run('dna.rates', seed=4, device='cpu', gamma=2.5)" in script
    assert names["result"].report == jumpscope.run("dna.rates", seed=4, gamma=2.5).report


def test_the_python_repeats_changes_forced_choices_lanes_and_steps_past_the_end(monkeypatch):
    catalog = toys.catalog()
    monkeypatch.setattr("jumpscope.engine.replay.installed", lambda: catalog)
    plain = recipe_for(catalog, "toy.chain", {"drift": 0.1 + 0.2}, 7, "cpu")
    edited = plain.forked(3).edited(Edit(3, forced={"place": 9}))
    edited = edited.edited(Edit(8, toys.WalkParams(drift=-1))).edited(Edit(12, toys.WalkParams()))
    scene, studio = Scene((plain, edited), 31), Studio(catalog)
    studio.finish(scene)
    shown = [lane.run.experiment.samples(lane.run.state) for lane in studio.lanes(scene)]
    _, names = run_script(scene, catalog)
    assert [names["lane_1"].samples, names["lane_2"].samples] == shown
    assert shown[0] != shown[1]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"step": -1}, "step must be"),
        ({"step": 1, "edits": [{"at": 1}]}, "an edit has"),
        ({"step": 1, "edits": [{"step": 1, "set": 2}]}, "an edit has"),
        ({"step": 1, "edits": [{"step": 2}, {"step": 1}]}, "order of their steps"),
        ({"step": 1, "edits": [{"step": 1, "set": {"gamma": -1}}]}, "gamma must be"),
    ],
)
def test_replay_refuses_bad_input(options, words):
    with pytest.raises(jumpscope.InputError, match=words):
        jumpscope.replay("dna.rates", **options)


@pytest.mark.parametrize("options", [[], ["--step", "2"]], ids=["run", "replay"])
def test_the_python_loads_the_plugin_files_that_were_named(options, tmp_path):
    plugin, script = scaffold.create("flips", tmp_path, installed())[0], tmp_path / "again.py"
    assert main(["export", "my.flips", str(script), "--plugin", str(plugin), *options]) == 0
    names = {}
    exec(script.read_text("utf-8"), names)
    steps = 2 if options else 30
    assert names["result"].report["exact_ones"] == pytest.approx((1 - 0.9**steps) / 2)


def test_the_manuals_python_runs():
    manual, names = (Path(__file__).parents[2] / "docs/export.md").read_text("utf-8"), {}
    exec(manual.split("```python")[1].split("```")[0], names)
    assert {len(sample) for sample in names["result"].samples} == {64}


def test_an_understudy_moves_without_moving_the_studio():
    catalog = toys.catalog()
    recipe, studio = recipe_for(catalog, "toy.chain", {}, 0, "cpu"), Studio(catalog)
    scene = Scene((recipe,), 9)
    studio.finish(scene)
    frames = carry_out(Darkroom(catalog, studio.understudy).frames(scene, [2, 30], None))
    assert [frame.shots[0].step for frame in frames] == [2, 30]
    assert studio.lanes(scene)[0].run.step == 9


def test_a_part_rescales_progress_and_passes_on_results_and_errors():
    def task(divisor):
        yield 0.5
        return (yield from in_background(lambda: 6 / divisor))

    shares = []
    assert carry_out(part(task(2), 0.5, 1), shares.append) == 3
    assert shares == [0.75, 1]
    with pytest.raises(ZeroDivisionError):
        carry_out(part(task(0), 0, 1))


def test_no_file_is_replaced_unasked_even_one_that_appears_meanwhile(tmp_path):
    destination = Destination(out := tmp_path / "bases.txt")
    destination.check()
    out.write_text("mine")
    with pytest.raises(jumpscope.InputError, match="exists"):
        destination.write(b"new")
    assert (main(["export", "dna.rates", str(out)]), out.read_text()) == (2, "mine")
    assert main(["export", "dna.rates", str(out), "--force"]) == 0
    assert set(out.read_text()) == set("ACGT\n")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("dna.rates a.jpg", "end it in one of .png"),
        ("dna.rate a.txt", "or an experiment: dna.rates"),
        ("dna.rates a.png --size big", "WIDTHxHEIGHT"),
        ("dna.rates a.png --size 90000x900", "from 200 to 8000"),
        ("dna.rates a.gif --size 4000x3000", "from 200 to 1920"),
        ("dna.rates a.png --size 200x4000", "5 times"),
        ("dna.rates a.png --zoom nan", "zoom must be"),
        ("dna.rates a.gif --frames 9999", "from 2 to 200"),
        ("dna.rates a.txt --dark", "--dark does not apply to a .txt file"),
        ("dna.rates a.txt --step 99999", "this run ends at"),
        ("dna.rates a.txt --set gamma=much", "gamma must be"),
        ("dna.rates a.txt --preset mine", "no --preset 'mine'"),
        ("dna.rates a.txt --select base=C", "whole numbers"),
        ("dna.rates a.csv --panel Mine", "no panel 'Mine'; there are 'State graph'"),
        ("ebm.sample a.fasta --step 0", "export them as text"),
        ("ebm.train a.py", "training cannot be replayed"),
        ("conditioning a.txt", "choose one with --scene"),
        ("conditioning a.txt --scene 0", "choose one with --scene"),
        ("conditioning a.pdf --seed 2", "--seed does not apply to a lesson"),
        ("conditioning a.pdf --set colour=red", "no scene of the lesson has a setting 'colour'"),
        ("conditioning a.pdf --set gamma=-1", "gamma must be"),
    ],
)
def test_bad_input_is_one_line_and_leaves_no_file(arguments, words, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["export", *arguments.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line
    assert not list(tmp_path.iterdir())


def test_data_needs_no_qt_and_a_picture_says_that_it_does(tmp_path):
    script = (
        "import sys; sys.modules['PySide6'] = None; from jumpscope.cli import main; "
        "print([main(['export', 'conditioning', out, '--scene=1']) for out in ('a.txt', 'a.png')])"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, cwd=tmp_path)
    assert done.stdout.strip() == b"[0, 2]", done.stderr
    assert b"pictures need Qt" in done.stderr
