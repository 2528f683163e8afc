"""The outcome of one check. Needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Verdict:
    """`subject` is a plugin's name, an experiment's id, a choice as "slot=name", or a lesson."""

    subject: str
    claim: str
    outcome: Literal["ok", "failed", "skipped"]
    remark: str = ""


def tally(verdicts: Sequence[Verdict]) -> str:
    outcomes: list[str] = [verdict.outcome for verdict in verdicts]
    words = {"ok": "passed", "failed": "failed", "skipped": "skipped"}
    counts = [f"{outcomes.count(key)} {word}" for key, word in words.items() if key in outcomes]
    return ", ".join(counts) or "There is nothing to check."
