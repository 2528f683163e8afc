"""Why a hole got its byte: the header's equation, and the inspector's numbers."""

import math

from jumpscope.api import Explanation, Formula, Term
from jumpscope.kit.arrays import to_host
from jumpscope.kit.draws import pick
from jumpscope_diffuthink.draft import Draft, temper
from jumpscope_diffuthink.glyphs import byte_name
from jumpscope_diffuthink.infill.focus import Focus, Turn
from jumpscope_diffuthink.infill.hole_panels import CANDIDATES, CONFIDENCE, ENTROPY
from jumpscope_diffuthink.orders import Order


def _terms(order: Order, turn: Turn, position: int, chance: float) -> list[Term]:
    score = turn.priorities[position]
    return [
        Term(r"\hat{x}_i", byte_name(turn.guessed[position]), "The guess for hole i.", CANDIDATES),
        Term(r"\sim"),
        Term(
            r"q_i \propto p_i^{1/T}",
            f"{chance:.3g}",
            "The chance of that guess: the model's probabilities p, at temperature T.",
            CANDIDATES,
        ),
        Term(r"\quad s_i =", "", "The hole's score. The highest scores are committed."),
        Term(
            order.tex,
            "forced" if score == math.inf else f"{score:.3g}",
            order.summary,
            ENTROPY if order.count else CONFIDENCE,
        ),
    ]


def _verdict(turn: Turn, position: int, done: bool) -> str:
    fate = "committed" if turn.kept[position] else "discarded"
    guess, rank = byte_name(turn.guessed[position]), turn.ranking.index(position) + 1
    verb = "was" if done else "will be"
    return f"“{guess}” at byte {position + 1} ranks {rank} of {turn.open.sum()}, and {verb} {fate}"


def header(focus: Focus) -> Formula:
    sampler, turn, position = focus.beliefs.sampler, focus.turn, focus.position
    weights = temper(focus.beliefs.table(turn.before)[position].log(), sampler.temperature)
    done = focus.last_open(position) < focus.taken
    terms = _terms(sampler.order, turn, position, float(weights[int(turn.guessed[position])]))
    return Formula(terms, f"Sample {focus.sample + 1}: {_verdict(turn, position, done)}.")


def explain(order: Order, turn: Turn, draft: Draft, sample: int, position: int) -> Explanation:
    """The alternatives are in the order of their bytes, as the draw meets them."""
    slot = int(turn.open[:position].sum())
    weights, draw = to_host(draft.weights[sample, slot], draft.uniform[sample, slot])
    possible, drawn = weights.nonzero()[:, 0].tolist(), int(pick(weights, draw))
    note = _verdict(turn, position, done=True) + "."
    if drawn != turn.guessed[position]:
        note += f" It was forced; the draw gave “{byte_name(drawn)}”."
    return Explanation(
        f"Byte {position + 1} of sample {sample + 1}",
        Formula(_terms(order, turn, position, float(weights[int(turn.guessed[position])])), note),
        [byte_name(byte) for byte in possible],
        weights[possible].tolist(),
        possible.index(drawn),
        float(draw),
        [{"sample": sample, "position": position, "byte": byte} for byte in possible],
    )
