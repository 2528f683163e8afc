"""The panels that show what was understood of a file, before any training."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from jumpscope.api import Axis, Logo, Notice, Panel, Shown, Table
from jumpscope.diffusion.panels.batch import SAMPLES_A_PAGE, sample_grid
from jumpscope_dna.alphabet import BASE_COLOURS, BASES, DNA
from jumpscope_dna.datasets import Account, Dataset
from jumpscope_dna.diffusion.figures import Reference


def account_panels(account: Account, extra: bool = False) -> Iterator[Panel]:
    yield Panel(
        "What was read",
        Table(account.read[0], account.read[1:]),
        "If a column was mistaken, name the right one in the settings.",
        extra=extra,
    )
    yield Panel(
        "What it learns from",
        Table(account.use[0], account.use[1:]),
        "No held-out sequence repeats or overlaps a training one, on either strand.",
        extra=extra,
    )


def preview(data: Dataset, account: Account, truth: Reference) -> Iterator[Shown]:
    training = data.split()[0]
    count = min(len(training), SAMPLES_A_PAGE)
    examples = training[np.linspace(0, len(training) - 1, count).astype(int)]
    grid = sample_grid(DNA, examples, truth.target)
    if account.cautions:
        yield Notice(" ".join(account.cautions))
    yield from account_panels(account)
    yield Panel(
        "Examples",
        replace(grid, rows=Axis("example", ticks=grid.rows.ticks), columns=Axis("position")),
        "From all over the file; the faded ones miss the target.",
    )
    yield Panel(
        "The target's logo",
        Logo(truth.conditional.letters, BASES, BASE_COLOURS, name="on target"),
        "What the sequences that meet the target have in common.",
    )
