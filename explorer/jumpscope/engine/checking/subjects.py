"""What there is to check in a plugin, and the verdicts on it. Importing this imports torch."""

from collections.abc import Callable, Iterator
from functools import partial

import torch

from jumpscope.api import Check, Flaw, InputError
from jumpscope.engine.catalog import Catalog
from jumpscope.engine.checking import checks
from jumpscope.engine.checking.checks import Draw
from jumpscope.engine.checking.explaining import explains
from jumpscope.engine.checking.rehearsal import Rehearsal
from jumpscope.engine.checking.verdict import Verdict
from jumpscope.engine.failure import PLUGIN_ERRORS, Failure

Test = Callable[[], str | None]


def subjects_of(target: str, catalog: Catalog) -> list[str]:
    """`target` is a subject, or the name of a slot or of a choice."""
    if target in catalog.owners:
        return [target]
    if target in catalog.plugins and catalog.plugins[target].on:
        own = [key for key, owner in catalog.owners.items() if owner == target]
        return [target] if target in catalog.failures else own
    if choices := [key for key in catalog.owners if target in key.split("=")]:
        return choices
    raise InputError(
        f"{target} is no file, plugin, experiment or choice; the plugins are "
        f"{', '.join(catalog.plugins)}{catalog.absences()}"
    )


def verdicts(subject: str, catalog: Catalog, draw: Draw | None = None) -> Iterator[Verdict]:
    if subject not in catalog.owners:
        yield Verdict(subject, "it loads", "failed", catalog.failures[subject].summary)
        return
    slot, is_choice, name = subject.partition("=")
    known = catalog.definitions.get(slot) if is_choice else None
    judge = partial(_judge, subject)
    if is_choice:
        rehearsal = Rehearsal.of_choice(catalog, slot, name)
        for claim, test in known.checks.items() if known else ():
            yield judge(claim, partial(test, catalog.slots[slot][name].value))
    else:
        rehearsal = Rehearsal(catalog, subject)
    yield (first := judge("it runs", partial(checks.runs, rehearsal)))
    if first.outcome != "ok":
        return
    rehearsal = rehearsal.small()
    # A choice passes the settings that can move under it; the rest are the experiment's affair.
    live = [key for key, setting in rehearsal.fields.items() if setting.control.live]
    cases = list(checks.extreme_cases(rehearsal, live if is_choice else None))
    tests: dict[str, Test] = {
        "no global generator is used": partial(checks.leaves_global_generators_alone, rehearsal),
        "the same seed gives the same run": partial(checks.replays, rehearsal),
        "no NaN at the ends of each setting's range": partial(
            checks.in_every_case, cases, checks.stays_finite
        ),
        "every view draws": partial(checks.draws_every_view, rehearsal, draw, not is_choice),
        "tensors are on the run's device": partial(checks.places_its_tensors, rehearsal),
    }
    if catalog.experiment(rehearsal.id).kind != "training":
        tests["the inspector can be asked why"] = partial(explains, rehearsal)
    for check in rehearsal.declared(Check):
        tests[check.claim] = partial(checks.in_every_case, cases, partial(checks.passes, check))
    yield from (judge(claim, test) for claim, test in tests.items())


@torch.no_grad()
def _judge(subject: str, claim: str, test: Test) -> Verdict:
    try:
        return Verdict(subject, claim, "ok", test() or "")
    except Flaw as flaw:
        return Verdict(subject, claim, "failed", str(flaw))
    except InputError as error:
        return Verdict(subject, claim, "skipped", str(error))
    except PLUGIN_ERRORS as error:
        return Verdict(subject, claim, "failed", Failure.of(error).summary)
