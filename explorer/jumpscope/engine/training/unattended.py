"""Training from the shell or from Python, which a signal stops and the same command resumes."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from jumpscope.api import Experiment, InputError
from jumpscope.engine.failure import PLUGIN_ERRORS, Failure
from jumpscope.engine.training import store
from jumpscope.engine.training.keeper import Keeper, require_destination
from jumpscope.kit.files import require_writable


def train(experiment: Experiment[Any, Any], code: str, file: Path | None) -> tuple[Any, Path]:
    """The last state, and where its model was saved. Checkpoints go to `file`, or the store."""
    keeper = Keeper(code, file)
    try:
        step, state = _begin(experiment, keeper, file)
        require_destination(experiment, state)
        while step < experiment.steps:  # It goes on if the caller's own handler takes a signal.
            with _signals_deferred(keeper.can_keep(experiment)) as caught:
                step, state = _work(experiment, keeper, step, state, caught)
                if caught:
                    _say_how_to_go_on(experiment, keeper)
        return state, _save(experiment, keeper, state)
    finally:
        keeper.release()


def _save(experiment: Experiment[Any, Any], keeper: Keeper, state: Any) -> Path:
    try:
        saved = experiment.save(state)
    except BaseException as error:
        keeper.keep(experiment, state, experiment.steps, anew=True)  # with what it has written
        if isinstance(error, InputError) and keeper.step == experiment.steps:
            advice = "The training is kept: run it again, with another out if need be"
            raise InputError(f"{error}. {advice}", error.field) from error
        _say_how_to_go_on(experiment, keeper)
        raise
    keeper.saved()
    return saved


def _say_how_to_go_on(experiment: Experiment[Any, Any], keeper: Keeper) -> None:
    if keeper.step is not None:
        reached = f"step {keeper.step:,} of {experiment.steps:,}"
        _say(f"Stopped, and kept at {reached}. Run the same command to go on.")


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def _begin(experiment: Experiment[Any, Any], keeper: Keeper, file: Path | None) -> tuple[int, Any]:
    if file:
        require_writable(file)
        if not keeper.can_keep(experiment):
            raise InputError(f"{experiment.id} cannot be resumed, so it takes no checkpoint")
        found = experiment.read_checkpoint(file) if file.exists() else None
        keeper.step = found[0] if found else None
    else:
        found = _take_up_kept(experiment, keeper)
    if found:
        _say(f"Going on from step {found[0]:,} of {experiment.steps:,}, which was kept.")
    return found or (0, experiment.start())


def _take_up_kept(experiment: Experiment[Any, Any], keeper: Keeper) -> tuple[int, Any] | None:
    runs, identity, found = store.kept_runs(), keeper.identity(experiment), None
    for run in sorted(runs, key=lambda run: -run.note.step):
        if run.note.identity == identity and not run.note.tuned:
            try:
                found = keeper.resume(run.name, experiment)
            except PLUGIN_ERRORS as error:
                _say(f"Passing over {run}: {Failure.of(error).summary}")
            else:
                runs.remove(run)
                break
    if runs:
        _say(
            f"Other unsaved training is kept in {store.folder()} ({len(runs)} in all, "
            f"{store.size_of(runs)}). The window offers to go on with it, or to discard it."
        )
    return found


def _work(
    experiment: Experiment[Any, Any], keeper: Keeper, step: int, state: Any, caught: list[int]
) -> tuple[int, Any]:
    # disable=None draws the bar only on a terminal.
    with closing(tqdm(initial=step, total=experiment.steps, unit="step", disable=None)) as bar:
        ending = False
        while not ending:
            state, step = experiment.step(state, step), step + 1
            bar.update()
            ending = bool(caught) or step == experiment.steps
            if ending or keeper.due:
                known = keeper.trouble
                keeper.keep(experiment, state, step)
                if keeper.trouble and not known:
                    bar.write(f"This training is not being kept: {keeper.trouble}", sys.stderr)
    return step, state


@contextmanager
def _signals_deferred(wanted: bool) -> Iterator[list[int]]:
    """Note the first Ctrl+C or SIGTERM, and raise it on the way out. A second is not held up."""
    caught: list[int] = []
    may = wanted and threading.current_thread() is threading.main_thread()
    usual = {n: signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM) if may}
    usual = {n: handler for n, handler in usual.items() if handler not in (signal.SIG_IGN, None)}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def note(number: int, _: object) -> None:
        caught.append(number)
        restore()

    for number in usual:
        signal.signal(number, note)
    try:
        yield caught
    finally:
        restore()
    if caught:
        signal.raise_signal(caught[0])
