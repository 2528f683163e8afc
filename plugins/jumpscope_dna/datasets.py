"""Data sets, each with its exact law and its targets: those that ship, and any finite one."""

import gzip
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import jumpscope_assets
from jumpscope.api import InputError
from jumpscope_dna.alphabet import Tokens, encode
from jumpscope_dna.targets import GCTarget, MeasuredTarget, MotifTarget, Target
from jumpscope_dna.truth.law import Empirical, Law
from jumpscope_dna.truth.mixture import Mixture

HIGH_GC = GCTarget(0.6)
ACTIVE_LOG10_PSI = 1.699
HELD_OUT_SHARE = 0.1
TRAINING, HELD_OUT, UNUSED = range(3)
"""The sides of a split."""
MAX_BASES = 2**23
"""The most of a user's data that a model learns from."""


@dataclass(frozen=True)
class Account:
    """As plain text: what was `read` from a user's file, and the `use` that is made of it."""

    records: int
    read: Sequence[tuple[str, str]]
    use: Sequence[tuple[str, str]]
    cautions: Sequence[str]


@dataclass(frozen=True, eq=False)
class Dataset:
    """`split` gives the training and held-out sequences. `motif` is the one that reports count.

    A model that was handed out has no sequences, and so no `law`.
    """

    length: int
    law: Law | None
    targets: Mapping[str, Target]
    motif: str
    about: str
    split: Callable[[], tuple[Tokens, Tokens]]
    sides: Tokens | None = None
    account: Account | None = None

    @property
    def default_target(self) -> str:
        return next(iter(self.targets))


def finite(
    sequences: Tokens,
    sides: Tokens,
    target: Target,
    motif: str,
    about: str,
    account: Account | None = None,
) -> Dataset:
    """A user's `sequences` [N, L] as their own law, each on one of the `sides` [N] of the split."""
    parts = sequences[sides == TRAINING], sequences[sides == HELD_OUT]
    length, law = sequences.shape[1], Empirical(sequences) if len(sequences) else None
    return Dataset(length, law, {"target": target}, motif, about, lambda: parts, sides, account)


def _synthetic(length: int = 16) -> Dataset:
    law = Mixture(length, levels=(0.35, 0.5, 0.65), motif="GATC", planted=0.6)

    @cache
    def split() -> tuple[Tokens, Tokens]:
        generator = np.random.default_rng(0)
        return law.draw(200_000, generator), law.draw(8_192, generator)

    about = (
        f"{length}-mers drawn from a known law: a GC level of 0.35, 0.5 or 0.65, equally likely, "
        "and in 60% of them the GC-neutral motif GATC at a uniformly random place."
    )
    targets: dict[str, Target] = {"gc": HIGH_GC, "motif": MotifTarget(law.motif)}
    return Dataset(length, law, targets, law.motif, about, split)


def _lambda(length: int = 32) -> Dataset:
    genome = gzip.decompress((jumpscope_assets.DATA / "lambda.txt.gz").read_bytes()).decode()
    windows = sliding_window_view(encode([genome])[0], length)

    @cache
    def split() -> tuple[Tokens, Tokens]:
        # Every tenth stretch is held out, and no window reaches from one stretch into the next.
        stretch, offset = np.divmod(np.arange(len(windows)), 1000)
        inside, held = offset <= 1000 - length, stretch % round(1 / HELD_OUT_SHARE) == 5
        return windows[inside & ~held], windows[inside & held]

    about = f"every {length}-base window of the genome of phage lambda (NCBI RefSeq NC_001416.1)."
    return Dataset(length, Empirical(windows), {"gc": HIGH_GC}, "GATC", about, split)


def _splice(length: int = 9) -> Dataset:
    if length != 9:
        raise InputError(f"the splice sites are 9 bases long; got length {length}", "length")
    cells = gzip.decompress((jumpscope_assets.DATA / "splice.tsv.gz").read_bytes()).decode().split()
    sites, log10_psi = encode(cells[2::2]), np.array(cells[3::2], float)
    active = MeasuredTarget("PSI ≥ 50%", sites[log10_psi >= ACTIVE_LOG10_PSI])

    @cache
    def split() -> tuple[Tokens, Tokens]:
        held = np.random.default_rng(0).random(len(sites)) < HELD_OUT_SHARE
        return sites[~held], sites[held]

    about = (
        "30,483 human splice-donor 9-mers, whose activity was measured by Wong, Kinney and Krainer "
        "(2018), as distributed with MAVE-NN (MIT licence)."
    )
    return Dataset(length, Empirical(sites), {"active": active}, "GTAAG", about, split)


BUILT_IN: dict[str, Callable[..., Dataset]] = {
    "synthetic": _synthetic,
    "lambda": _lambda,
    "splice": _splice,
}


@lru_cache(maxsize=8)
def built_in(name: str, length: int | None = None) -> Dataset:
    if name not in BUILT_IN:
        raise InputError(f"data must be one of {', '.join(BUILT_IN)}; got {name!r}", "data")
    return BUILT_IN[name]() if length is None else BUILT_IN[name](length)
