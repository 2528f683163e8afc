"""Why, What if and the Algorithm panel, for plugins that have no code for any of them."""

import runpy

import pytest
from pypdf import PdfReader

import jumpscope
from jumpscope.cli import main
from jumpscope.engine import sources
from jumpscope.engine.algorithm.copying import write_copy
from jumpscope.engine.algorithm.listing import Listing, Span, set_in_rows
from jumpscope.engine.catalog import Catalog, installed
from jumpscope.engine.export.script import as_python
from jumpscope.engine.lessons.capture import capture
from jumpscope.engine.studio import Studio

HOPS = '''\
import functools
from dataclasses import dataclass

import torch

from jumpscope.api import *

SITES = 12
PULL = torch.arange(SITES, device="cpu") / 4
UNUSED = 1


def logged(function):
    return lambda *given, **named: function(*given, **named)


@logged
def hop(places, draws, index, damping=1.0):
    """Go to y with chance min(1, exp(pull[y] - pull[x]))."""
    pull = PULL.to(places.device)
    weights = pull.new_ones(len(places), SITES)
    target = draws.choose("target", index, weights)
    ratio = pull[target] - pull[places]
    ratio = (damping * ratio).exp()
    if index < 0:
        ratio = 0
    moves = draws.accept("accept", index, ratio)
    return target.where(moves, places)


def blind(places, draws, index):
    return draws.integers("anywhere", index, SITES, len(places))


@dataclass(frozen=True)
class Rule:
    move: object
    label: str = ""


class HopParams(Params):
    rule: str = param("hop", "How to move.", slot="toy.rule")


class Hops(Experiment):
    id, name, title = "toy.hops", "Hops", "Hopping"
    Params = HopParams

    def prepare(self):
        self.steps = 10

    def start(self):
        return torch.full((5,), 9, device=self.device)

    def step(self, state, index):
        return self.chosen["rule"].move(state, self.draws, index)

    def algorithm(self):
        return self.chosen["rule"].move

    def samples(self, state):
        return [str(place) for place in state.tolist()]

    def report(self, state):
        return {}

    def show(self, state, selection):
        yield Panel("Places", Heatmap(state[:, None], Axis(selects="chain")))


@hookimpl
def jumpscope_experiments():
    return [Hops]


@hookimpl
def jumpscope_choices():
    return [
        Choice("toy.rule", "hop", Rule(functools.partial(hop, damping=0.5), "<b>")),
        Choice("toy.rule", "blind", Rule(blind)),
    ]
'''
METROPOLIS = """\
from jumpscope.api import Choice, hookimpl

def step(energy, bits, beta, draws, index):
    site = draws.choose("site", index, bits.new_ones(bits.shape))[:, None]
    moved = bits.scatter(1, site, 1 - bits.gather(1, site))
    ratio = (-beta * (energy(moved) - energy(bits))).exp()
    return moved.where(draws.accept("accept", index, ratio)[:, None], bits)

def blind(energy, bits, beta, draws, index):
    return draws.uniform("coin", index, *bits.shape).round()

@hookimpl
def jumpscope_choices():
    return [Choice("ebm.sampler", "metropolis", step), Choice("ebm.sampler", "blind", blind)]
"""


@pytest.fixture
def hops(tmp_path):
    (path := tmp_path / "hops.py").write_text(HOPS)
    return path


def alone(path):
    return Catalog(folders=(sources.user_folder(),), named=(path,)).refreshed()


@pytest.fixture
def opened(monkeypatch):
    """The files that an editor was asked to open."""
    files = []
    monkeypatch.setattr("jumpscope.gui.plugins.menu.open_to_edit", files.append)
    return files


@pytest.fixture
def asking(open_window, hops):
    """A window on the toy at step 3, with the inspector open."""
    explorer = open_window(lambda: alone(hops))
    explorer.open("toy.hops")
    explorer.seek(3)
    explorer.ask("why")
    return explorer


def why(explorer):
    return explorer.stage.inspector.inspection.explanation


def places(explorer):
    """Each lane's."""
    view = explorer.view("Places")
    return [each.values[:, 0].tolist() for each in getattr(view, "views", [view])]


def force(explorer, alternative):
    roulette = explorer.stage.inspector.roulette
    explorer.click(roulette, roulette.stretch(alternative).center())


def save(explorer, path, old, new):
    before, text = explorer.player.catalog, path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
    explorer.wait_until(lambda: explorer.player.catalog is not before)
    explorer.settle()


def beside(listing, source):
    """The values beside the line that holds this text."""
    (line,) = (line for line in listing.lines if source in listing.source(line))
    return listing.values.get(line)


