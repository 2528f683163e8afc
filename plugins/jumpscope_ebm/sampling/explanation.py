"""Why a bit flipped: each sampler's equation, with the numbers that its kernel used."""

import math
from itertools import pairwise

import numpy as np

from jumpscope.api import Explanation, Formula, Term
from jumpscope_ebm.kernels.records import Move
from jumpscope_ebm.pictures import signed
from jumpscope_ebm.sampling.focus import ACCEPTANCE, GRADIENT, PROPOSAL, REVERSE, Focus
from jumpscope_ebm.tally import ENERGY

NAMED_SITES = 6
EQUALS, TIMES = Term("=", "="), Term(r"\times", "×")


def equation(focus: Focus, hide_later_stages: bool = True) -> Formula:
    move = focus.move
    if move is None:
        return _boltzmann(focus)
    if move.rule in ("gibbs", "block"):
        return _conditional(focus, move)
    formula = _metropolis(focus, move)
    if not hide_later_stages or focus.reached(ACCEPTANCE):
        return formula
    terms = [
        Term(t.tex, "?", t.meaning, t.panel) if t.panel and not focus.reached(t.panel) else t
        for t in formula.terms
    ]
    doing = [
        "the gradient estimates every flip's energy",
        f"it proposes {_proposed(move)}",
        "how likely would the way back be?",
    ][focus.walk.phase]
    return Formula(terms, f"Chain {focus.chain + 1}, β = {focus.beta:.4g}: {doing}")


def _exp(value: float) -> str:
    return signed(math.exp(value)) if abs(value) < 13 else f"e^{signed(value)}"


def _boltzmann(focus: Focus) -> Formula:
    logit, log_z = -focus.beta * float(focus.now[ENERGY, focus.chain]), focus.exact.log_z
    known = not math.isnan(log_z)
    terms = [
        Term("p(x)", _exp(logit - log_z) if known else "?", "The probability of this state."),
        EQUALS,
        Term(r"e^{-\beta E(x)}", _exp(logit), "Lower energy, more weight.", "Energy"),
        Term("/", "/"),
        Term("Z", _exp(log_z) if known else "?", "The total weight of all states."),
    ]
    return Formula(terms, f"Chain {focus.chain + 1} now, at β = {focus.beta:.4g}")


def _site(focus: Focus, move: Move) -> int:
    """The site to talk about: the kernel's own if it chose just one, else the selected one."""
    if focus.site is not None and move.rule in ("block", "dmala"):
        return focus.site
    return int(move.proposed.byte().argmax())


def _flip_chance(move: Move, site: int) -> float:
    return float(move.acceptance if move.rule == "gibbs" else move.forward[site])


def _conditional(focus: Focus, move: Move) -> Formula:
    site = _site(focus, move)
    change = float(move.change if move.rule == "gibbs" else move.flips[site])
    flipped = bool(move.proposed[site] and move.accepted)
    meaning = "The flip's change of energy, given all the other bits."
    terms = [
        Term(r"P(\mathrm{flip})", signed(_flip_chance(move, site)), "Its chance.", PROPOSAL),
        EQUALS,
        Term(r"\sigma(", "σ(", "The logistic function, 1 / (1 + exp(-x))."),
        Term(r"-\beta", signed(-focus.beta), "The inverse temperature."),
        TIMES,
        Term(r"\Delta E", signed(change), meaning, GRADIENT),
        Term(")", ")"),
    ]
    outcome = "flips" if flipped else "stays"
    return Formula(
        terms, f"Chain {focus.chain + 1}, step {focus.walk.done + 1:,}: bit {site + 1} {outcome}"
    )


def _proposed(move: Move) -> str:
    sites = move.proposed.nonzero()[:, 0]
    return f"bit {int(sites[0]) + 1}" if len(sites) == 1 else f"{len(sites):,} flips"


def _metropolis(focus: Focus, move: Move) -> Formula:
    assert move.reverse is not None
    tuning, about = focus.kernel.tuning, "The chance that the proposal is taken."
    chance = Term("A", signed(float(move.acceptance)), about, ACCEPTANCE)
    forth, back = move.log_chance(move.forward), move.log_chance(move.reverse)
    gain = _exp(-focus.beta * float(move.change))
    test = [
        Term(r"\min(1,", "min(1,"),
        Term(r"e^{-\beta \Delta E}", gain, "How much likelier the proposed state is.", REVERSE),
        TIMES,
        Term(r"q(x \mid x')", _exp(back), "The chance of proposing the way back.", REVERSE),
        Term("/", "/"),
        Term(r"q(x' \mid x)", _exp(forth), "The chance of this proposal.", PROPOSAL),
        Term(")", ")"),
    ]
    terms = [chance, EQUALS, *(test if tuning.corrected else [Term("1", "1", "No test is made.")])]
    if move.rule == "gwg" and tuning.laziness:
        lazy = "One minus the laziness, which keeps the chain from being periodic."
        terms += [TIMES, Term(r"(1 - \lambda)", signed(1 - tuning.laziness), lazy)]
    note = (
        f"Chain {focus.chain + 1}, β = {focus.beta:.4g}: {_proposed(move)} "
        f"{'accepted' if move.accepted else 'refused'} on a draw of {float(move.accept_draw):.2f}"
    )
    return Formula(terms, note)


def explain(focus: Focus) -> Explanation | None:
    """The selected chain's next transition."""
    move = focus.move
    if move is None:
        return None
    site, formula = _site(focus, move), equation(focus, hide_later_stages=False)
    title = f"Chain {focus.chain + 1}, bit {site + 1}"
    if focus.walk.forced and focus.walk.forced.chain == focus.chain:
        title += ", as it would have gone unforced"
    if move.rule == "gwg":
        return _choice_of_site(focus, move, site, title, formula)
    chance = _flip_chance(move, site)
    flips = bool(move.accepted if move.rule == "gibbs" else move.proposed[site])
    draw = float(move.accept_draw if move.rule == "gibbs" else move.site_draw[site])
    # Block Gibbs gives low draws to the value 1; the others give them to a flip.
    order = [False, True] if move.rule == "block" and focus.bits[site] else [True, False]
    verb = "propose a flip" if move.rule == "dmala" else "flip"
    return Explanation(
        title,
        formula,
        [verb if flip else "stay" for flip in order],
        [chance if flip else 1 - chance for flip in order],
        order.index(flips),
        draw,
        [{"chain": focus.chain, "site": site, "flip": int(flip)} for flip in order],
    )


def _choice_of_site(
    focus: Focus, move: Move, site: int, title: str, formula: Formula
) -> Explanation:
    """The likeliest sites by name, and the runs between them lumped, so that order is kept."""
    chances = move.forward.double().numpy()
    named = np.append(np.argsort(-chances, kind="stable")[:NAMED_SITES], site)
    cuts = np.unique([0, len(chances), *named, *(named + 1)]).tolist()
    runs = list(pairwise(cuts))
    return Explanation(
        title,
        formula,
        [f"bit {b}" if b == a + 1 else f"bits {a + 1}–{b}" for a, b in runs],
        [float(chances[a:b].sum()) for a, b in runs],
        cuts.index(site),
        float(move.site_draw),
        [
            {"chain": focus.chain, "site": a + int(chances[a:b].argmax()), "flip": 1}
            for a, b in runs
        ],
    )
