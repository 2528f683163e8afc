"""The rows to learn from, split into those that are trained on and those held out."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

import jumpscope_assets
from jumpscope.api import InputError, Table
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
    def preview(self) -> Table:
        layout, labels = self.table.layout, self.table.labels
        names = [f"“{layout.names[place][:24]}”" for place in layout.bits]
        rows, columns = picture_shape(self.bits)
        images = f", as {rows} × {columns} images" if rows == columns > 1 else ""
        facts = [
            ["rows", f"{len(self.training):,} to train on, {len(self.held_out):,} held out"],
            ["bits a row", f"{self.bits:,}{images}"],
            ["taken from", names[0] if len(names) == 1 else f"{names[0]} to {names[-1]}"],
            ["ones", f"{float(self.log_odds.sigmoid().mean()):.1%}"],
        ]
        if layout.label is not None:
            name = layout.names[layout.label][:24]
            facts.append(["labels", f"{len(labels):,} kinds under “{name}”, not trained on"])
        if spare := [layout.names[p][:24] for p in layout.others if p != layout.label]:
            facts.append(["left out", ", ".join(spare[:4])])
        return Table(["", self.name], facts)


def load_data(name: str, column: str | None, label: str | None, device: torch.device) -> Data:
    path = jumpscope_assets.DATA / f"{name}.tsv.gz" if name in BUILT_IN else Path(name)
    about = BUILT_IN.get(name, f"the rows of {path.name}.")
    return _load(path, about, column, label, device, version(path))


@lru_cache(maxsize=2)
def _load(
    path: Path, about: str, column: str | None, label: str | None, device: torch.device, _: object
) -> Data:
    table = read_bits(path, column, label)
    count = len(table.rows)
    if count < FEWEST_ROWS:
        raise InputError(f"training needs {FEWEST_ROWS} rows, and {path.name} has {count}", "data")
    # The same split for every seed. Equal rows may fall on both sides: how often a row recurs is
    # just what a density model is to learn.
    shuffled = torch.from_numpy(np.random.default_rng(0).permutation(table.rows)).to(device)
    held_out = min(max(count // 10, 1), MOST_HELD_OUT)
    return Data(table, path.name, about, shuffled[held_out:], shuffled[:held_out])
