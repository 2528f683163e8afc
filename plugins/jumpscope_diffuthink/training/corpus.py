"""Training text as tensors: windows of prose, or whole lines, framed by the boundary byte."""

import io
from collections.abc import Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np
import torch
from torch import Tensor

from jumpscope.kit.draws import Draws, pick
from jumpscope_diffuthink.network import PAD

BOUNDARY = 2
"""ASCII's "start of text"."""
HELD_OUT_ROWS = 1024
HELD_OUT_BYTES = 50_000
"""At most, from each text."""
WINDOW_SHARES = (1.0, 0.5, 1.0, 0.2, 0.8, 1.0, 0.4, 0.1)
"""Prose steps cycle through these shares of the full length, as templates are often short."""
TRIES = 32
"""The places that a short window is chosen among."""


class Corpus(Protocol):
    held_out: Tensor
    """[rows, length] of text to test on."""

    def batch(self, draws: Draws, index: int, rows: int) -> Tensor:
        """The clean tokens of step `index`: as many as `rows` rows of full length hold."""

    def noise(self, spread: Tensor) -> Tensor:
        """Numbers in [0, 1] as the masked fractions to train at, from 5% to 100%."""


def is_text(tokens: Tensor) -> Tensor:
    return (tokens != PAD) & (tokens != BOUNDARY)


def _tensor(texts: Sequence[bytes], device: torch.device, between: bytes = b"") -> Tensor:
    return torch.from_numpy(np.frombuffer(bytearray(between).join(texts), np.uint8)).to(device)


class Listing(NamedTuple):
    """Lines as spans of a `text`. Equal lines share one of `kinds`, numbered as they first come."""

    text: Tensor
    starts: Tensor
    lengths: Tensor
    kinds: Tensor

    @classmethod
    def of(cls, texts: Sequence[bytes], longest: int, device: torch.device) -> Self:
        """The lines of up to `longest` bytes. Of millions, none is kept as an object."""
        lines = (line.rstrip(b"\n") for text in texts for line in io.BytesIO(text))
        lengths, hashes = np.fromiter(((len(x), hash(x)) for x in lines), (np.int64, 2)).T
        starts, fit = (lengths + 1).cumsum() - lengths - 1, lengths <= longest
        _, firsts, kinds = np.unique(hashes[fit], return_index=True, return_inverse=True)
        spans = starts[fit], lengths[fit], firsts.argsort().argsort()[kinds]
        text = _tensor([text for text in texts if text], device, b"\n")
        return cls(text, *(torch.from_numpy(part).to(device) for part in spans))

    @property
    def distinct(self) -> int:
        return int(self.kinds.max()) + 1 if len(self.kinds) else 0


class Lines:
    """Each line is one example. `training` and `testing` index those to draw from."""

    def __init__(self, lines: Listing, training: Tensor, testing: Tensor, draws: Draws) -> None:
        self._bytes, self._starts, self._lengths, _ = lines
        self._training, self._longest = training, int(lines.lengths.max())
        shuffled = testing[draws.uniform("held out", 0, len(testing)).argsort()]
        # Repeated if they are few, so that each is tried under several masks.
        repeated = shuffled.repeat(HELD_OUT_ROWS // len(shuffled) + 1)
        self.held_out = self.rows(repeated[:HELD_OUT_ROWS])

    @classmethod
    def split(cls, lines: Listing, draws: Draws) -> Self:
        """Hold out a tenth of the distinct lines, with all their copies."""
        ranks = draws.uniform("split", 0, lines.distinct).argsort()
        held = ranks[lines.kinds] < max(lines.distinct // 10, 1)
        return cls(lines, (~held).nonzero()[:, 0], held.nonzero()[:, 0], draws)

    @classmethod
    def weighted(cls, lines: Listing, counts: Tensor, draws: Draws) -> Self:
        """A whole language, each line as often as its count. Tests are fresh draws from it."""
        pool = torch.repeat_interleave(counts)
        return cls(lines, pool, pool, draws)

    def rows(self, chosen: Tensor) -> Tensor:
        """These lines, framed and padded."""
        lengths, starts = self._lengths[chosen, None], self._starts[chosen, None]
        longest = int(lengths.max()) if lengths.is_cpu else self._longest  # Asking stalls a GPU.
        places = torch.arange(-1, longest + 1, device=chosen.device)
        rows = self._bytes[(starts + places) % len(self._bytes)].long()
        framed = rows.masked_fill((places == -1) | (places == lengths), BOUNDARY)
        return framed.masked_fill(places > lengths, PAD)

    def batch(self, draws: Draws, index: int, rows: int) -> Tensor:
        chosen = draws.integers("lines", index, len(self._training), rows)
        return self.rows(self._training[chosen])

    def noise(self, spread: Tensor) -> Tensor:
        return 0.05 + 0.95 * spread


class Prose:
    """Windows from several texts, each drawn from by its share. The end of each is held out."""

    def __init__(
        self, texts: Sequence[bytes], shares: Sequence[float], length: int, draws: Draws
    ) -> None:
        device = draws.device
        self._length = length
        self._bytes = _tensor(texts, device)
        self._shares = torch.tensor(shares, dtype=torch.float32, device=device)
        sizes = torch.tensor(list(map(len, texts)), device=device)
        held = (sizes // 10).clamp(length, HELD_OUT_BYTES)
        self._firsts, self._sizes = sizes.cumsum(0) - sizes, sizes - held
        starts, text = self._starts(draws, "held out", 0, HELD_OUT_ROWS, 1, held - length + 1)
        self.held_out = self._windows(starts[:, 0] + self._sizes[text], length)

    def _starts(
        self, draws: Draws, stream: str, index: int, rows: int, tries: int, room: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Places [rows, tries] within the first `room` bytes of a text, and which text [rows]."""
        texts = pick(self._shares.repeat(rows, 1), draws.uniform(f"{stream} text", index, rows))
        offsets = draws.integers(f"{stream} start", index, 2**31 - 1, rows, tries)
        return self._firsts[texts, None] + offsets % room[texts, None], texts

    def _windows(self, starts: Tensor, length: int) -> Tensor:
        places = starts[:, None] + torch.arange(length, device=starts.device)
        return torch.nn.functional.pad(self._bytes[places].long(), (1, 1), value=BOUNDARY)

    def batch(self, draws: Draws, index: int, rows: int) -> Tensor:
        full = self._length + 2
        length = max(round(full * WINDOW_SHARES[index % len(WINDOW_SHARES)]) - 2, 1)
        rows = rows * full // (length + 2)
        tries = 1 if length == self._length else TRIES
        starts, _ = self._starts(draws, "prose", index, rows, tries, self._sizes - length)
        # People type whole words, so a short window is the try that best fits between spaces.
        space = ord(" ")
        fit = 2 * (self._bytes[starts - 1] <= space) + (self._bytes[starts + length] <= space)
        return self._windows(starts.gather(1, fit.argmax(1, keepdim=True))[:, 0], length)

    def noise(self, spread: Tensor) -> Tensor:
        """Mostly light, since little can be learned from prose that is nearly all hidden."""
        return 0.05 + 0.5 * spread + 0.45 * spread**5
