"""Why this jump: takes one step again, and explains it from its random choices. Imports torch."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from types import CodeType
from typing import Any, NamedTuple

from jumpscope.api import Experiment, Explanation, Formula, Selection, Term
from jumpscope.api.selection import DECISION
from jumpscope.engine.algorithm.functions import slot_holding
from jumpscope.engine.failure import Failure
from jumpscope.engine.frames import Inspection
from jumpscope.engine.run import Run
from jumpscope.engine.typeset import typeset
from jumpscope.kit.decisions import Recorder, explained, selected_cell
from jumpscope.kit.draws import Decision

UNSEEN = (
    "The inspector cannot see this step's choices: they are made from plain numbers ({streams}). "
    "Make them with draws.choose(stream, index, weights) or draws.accept(stream, index, chance), "
    "and each can be explained and forced here."
)
ROUNDING = 0.01


class Origin(NamedTuple):
    """Where a choice was made: a function's code, its globals, and the line."""

    code: CodeType
    namespace: dict[str, Any]
    line: int


class LineRecorder(Recorder):
    """Also keeps each choice's origin, since its frame goes on to other lines."""

    def __init__(self) -> None:
        super().__init__()
        self.origins: list[Origin] = []

    def decide(self, decision: Decision) -> None:
        super().decide(decision)
        frame = decision.frame
        while frame and frame.f_code.co_name.endswith(("comp>", "<genexpr>")):
            frame = frame.f_back
        assert frame is not None
        decision.frame = frame
        self.origins.append(Origin(frame.f_code, frame.f_globals, frame.f_lineno))


@contextmanager
def recorded(run: Run, recorder: LineRecorder) -> Iterator[Any]:
    """Gives the run's next state. The decisions have their frames until this is left."""
    try:
        with run.experiment.draws.handled(recorder):
            after = run.next_state()
        yield after
    finally:
        for decision in recorder.decisions:
            decision.frame = None  # The cycle would keep the step's tensors until a collection.


def inspect_step(run: Run, index: int, selection: Selection) -> tuple[Inspection, Origin | None]:
    """The step from `index`, to which `run` is moved, and where its choice was made."""
    try:
        run.seek(index)
        with recorded(run, recorder := LineRecorder()) as after:
            inspection = _inspection(run, after, recorder, selection)
        number = inspection.explanation.decision if inspection.explanation else None
        return inspection, None if number is None else recorder.origins[number]
    except BaseException as error:
        failure = Failure.caught(error)
        return Inspection(index, reason=f"No explanation. {failure.summary}", failure=failure), None


def _inspection(run: Run, after: Any, made: Recorder, selection: Selection) -> Inspection:
    experiment, index, decisions = run.experiment, run.step, made.decisions
    if (found := experiment.explain(run.state, after, index, selection)) is not None:
        return Inspection(index, _plain(found, "explain", decisions))
    if not decisions:
        return Inspection(index, reason=_why_none(experiment, index, made.unseen))
    if (picked := selection.get(DECISION)) not in range(len(decisions)):
        picked, selection = None, {k: v for k, v in selection.items() if k != DECISION}
    if (found := experiment.interpret(run.state, after, decisions, selection)) is not None:
        found = _plain(found, "interpret", decisions)
    if found is None or (picked is not None and found.decision not in (None, picked)):
        number = picked or 0
        found = explained(decisions, number, selected_cell(decisions[number], selection))
        found = _plain(found, f"the choice {decisions[number].stream!r}", decisions)
    streams = tuple(str(decision.stream) for decision in decisions)
    known = found.decision is not None and found.cell
    rows = len(decisions[found.decision or 0].outcome) if known else 0
    return Inspection(index, found, streams=streams, rows=rows)


def _why_none(experiment: Experiment[Any, Any], index: int, unseen: Sequence[str]) -> str:
    """An experiment's own `explain` speaks for its own code, but not for what is in a slot."""
    explains = type(experiment).explain is not Experiment.explain
    if unseen and (not explains or slot_holding(experiment, experiment.algorithm())):
        return UNSEEN.format(streams=", ".join([f"“{s}”" for s in dict.fromkeys(unseen)][:3]))
    return f"Step {index + 1:,} " + ("has no jump of this sample." if explains else "drew nothing.")


def _plain(found: object, source: str, decisions: Sequence[Decision]) -> Explanation:
    """With no tensor in it. It raises unless the inspector can draw it."""

    def require(holds: object, what: str) -> None:
        if not holds:
            raise ValueError(f"{source} must give {what}")

    require(isinstance(found, Explanation), f"an Explanation or None, not a {type(found).__name__}")
    assert isinstance(found, Explanation)
    formula, chances = found.formula, [float(chance) for chance in found.probabilities]
    is_formula = isinstance(formula, Formula) and all(isinstance(t, Term) for t in formula.terms)
    require(is_formula, "a Formula of Terms")
    texts = [found.title, formula.note, *(text for t in formula.terms for text in vars(t).values())]
    require(all(isinstance(text, str) for text in texts), "its title, note and terms as strings")
    require(
        len(chances) == len(found.alternatives) and 0 <= found.taken < len(chances),
        "each alternative a probability, and take one of them",
    )
    require(
        min(chances) > -ROUNDING and sum(chances) < 1 + ROUNDING,
        "probabilities that are not negative or NaN, and add up to at most 1",
    )
    require(0 <= found.draw <= 1, "a draw from 0 to 1")
    require(
        len(found.forces) in (0, len(chances))
        and all(isinstance(choice or {}, Mapping) for choice in found.forces),
        "a dict to force for each alternative, or none",
    )
    require(found.decision in (None, *range(len(decisions))), "one of the step's decisions")
    if found.decision is not None:
        shape = decisions[found.decision].outcome.shape
        inside = all(0 <= n < size for n, size in zip(found.cell, shape, strict=False))
        require(inside and len(found.cell) == len(shape), f"a cell of the shape {list(shape)}")
    for term in formula.terms:
        typeset(term.tex)
    return replace(
        found,
        alternatives=[str(name) for name in found.alternatives],
        probabilities=chances,
        taken=int(found.taken),
        draw=float(found.draw),
        forces=[{k: _number(v) for k, v in (choice or {}).items()} for choice in found.forces],
        decision=None if found.decision is None else int(found.decision),
        cell=tuple(map(int, found.cell)),
    )


def _number(value: Any) -> Any:
    return value.item() if hasattr(value, "item") else value
