"""One sample's latest step, looked at closely."""

import math
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from jumpscope.api import Selection
from jumpscope.kit.arrays import to_host
from jumpscope_dna.alphabet import MASK, Floats
from jumpscope_dna.diffusion.guidance import LogRates
from jumpscope_dna.diffusion.samplers import Euler, Paths, Sampler


def selected(selection: Selection, paths: Paths) -> tuple[int, int | None]:
    """The sample to follow, and the position if one is selected."""
    count, length = paths.tokens.shape
    position = selection.get("position", length)
    return min(selection.get("sample", 0), count - 1), position if position < length else None


class Focus:
    """The selected sample, and the rates that drove its last step (at the start, its first).

    Those are taken at step `origin`, where the sample was `before` [1, L], on the device. The rest
    comes to the CPU in one transfer: the batch's `tokens` [B, L], the sample's `history`
    [steps + 1, L], and the `rates`.
    """

    def __init__(self, sampler: Sampler, paths: Paths, selection: Selection) -> None:
        self.sampler, self.paths = sampler, paths
        self.sample, self.position = selected(selection, paths)
        steps = torch.arange(paths.step + 1, device=paths.tokens.device)
        history = paths.at(self.sample, steps[:, None])
        # On Euler's grid a sample may have been finished some steps ago.
        origin = (history[: max(paths.step, 1)] == MASK).any(1).sum() - 1
        self.before = paths.at(self.sample, origin)[None]
        tokens, history, origin, log_time, *rates = to_host(
            paths.tokens,
            history,
            origin,
            paths.log_time[self.sample],
            *sampler.guide.rates(self.before),
        )
        self.tokens, self.history = tokens.numpy(), history.numpy()
        self.origin, self.rates = int(origin), LogRates(*rates)
        self.time = sampler.time(self.origin) if isinstance(sampler, Euler) else math.exp(log_time)
        self.masked = self.history[self.origin] == MASK

    def table(self, logs: Tensor) -> Floats:
        """Logarithms [1, L, 4] as plain numbers [4, L], blank where there was no mask."""
        values = logs[0].numpy(force=True).astype(float).clip(max=700).T
        return np.where(self.masked, np.exp(values), np.nan)

    @cached_property
    def taken(self) -> np.ndarray:
        """[4, L]: the reveals that the step made."""
        after = self.history[min(self.origin + 1, self.paths.step)]
        return np.asarray((after == np.arange(4)[:, None]) & self.masked)

    @cached_property
    def reveal(self) -> tuple[int, int]:
        """The (base, position) to work through: the one taken, else the fastest.

        A selected position that was still masked narrows the choice to itself.
        """
        scores = np.nan_to_num(self.table(self.rates.guided), nan=-1.0)
        scores = np.where(self.taken, np.inf, scores)
        if self.position is not None and self.masked[self.position]:
            return int(scores[:, self.position].argmax()), self.position
        base, position = np.unravel_index(scores.argmax(), scores.shape)
        return int(base), int(position)
