"""Names the terms of a reveal, for the header and for the inspector."""

import math
from collections.abc import Sequence
from dataclasses import replace

from jumpscope.api import Explanation, Formula, Selection, Term
from jumpscope.api.selection import DECISION
from jumpscope.diffusion.focus import Focus
from jumpscope.diffusion.forcing import kind_of
from jumpscope.diffusion.orders import temper
from jumpscope.diffusion.panels.sample import CANDIDATES, CONFIDENCE, ENTROPY, RATES, RATIOS
from jumpscope.diffusion.samplers.euler import euler
from jumpscope.diffusion.samplers.events import events
from jumpscope.diffusion.samplers.smc import smc
from jumpscope.kit.decisions import explained, selected_cell
from jumpscope.kit.draws import YES, Decision

BY_RATES = events, euler, smc


def header(focus: Focus) -> Formula:
    turn, place = focus.turn, f"{focus.alphabet.place} {focus.position + 1}"
    opening, name = f"Sample {focus.sample + 1}: ", focus.alphabet.name(focus.token)
    if turn.scores is not None:
        return Formula(_guess_terms(focus), f"{opening}{_verdict(focus)}.")
    verb = "becomes" if turn.changed[focus.position] else "could become"
    note = f"{opening}{place} {verb} {name} at t = {turn.time:.3g}"
    if _is_hopeless(focus):
        note += ". h is 0, so it goes on unguided."
    return Formula(_rate_terms(focus), note)


def _is_hopeless(focus: Focus) -> bool:
    ratios = focus.beliefs.rates(focus.turn.before).ratio[focus.position]
    return focus.sampling.guided and not ratios.nansum()


def _rate_terms(focus: Focus) -> list[Term]:
    """A sampler that does not go by rates is given the chance at the one position."""
    sampling, turn, cell = focus.sampling, focus.turn, (focus.position, focus.token)
    plain, ratio, guided = (float(table[cell]) for table in focus.beliefs.rates(turn.before))
    chance = "the denoiser's probability of this token"
    if sampling.function in BY_RATES:
        rate = "R^h(x, y)" if sampling.guided else "R(x, y)"
        terms = [
            Term(rate, f"{guided / turn.time:.3g}", "The rate of this reveal.", RATES),
            Term("=", "="),
            Term(
                r"\frac{d(a \mid x)}{t}",
                f"{plain / turn.time:.3g}",
                f"The unguided rate: {chance}, over the time left.",
            ),
        ]
    else:
        share = focus.beliefs.chances(turn.before)[cell]
        terms = [
            Term(r"p(a \mid x)", f"{share:.3g}", "The chance of this token here.", CANDIDATES),
            Term(r"\propto" if sampling.guided else "=", "∝" if sampling.guided else "="),
            Term(r"d(a \mid x)", f"{plain:.3g}", f"{chance.capitalize()}."),
        ]
    if sampling.guided and not _is_hopeless(focus):
        meaning = "By what factor this reveal changes the chance of meeting the target."
        power = r"\left(\frac{h(y)}{h(x)}\right)^\gamma", f"{ratio:.3g}^{sampling.gamma:g}"
        terms += [Term(r"\times", "×"), Term(*power, meaning, RATIOS)]
    return terms


