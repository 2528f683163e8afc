"""Which panels `text.infill` offers, and which of them start open."""

from collections.abc import Iterable

from jumpscope.api import Panel
from jumpscope_diffuthink.grammar import Posterior
from jumpscope_diffuthink.infill import batch_panels, hole_panels, text_panels
from jumpscope_diffuthink.infill.focus import Focus
from jumpscope_diffuthink.network import Denoiser


def panels(focus: Focus, network: Denoiser | None, posterior: Posterior | None) -> Iterable[Panel]:
    """`network` is None when the exact posterior stands in for it."""
    sampler, gap, tokens = focus.beliefs.sampler, focus.gap, focus.batch
    budgeted = sampler.order.count is not None
    clashing = posterior is not None and sampler.steps < sampler.total
    yield Panel(
        "Text",
        lambda: text_panels.text(focus),
        "Every hole gets a guess; only the best are kept. Click a hole to follow it.",
        width=2.2,
    )
    yield Panel(
        "Tally",
        lambda: batch_panels.gap_tally(focus, posterior),
        f"The gap at byte {gap[0] + 1}, in {len(tokens):,} samples.",
        width=1.3,
    )
    yield Panel(
        "Reveal order",
        lambda: text_panels.reveal_order(focus, sampler.steps),
        "Each step's guesses; solid were kept.",
        width=1.3,
        extra=clashing,
    )
    yield Panel(
        "Two holes",
        lambda: hole_panels.pair(focus, posterior if network else None),
        "One step draws from the product; ringed pairs are impossible.",
        width=1.5,
        extra=not clashing,
    )
    yield Panel(
        "Dependence",
        lambda: text_panels.dependence(focus),
        "Holes tied to this one. Click one to pair them.",
        width=1.1,
        extra=not clashing,
    )
    yield Panel(
        hole_panels.CONFIDENCE,
        lambda: hole_panels.confidence(focus),
        "How sure the model is of each hole.",
        width=1.1,
        extra=budgeted or clashing,
    )
    yield Panel(
        hole_panels.ENTROPY,
        lambda: hole_panels.entropy(focus),
        "How much is left to decide in each hole.",
        width=1.1,
        extra=not budgeted or clashing,
    )
    yield Panel(
        hole_panels.CANDIDATES,
        lambda: hole_panels.candidates(focus, posterior),
        f"The likeliest values of byte {focus.position + 1}.",
    )
    if network:
        yield Panel(
            "Attention",
            lambda: text_panels.attention(focus, network),
            "What the ringed hole looks at.",
            width=1.1,
            extra=True,
        )
        yield Panel(
            "Layers",
            lambda: text_panels.attention_by_layer(focus, network),
            "The hole's attention, layer by layer.",
            width=1.5,
            extra=True,
        )
    yield Panel(
        "Whole fills",
        lambda: batch_panels.whole_fills(tokens, posterior),
        "Each distinct text, and its share of the samples.",
        width=1.8,
        extra=True,
    )
    yield Panel(
        "Samples",
        lambda: batch_panels.samples(tokens, focus.sample),
        "Click one to follow it.",
        width=1.6,
        extra=True,
    )