def test_each_choice_of_each_sample_is_explained(asking):
    inspector, now = asking.stage.inspector, places(asking)[0]
    assert [chip.text() for chip in inspector.chips if chip.isVisible()] == ["target", "accept"]
    assert why(asking).probabilities == pytest.approx([1 / 12] * 12)
    asking.click(inspector.previous)
    target = why(asking).taken
    asking.click(inspector.chips[1])
    assert (why(asking).cell, why(asking).alternatives) == ((4,), ["yes", "no"])
    assert [chip.isChecked() for chip in inspector.chips[:2]] == [False, True]
    assert (now[4] == target) == (why(asking).taken == 0)
    asking.click_at("Places", 0, 2)
    assert (why(asking).decision, why(asking).cell) == (0, (2,))
    asking.set("rule", "blind")
    assert "cannot see" in inspector.reason.text()
    assert "draws.choose" in inspector.reason.text()
    assert not asking.problems


def test_forced_choices_add_up_and_survive_rewinding_lessons_and_python(asking, hops, tmp_path):
    (original,) = places(asking)
    target = next(n for n in (0, 1, 2) if n not in (original[0], why(asking).taken))
    force(asking, target)
    asking.click(asking.stage.inspector.chips[1])
    was_accepted = why(asking).taken == 0
    force(asking, int(was_accepted))
    assert "forced" in why(asking).formula.note
    assert (places(asking)[2][0] == target) != was_accepted
    moved = places(asking)[1 if was_accepted else 2]
    assert moved == [target, *original[1:]]
    assert 3 in [shot.differs_at for shot in asking.player.frame.shots]
    shown = places(asking)
    for step in (10, 0, 3):
        asking.seek(step)
    assert places(asking) == shown
    scene, catalog, frame = asking.player.scene, asking.player.catalog, asking.player.frame
    slide = capture(scene, catalog, ["Algorithm"])
    again = Studio(catalog).finish(slide.scene(catalog)).sheet
    assert again.inspection == frame.sheet.inspection
    assert again.panels[-1].view.marked
    (script := tmp_path / "again.py").write_text(as_python(scene, frame.shots, catalog, "cpu"))
    assert list(map(int, runpy.run_path(str(script))["lane_3"].samples)) == shown[2]


@pytest.mark.parametrize("change", [{"decision": 2}, {"cell": 5}, {"outcome": 12}, {"cell": "a"}])
def test_a_choice_that_does_not_exist_is_refused(hops, change):
    forced = {"decision": 0, "cell": 0, "outcome": 0} | change
    with pytest.raises(jumpscope.InputError, match=r"no such choice|whole numbers"):
        jumpscope.replay("toy.hops", plugin=hops, step=4, edits=[{"step": 2, "force": forced}])


BROKEN = {
    "def explain(self, *_): return 1 / 0": "ZeroDivisionError",
    "def explain(self, *_): return 'because'": "explain must give an Explanation",
    "def interpret(self, *_): return Explanation('', Formula([]), 'ab', [1, 1], 0, 0.5)": "add up",
}


@pytest.mark.parametrize(("method", "words"), BROKEN.items())
def test_a_broken_explanation_is_a_problem_and_fails_the_check(
    open_window, check_plugin, hops, method, words
):
    hops.write_text(HOPS.replace("    def report(", f"    {method}\n\n    def report("))
    explorer = open_window(lambda: alone(hops))
    explorer.open("toy.hops")
    explorer.seek(1)
    assert not explorer.problems
    explorer.ask("why")
    (problem,) = explorer.problems
    assert words in problem
    assert problem in explorer.stage.inspector.reason.text()
    flaws = check_plugin(hops)
    assert flaws
    assert all("can be asked why" in flaw and words in flaw for flaw in flaws)


def test_the_algorithm_is_marked_with_the_values_that_each_line_set(asking, hops):
    assert "Algorithm" in asking.stage.board.closed
    asking.seek(2)
    before = places(asking)[0][0]
    asking.seek(3)
    target = why(asking).taken
    asking.click(asking.stage.inspector.code)
    asking.click(asking.stage.inspector.chips[1])
    listing = asking.view("Algorithm")
    assert [listing.source(line).split()[0] for line in listing.marked] == ["moves"]
    assert beside(listing, "def hop") == f"places[0] = {before}   index = 2   damping = 0.5"
    assert beside(listing, "draws.choose") == f"target[0] = {target}"
    assert beside(listing, "weights = ") == f"weights[0, {target}] = 1"
    assert beside(listing, "pull[target]") == f"ratio[0] = {(target - before) / 4:.3g}"
    ratio = float(beside(listing, ".exp()").split()[-1])
    assert min(ratio, 1) == pytest.approx(why(asking).probabilities[0], rel=0.01)
    assert beside(listing, "ratio = 0") is None
    save(asking, hops, "import functools", "\n\nimport nothing_of_the_kind")
    assert asking.view("Algorithm") == listing
    asking.press("I")
    plain = asking.view("Algorithm")
    assert (plain.lines, plain.values, plain.marked) == (listing.lines, {}, range(0))


def test_the_source_is_as_loaded_even_if_it_was_first_shown_after_a_bad_save(asking, hops):
    save(asking, hops, "damping * ratio", "damping * * ratio")
    assert beside(asking.view("Algorithm"), "(damping * ratio)")


