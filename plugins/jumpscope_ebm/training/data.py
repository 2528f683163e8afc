"""The rows to learn from, split into those that are trained on and those held out."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

import jumpscope_assets
from jumpscope.api import InputError
from jumpscope.kit.cards import plain
from jumpscope.kit.tables import short
from jumpscope_ebm.energies.base import picture_shape
from jumpscope_ebm.files.bits import BitTable, read_bits
from jumpscope_ebm.files.versions import version

BUILT_IN = {
    "digits": "1,797 handwritten digits of 8 x 8 pixels by E. Alpaydin and C. Kaynak (1998), from "
    "the UCI Machine Learning Repository, thresholded at half grey."
}
FEWEST_ROWS = 4
MOST_HELD_OUT = 2000


@dataclass(frozen=True)
class Data:
    """`training` and `held_out` are [rows, n] of 8-bit integers, on the run's device."""

    table: BitTable
    name: str
    about: str
    training: Tensor
    held_out: Tensor

    @property
    def bits(self) -> int:
        return self.training.shape[1]

    @cached_property
    def log_odds(self) -> Tensor:
        """Of each bit being 1, smoothed: the best that a model of independent bits can do."""
        # In parts, since a sum first widens all its input to 64 bits.
        ones = torch.stack([part.sum(0) for part in self.training.split(4096)]).sum(0)
        return torch.logit((ones + 1) / (len(self.training) + 2))

    @cached_property
    def independent_log_likelihood(self) -> float:
        gain = self.held_out.float().mean(0) @ self.log_odds
        return float(gain - torch.nn.functional.softplus(self.log_odds).sum())

    @cached_property
    def facts(self) -> dict[str, str]:
        """What was understood, for the preview."""
        rows, columns = picture_shape(self.bits)
        images = f", as {rows} × {columns} images" if rows == columns > 1 else ""
        split = f"{len(self.training):,} to train on, {len(self.held_out):,} held out"
        return {
            "File": self.name,
            "Read as": self.table.facts["Read as"],
            "Rows": f"{len(self.table.rows):,}: {split}",
            "Bits a row": f"{self.bits:,}{images}",
            "Ones": f"{float(self.log_odds.sigmoid().mean()):.1%}",
            **self.table.facts,
        }


def load_data(name: str, device: torch.device, **choices: str | None) -> Data:
    """`choices` are for `read_bits`."""
    path = jumpscope_assets.DATA / f"{name}.tsv.gz" if name in BUILT_IN else Path(name)
    about = BUILT_IN.get(name, f"the rows of {plain(path.name)}.")
    return _load(path, about, device, version(path), **({} if name in BUILT_IN else choices))


@lru_cache(maxsize=2)
def _load(path: Path, about: str, device: torch.device, _: object, **choices: str | None) -> Data:
    table = read_bits(path, **choices)
    count = len(table.rows)
    if count < FEWEST_ROWS:
        raise InputError(f"training needs {FEWEST_ROWS} rows, and {path.name} has {count}", "data")
    # The same split for every seed. Equal rows may fall on both sides: how often a row recurs is
    # just what a density model is to learn.
    shuffled = torch.from_numpy(np.random.default_rng(0).permutation(table.rows)).to(device)
    held_out = min(max(count // 10, 1), MOST_HELD_OUT)
    return Data(table, short(path.name), about, shuffled[held_out:], shuffled[:held_out])
