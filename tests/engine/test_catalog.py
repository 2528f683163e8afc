import pytest

import toys
from jumpscope import InputError
from jumpscope.api import Experiment, hookimpl
from jumpscope.engine.catalog import installed


def missing_module():
    import no_such_module  # noqa: F401


class Raising:
    @hookimpl
    def jumpscope_experiments(self):
        raise SystemExit("gave up")


class Misspelt:
    @hookimpl
    def jumpscope_experimnts(self):
        return []


class Incomplete:
    @hookimpl
    def jumpscope_experiments(self):
        return [type("Half", (Experiment,), {"id": "half"})]


@pytest.mark.parametrize(
    ("load", "words"),
    [
        (missing_module, "no_such_module"),
        (Raising, "gave up"),
        (Misspelt, "jumpscope_experimnts"),
        (Incomplete, "Half lacks name"),
        (toys.Plugin, "toy.walk"),
    ],
)
def test_a_broken_plugin_is_reported_and_harms_no_other(load, words):
    catalog = toys.catalog()
    catalog.add("broken", load)
    assert words in catalog.failures["broken"].summary
    assert list(catalog.experiments) == ["toy.walk", "toy.chain"]
    with pytest.raises(InputError, match=r"there are toy\.walk.*broken failed"):
        catalog.experiment("half")


def test_the_built_in_plugins_come_by_entry_point():
    assert not installed().failures
    assert {"dna.guidance", "text.infill", "ebm.sample"} <= installed().experiments.keys()