def test_a_copy_runs_beside_the_original_and_follows_each_save(asking, hops, opened):
    (taken := sources.user_folder() / "my_hop.py").mkdir(parents=True)
    widget = asking.card("Algorithm").widget
    asking.click(widget.open)
    asking.click(widget.copy)
    asking.wait_until(lambda: len(asking.player.scene.recipes) == 2)
    asking.settle()
    copy = taken.with_name("my_hop_2.py")
    assert opened == [hops, copy]
    assert "UNUSED" not in copy.read_text()
    assert "Hops" not in copy.read_text()
    original, same = places(asking)
    assert same == original
    assert asking.step == 3
    save(asking, copy, "return target.where(moves, places)", "return places")
    assert places(asking) == [original, [9] * 5]
    assert asking.view("Algorithm").origin.startswith("hop in my_hop_2.py")


def test_a_copy_of_any_built_in_choice_loads_and_is_not_the_original():
    catalog = installed()
    choices = [c for slot, each in catalog.slots.items() for c in each.values()]
    copies = {write_copy(choice, catalog).stem: choice for choice in choices}
    catalog = installed()
    assert not catalog.failures
    for name, choice in copies.items():
        value = catalog.slots[choice.slot][name].value
        assert type(value) is type(choice.value)
        assert value != choice.value
    ours, theirs = (
        jumpscope.run("ebm.sample", sampler=name, size=4, steps=20) for name in ("gwg", "my_gwg")
    )
    assert ours.samples == theirs.samples


def test_a_copy_that_cannot_be_made_says_why(asking, hops, opened):
    def refusal():
        asking.click(asking.card("Algorithm").widget.copy)
        (problem,) = asking.problems
        return problem

    sources.user_folder().parent.mkdir(exist_ok=True)
    sources.user_folder().write_text("a file in the folder's way")
    assert refusal().startswith("Cannot write to")
    sources.user_folder().unlink()
    save(asking, hops, "Rule(blind)", "Rule(logged(blind))")
    asking.set("rule", "blind")
    assert refusal().startswith("blind cannot be copied")
    for _ in range(3):
        asking.ask("fork")
    assert refusal().endswith("Close one for the copy.")
    assert not opened


def test_a_plugins_ebm_sampler_is_explained_and_forced(open_plugin, tmp_path):
    (path := tmp_path / "metropolis.py").write_text(METROPOLIS)
    explorer = open_plugin(path)
    explorer.open("ebm.sample", size=4, sampler="metropolis")
    explorer.seek(7)
    explorer.ask("why")
    assert why(explorer).probabilities == pytest.approx([1 / 16] * 16)
    assert explorer.view("Algorithm").origin.startswith("step in metropolis.py, at step 7")
    force(explorer, other := (why(explorer).taken + 1) % 16)
    assert beside(explorer.view("Algorithm"), "draws.choose") == f"site[0] = {other}"
    explorer.set("sampler", "blind")
    explorer.seek(9)
    assert "cannot see" in explorer.stage.inspector.reason.text()


def test_a_loop_shows_the_values_of_the_turn_that_is_inspected(open_window, hops):
    loop = """\
        for turn in range(7):
            chances = torch.full((5,), turn / 10, device=self.device)
            state = state + sum([self.draws.accept("grow", 7 * index + turn, chances) for _ in "a"])
            after = turn + 100
        done = turn
        return state
"""
    hops.write_text(HOPS.replace('        return self.chosen["rule"].move(state', loop + "#"))
    explorer = open_window(lambda: alone(hops))
    explorer.open("toy.hops")
    explorer.seek(1)
    explorer.ask("why")
    chips = explorer.stage.inspector.chips
    explorer.click(chips[3])
    assert [chip.text() for chip in chips] == ["grow 3", "grow 4", "grow 5", "grow 6"]
    listing = explorer.view("Algorithm")
    found = [beside(listing, text) for text in ("for turn", "chances =", "after =", "done =")]
    assert found == ["turn = 3", "chances[0] = 0.3", "after = 103", "done = 6"]


@pytest.mark.parametrize("kind", ["svg", "pdf", "csv"])
def test_the_algorithm_is_exported_as_text(application, hops, tmp_path, kind):
    out = tmp_path / f"code.{kind}"
    words = ["export", "toy.hops", str(out), "--panel", "Algorithm", "--plugin", str(hops)]
    assert main(words) == 0
    text = PdfReader(out).pages[0].extract_text() if kind == "pdf" else out.read_text()
    assert "target.where(moves,places)" in "".join(text.split())


@pytest.mark.parametrize("width", [20, 33, 200])
def test_wrapping_loses_nothing_and_keeps_within_the_width(width):
    source = "    " + "a_long_name_without_a_space" * 2 + " = f(x, y, z) + g(x, y, z)"
    listing = Listing("", {7: [Span(source, "code")]}, values={7: "name[0] = [0.25, 0.5, 0.25]"})
    rows = ["".join(span.text for span in row.spans) for row in set_in_rows(listing, width)]
    assert max(map(len, rows)) <= width
    assert "".join(rows).replace(" ", "") == (source + listing.values[7]).replace(" ", "")
