"""The panels that show what was understood of a file, before any training."""

from collections.abc import Iterator

import numpy as np

from jumpscope.api import Axis, Logo, Notice, Panel, Shown, Table
from jumpscope_dna.alphabet import BASE_COLOURS, BASES
from jumpscope_dna.datasets import Account, Dataset
from jumpscope_dna.diffusion import pictures
from jumpscope_dna.diffusion.figures import Reference


def account_panel(account: Account, extra: bool = False) -> Panel:
    return Panel(
        "What was read",
        Table(["", ""], account.facts),
        "If this is not what you meant, change the settings.",
        extra=extra,
    )


def preview(data: Dataset, account: Account, truth: Reference) -> Iterator[Shown]:
    training = data.split()[0]
    count = min(len(training), pictures.SAMPLES_A_PAGE)
    examples = training[np.linspace(0, len(training) - 1, count).astype(int)]
    if account.cautions:
        yield Notice(" ".join(account.cautions))
    yield account_panel(account)
    yield Panel(
        "Examples",
        lambda: pictures.sample_grid(examples, truth.target),
        "From all over the file; the faded ones miss the target.",
    )
    yield Panel(
        "The target's logo",
        Logo(truth.conditional.letters, BASES, BASE_COLOURS, Axis("position")),
        f"What the sequences with {truth.target.label} have in common.",
    )
