"""The panel that says how a file was taken."""

from collections.abc import Iterator

from jumpscope.api import Panel, Table
from jumpscope_ebm.energies.base import Energy

PROBLEM = "Problem"


def reading(energy: Energy) -> Iterator[Panel]:
    if energy.understood:
        header, *facts = energy.understood.items()
        yield Panel(PROBLEM, Table(header, facts), "What was understood of the file.", width=2.0)
