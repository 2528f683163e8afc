"""Why a bit flipped: each sampler's equation, with the numbers that its kernel used."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from jumpscope.api import Explanation, Formula, Term
from jumpscope_ebm.display.numerals import signed
from jumpscope_ebm.kernels.layers import LayerGibbs
from jumpscope_ebm.kernels.records import Move
from jumpscope_ebm.sampling.focus import ACCEPTANCE, GRADIENT, PROPOSAL, REVERSE, Focus
from jumpscope_ebm.sampling.tally import ENERGY

NAMED_SITES = 4096
EQUALS, TIMES = Term("=", "="), Term(r"\times", "×")


def equation(focus: Focus) -> Formula:
    """Of the selected chain's next transition, as far as slow motion has got."""
    move = focus.move
    if move is None:
        return _boltzmann(focus)
    if move.rule in ("gibbs", "block"):
        return _conditional(focus, move)
    formula = _metropolis(focus, move)
    if focus.reached(ACCEPTANCE):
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
    change = float(move.change if move.rule == "gibbs" else move.flip_energies[site])
    flipped = bool(move.proposed[site] and move.accepted)
    given = "the hidden bits" if isinstance(focus.kernel, LayerGibbs) else "all the other bits"
    meaning = f"The flip's change of energy, given {given}."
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
    return Formula(terms, f"Chain {focus.chain + 1}'s next move: bit {site + 1} {outcome}")


def _proposed(move: Move) -> str:
    sites = move.proposed.nonzero()[:, 0]
    return f"bit {int(sites[0]) + 1}" if len(sites) == 1 else f"{len(sites):,} flips"


def _metropolis(focus: Focus, move: Move) -> Formula:
    assert move.reverse is not None
    about = "The chance that the proposal passes the test."
    chance = Term("A", signed(float(move.acceptance)), about, ACCEPTANCE)
    forth, back = move.log_chance(move.forward), move.log_chance(move.reverse)
    boltzmann = _exp(-focus.beta * float(move.change))
    ways = f"The chance of proposing the way back, {_exp(back)}, over that of this, {_exp(forth)}."
    # The reverse proposal has a panel only in slow motion.
    energy_panel, ways_panel = (REVERSE, REVERSE) if focus.slow else (GRADIENT, PROPOSAL)
    test = [
        Term(r"\min(1,", "min(1,"),
        Term(
            r"e^{-\beta \Delta E}",
            boltzmann,
            "How much likelier the proposed state is.",
            energy_panel,
        ),
        TIMES,
        Term(r"q_\mathrm{back} / q", _exp(back - forth), ways, ways_panel),
        Term(")", ")"),
    ]
    if not focus.kernel.tuning.corrected:
        test = [Term("1", "1", "No test is made.")]
    note = f"Chain {focus.chain + 1}'s next move: {_proposed(move)} {_outcome(move)}"
    return Formula([chance, EQUALS, *test], note)


def _outcome(move: Move) -> str:
    if move.accepted:
        return "accepted"
    return "skipped by laziness" if move.lazy else "refused"


def _second_draw(focus: Focus, move: Move) -> str:
    """The inspector's bar holds the draw that proposes; this tells of the one that tests."""
    if move.lazy:
        return "The draw proposes; this step was lazy, so nothing flipped."
    if not focus.kernel.tuning.corrected:
        return "The draw proposes, and with no test that is accepted."
    side = "below A: accepted" if move.accepted else "above A: refused"
    return f"The draw proposes; a second, {float(move.accept_draw):.2f}, is {side}."


def explain(focus: Focus) -> Explanation | None:
    """The selected chain's next transition."""
    move = focus.move
    if move is None:
        return None
    site = _site(focus, move)
    tested_sweep = isinstance(focus.kernel, LayerGibbs) and focus.beta != 1
    if move.reverse is not None:
        formula = replace(_metropolis(focus, move), note=_second_draw(focus, move))
    elif tested_sweep:
        test = f"the sweep is {_outcome(move)}, at A = {signed(float(move.acceptance), 2)}"
        formula = replace(_conditional(focus, move), note=f"The draw proposes; {test}.")
    else:
        formula = replace(_conditional(focus, move), note="The draw decides; there is no test.")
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
    verb = "propose a flip" if move.rule == "dmala" or tested_sweep else "flip"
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
    """Every site by name. Of very many, the runs between the likeliest are lumped, in order."""
    chances = move.forward.double().numpy()
    named = np.append(np.argsort(-chances, kind="stable")[:NAMED_SITES], site)
    cuts = np.unique([0, len(chances), *named, *(named + 1)]).tolist()
    runs = list(pairwise(cuts))
    return Explanation(
        title,
        formula,
        [f"bit {b}" if b == a + 1 else f"any of bits {a + 1}–{b}" for a, b in runs],
        [float(chances[a:b].sum()) for a, b in runs],
        cuts.index(site),
        float(move.site_draw),
        [
            {"chain": focus.chain, "site": a + int(chances[a:b].argmax()), "flip": 1}
            for a, b in runs
        ],
    )