def _guess_terms(focus: Focus) -> list[Term]:
    order, turn = focus.sampling.order, focus.turn
    assert turn.scores is not None
    logits = focus.beliefs.chances(turn.before)[focus.position].log()
    chance, score = (
        temper(logits, focus.sampling.temperature)[focus.token],
        turn.scores[focus.position],
    )
    return [
        Term(r"\hat{x}_i", focus.alphabet.name(focus.token), "The guess for hole i.", CANDIDATES),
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


def _verdict(focus: Focus) -> str:
    turn, position = focus.turn, focus.position
    fate = "committed" if turn.changed[position] else "discarded"
    guess = f"“{focus.alphabet.name(focus.token)}” at {focus.alphabet.place} {position + 1}"
    rank = f"{turn.ranking.index(position) + 1} of {turn.open.sum()}"
    return f"{guess} ranks {rank}, and {'was' if focus.done else 'will be'} {fate}"


def interpret(
    focus: Focus, decisions: Sequence[Decision], selection: Selection, token_key: str
) -> Explanation:
    """`focus` is on the state that the `decisions` led to."""
    turn, alphabet, size, parents = (
        focus.turns[-1],
        focus.alphabet,
        focus.mask,
        focus.state.past[-1].parents,
    )
    row = focus.sample if parents is None else int(parents[focus.sample])
    changed = turn.changed.nonzero()[0].tolist()
    position = focus.position if turn.changed[focus.position] or not changed else changed[0]
    position = position if focus.pinned is None else focus.pinned
    kinds = [kind_of(each, focus.state.tokens, size) for each in decisions]
    cells = [selected_cell(each, {"sample": row, "position": position}) for each in decisions]
    # Why a token was written is which token was drawn; why it was not, or was taken back, a test.
    drawn = [n for n, kind in enumerate(kinds) if kind in ("reveal", "tokens", "token")]
    tests = [n for n, each in enumerate(decisions) if each.accepts]

    def unfitting(n: int) -> tuple[bool, bool]:
        said_yes, chance = (
            decisions[n].outcome[cells[n]] == YES,
            decisions[n].weights[cells[n]][YES],
        )
        return bool(said_yes) != turn.changed[position], not chance

    tests.sort(key=unfitting)
    number = selection.get(DECISION, -1)
    if not 0 <= number < len(decisions):
        number = [*(tests if turn.after[position] == size else ()), *drawn, 0][0]
    kind, decision, cell = kinds[number], decisions[number], cells[number]
    if kind == "tokens":
        position = cell[1] if decision.at is None else int(decision.at[cell])

    def reveal(outcome: int) -> tuple[int, int]:
        return divmod(outcome, size) if kind == "reveal" else (position, outcome)

    def name(outcome: int) -> str:
        place, token = reveal(outcome)
        if kind == "position":
            return f"{alphabet.place} {outcome + 1}"
        return (
            f"{alphabet.name(token)} at {place + 1}"
            if kind == "reveal"
            else alphabet.name(token) or "stays masked"
        )

    found = explained(decisions, number, cell, name if kind else None)
    if kind in ("reveal", "tokens"):
        position, token = reveal(int(decision.outcome[cell]))
        if turn.open[position]:
            reveals = (reveal(force["outcome"]) for force in found.forces)
            forces = [{"sample": row, "position": i, token_key: a} for i, a in reveals]
            found = replace(found, forces=forces)
            if turn is focus.turn and position == focus.position:
                found = _with_terms(found, focus, token)
    if decision.outcome.ndim == 1 and kind != "reveal":
        return found
    fate = "is masked again" if turn.changed[position] else "stays masked"
    if now := alphabet.name(int(turn.after[position])):
        fate = f"becomes {now}" if turn.changed[position] else f"stays {now}"
    title = f"Sample {focus.sample + 1}: {alphabet.place} {position + 1} {fate}"
    timed = focus.sampling.function in BY_RATES
    return replace(found, title=f"{title} at t = {turn.time:.3g}" if timed else title)


def _with_terms(found: Explanation, focus: Focus, drawn: int) -> Explanation:
    """The equations of the samplers that are known here."""
    turn, forced = focus.turn, " You forced it." * ("forced" in found.formula.note)
    if turn.scores is not None:
        again = "" if drawn == focus.token else " The draw below clashed, and it was drawn again."
        return replace(
            found, formula=Formula(_guess_terms(focus), f"{_verdict(focus)}.{again}{forced}")
        )
    if focus.sampling.function not in BY_RATES:
        return found
    rates = focus.beliefs.rates(turn.before).guided / turn.time
    name = focus.alphabet.name(focus.token)
    if focus.sampling.function is euler:
        chance = dict(zip(found.alternatives, found.probabilities, strict=True)).get(name, 0)
        span = chance / (float(rates[focus.position, focus.token]) or 1)
        meaning = "The step's length, cut short where the mask is sure to go within it."
        last = [Term(r"\times", "×"), Term(r"\Delta t", f"{span:.3g}", meaning)]
        note = "Each mask decides alone, blind to the others that go in the same step."
    else:
        chance, meaning = found.probabilities[found.taken], "The exit rate: all rates added up."
        total = r"\Sigma R^h" if focus.sampling.guided else r"\Sigma R"
        last = [Term(r"\div", "÷"), Term(total, f"{rates.nansum():.3g}", meaning, RATES)]
        note = "Every token at every mask races, and wins in proportion to its rate."
    first = Term("P(y)", f"{chance:.3g}", f"The chance of {name} here in this step.")
    return replace(found, formula=Formula([first, *_rate_terms(focus)[1:], *last], note + forced))
