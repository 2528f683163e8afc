"""The examples in docs/ebm.md, as they are written there."""

import re
from pathlib import Path
from types import ModuleType

import torch

from jumpscope.api import Panel
from jumpscope.engine.catalog import Catalog
from jumpscope_ebm import plugin

MANUAL = Path(__file__).parents[3] / "docs" / "ebm.md"


def example(number):
    module = ModuleType("example")
    exec(re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.S)[number], vars(module))
    return module


def test_the_library_example():
    found = example(0)
    torch.testing.assert_close(found.slope, found.exact_slope, atol=0.08, rtol=0)
    assert found.means["each"].shape == (3,)


def test_an_outside_energy_and_sampler(make):
    catalog = Catalog()
    catalog.add("ebm", lambda: plugin)
    catalog.add("mine", lambda: example(1))
    settings = {"energy": "ring", "size": 5, "sampler": "metropolis", "chains": 256, "burn_in": 20}
    experiment = make(catalog=catalog, **settings)
    state = experiment.advance(experiment.start(), 0, 300)
    assert experiment.report(state)["distance"] < 0.03
    panels = {item.title: item for item in experiment.show(state, {}) if isinstance(item, Panel)}
    assert len(panels["Probabilities"].view().layers[0].heights) == 32
