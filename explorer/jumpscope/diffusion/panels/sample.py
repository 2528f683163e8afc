"""The panels that follow one sample: its reveals, its rates, its candidates and its h."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from jumpscope.api import Axis, Bars, Heatmap, Ink, Layer, Lines, Panel, Plot, Scatter, TokenGrid
from jumpscope.api.selection import MOMENT
from jumpscope.diffusion.exact import Exact, Law
from jumpscope.diffusion.focus import Focus, lineage
from jumpscope.diffusion.orders import temper
from jumpscope.diffusion.panels.grids import position_axis, token_grid
from jumpscope.kit.arrays import to_host

REVEALS, RATES, RATIOS, PATH = "Reveal order", "Rates now", "h ratios", "h along the path"
CANDIDATES, CONFIDENCE, ENTROPY = "Candidates", "Confidence", "Entropy"
MOST_ROWS, MOST_TOKENS, MOST_CANDIDATES = 66, 10, 7
PATHS_DRAWN, POINTS_A_PATH = 48, 65
FAINTEST = 1e-4


def panels(focus: Focus, law: Law | None) -> Iterator[Panel]:
    sampling, place = focus.sampling, focus.alphabet.place
    ordered, target = "order" in sampling.settings, sampling.target
    kept = (
        "Each step's guesses; solid were kept." if ordered else "A row a step; older tokens fade."
    )
    remasks = any((turn.changed & (turn.after == focus.mask)).any() for turn in focus.turns)
    if remasks and not focus.alphabet.colours:
        kept = "A row a step; ringed ones were masked again."
    yield Panel(REVEALS, lambda: reveal_order(focus), kept)
    yield Panel(RATES, lambda: rates_now(focus), "How fast each reveal comes; ringed ones came.")
    yield Panel(
        CANDIDATES,
        lambda: candidates(focus, law),
        f"The likeliest values of {place} {focus.position + 1}.",
    )
    yield Panel(
        CONFIDENCE,
        lambda: _by_hole(focus, "confidence", Axis("max p", (0, 1.02))),
        "How sure the model is of each hole.",
        width=1.1,
    )
    yield Panel(
        ENTROPY,
        lambda: _by_hole(focus, "entropy", Axis("bits")),
        "How much is left to decide in each hole.",
        width=1.1,
    )
    if target:
        applied = "" if sampling.guided else " Not applied."
        yield Panel(RATIOS, lambda: h_ratios(focus), f"Above 1, a token helps the target.{applied}")
        yield Panel(
            PATH,
            lambda: h_along_paths(focus, Exact(law, target) if law else None),
            f"The chance of {target.label}, as tokens appear.",
        )


def reveal_order(focus: Focus) -> TokenGrid:
    """A row a step, or the latest on a long run, and a column a hole, with a blank between gaps."""
    steps, now = max(focus.sampling.length, len(focus.turns)), focus.taken
    first = max(len(focus.turns) + 1 - MOST_ROWS, 0)
    tokens = np.full((min(steps + 1, MOST_ROWS), len(focus.tokens)), focus.mask)
    fresh, guessed = np.zeros((2, *tokens.shape), bool)
    tokens[0] = focus.history[first]
    for row, turn in enumerate(focus.turns[first:], 1):
        done = first + row <= now
        tokens[row], fresh[row] = turn.guessed, turn.changed & done
        guessed[row] = turn.guessed != (turn.after if done else turn.before)
    is_now = (np.arange(len(tokens)) + first == now)[:, None]
    bright = fresh | (is_now & bool(focus.alphabet.colours))
    ringed = fresh & (is_now if focus.alphabet.colours else tokens == focus.mask)
    ids = np.insert(focus.holes, np.flatnonzero(np.diff(focus.holes) > 1) + 1, -1)
    inks = np.where(ids < 0, Ink.NONE, np.where(bright[:, ids], Ink.SOLID, Ink.SOFT))
    shown = ids.tolist()
    ticks = None if len(ids) == tokens.shape[1] else ["" if n < 0 else str(n + 1) for n in shown]
    selected = None if focus.pinned is None else shown.index(focus.pinned)
    return token_grid(
        focus.alphabet,
        tokens[:, ids],
        inks,
        Axis("step", first=0, offset=first, selects=MOMENT),
        Axis("position", ticks=ticks, selected=selected),
        guessed[:, ids] & (ids >= 0),
        ringed=ringed[:, ids] & (ids >= 0),
        ids=np.tile(ids, (len(tokens), 1)),
    )


def _reveals(focus: Focus, table: Tensor) -> Heatmap:
    """`table` [L, V] over the reveals; of a large alphabet, over the fastest tokens."""
    turn, fastest = focus.turn, focus.beliefs.rates(focus.turn.before).guided.nan_to_num(0).amax(0)
    fastest[turn.after[turn.changed & turn.open]] = math.inf
    tokens = fastest.topk(min(MOST_TOKENS, focus.mask)).indices.sort().values.numpy()
    return Heatmap(
        table.numpy().T[tokens],
        Axis(ticks=[focus.alphabet.name(token) for token in tokens]),
        position_axis(focus.pinned),
        ringed=(turn.after == tokens[:, None]) & turn.open,
    )


def rates_now(focus: Focus) -> Heatmap:
    rates = focus.beliefs.rates(focus.turn.before).guided / focus.turn.time
    return replace(_reveals(focus, rates), label="rate", scale="log", limits=(0.01, 100))


def h_ratios(focus: Focus) -> Heatmap:
    ratios = focus.beliefs.rates(focus.turn.before).ratio
    return replace(_reveals(focus, ratios), label="h(y) / h(x)", scale="ratio", limits=(0.25, 4))


def h_along_paths(focus: Focus, truth: Exact | None) -> Plot:
    """It calls the classifier, and so makes a transfer of its own, but only while on screen."""
    state, length = focus.state, focus.sampling.length
    steps = np.unique(
        [*range(0, focus.taken, math.ceil(length / (POINTS_A_PATH - 1))), focus.taken]
    )
    followed = [*range(min(PATHS_DRAWN, len(state.tokens))), focus.sample]
    rows = lineage(state, torch.tensor(followed, device=state.tokens.device))
    past = [*(step.before for step in state.past), state.tokens]
    states = torch.cat([past[step][rows[step]].long() for step in steps])
    (h,) = to_host(focus.beliefs.model().log_h(states).exp().view(len(steps), -1).T)
    layers: list[Layer] = [
        Lines(steps, h[:-1], colour="data", selects="sample"),
        Lines(steps, h[-1], label=f"sample {focus.sample + 1}"),
    ]
    if truth:
        true_h = truth.h_where_defined(focus.history[steps])
        layers.append(Lines(steps, true_h, label="true h", colour="truth"))
    layers.append(Scatter(steps[-1:], h[-1, -1:]))
    return Plot(layers, Axis("step", (0, length)), Axis("h", (0, 1.02)))


def _by_hole(focus: Focus, measure: str, axis: Axis) -> Plot:
    """An open hole's present value, and a committed one's value when it was committed."""
    values, holes = np.zeros(len(focus.tokens)), focus.holes
    for row in focus.history[: focus.taken + 1]:
        if (is_open := row == focus.mask).any():
            values[is_open] = focus.beliefs.summary(row)[measure][is_open]
    values, still_open = values[holes], focus.tokens[holes] == focus.mask
    layers = [
        Bars(values * still_open, label="open", colour="amber"),
        Bars(values * ~still_open, label="committed"),
    ]
    ticks, selected = [str(hole + 1) for hole in holes], holes.index(focus.position)
    return Plot(layers, Axis("position", ticks=ticks, selects="hole", selected=selected), axis)


def candidates(focus: Focus, law: Law | None) -> Plot:
    """The model's chances at the position, and the true ones if there is a `law`."""
    turn, position, sampling = focus.turn, focus.position, focus.sampling
    model = focus.beliefs.chances(turn.before)[position]
    truth, guess = torch.zeros_like(model), int(turn.guessed[position])
    if law and (mass := law.mass(turn.before[None], sampling.target)).here[0]:
        truth = torch.from_numpy(mass.after[0, position] / mass.here[0]).float()
    room = min(MOST_CANDIDATES, focus.mask)
    likeliest = model.maximum(truth).topk(room)
    shown = likeliest.indices[likeliest.values > FAINTEST].tolist()
    if room == focus.mask:
        shown = list(range(room))
    elif guess not in (*shown, focus.mask):
        shown = [*shown[: room - 1], guess]
    chosen = model[shown].numpy() * (np.array(shown) == guess)
    layers: list[Layer] = [Bars(model[shown].numpy() - chosen, colour="data")]
    if focus.done and turn.changed[position]:
        layers.append(Bars(chosen, label="committed"))
    else:
        layers.append(Bars(chosen, label="proposed", colour="amber"))
    if (temperature := sampling.settings.get("temperature", 1)) != 1:
        tempered, label = temper(model.log(), temperature)[shown], f"T = {temperature:g}"
        layers.append(Scatter(range(len(shown)), tempered, label=label, colour="blue"))
    if truth.any():
        layers.append(Bars(truth[shown], label="exact", colour="truth"))
    names = [focus.alphabet.name(token).replace("␣", "sp") for token in shown]
    ticks = [*names, *[""] * (room - len(shown))]
    return Plot(layers, Axis(ticks=ticks), Axis("probability", (0, 1.02)))
