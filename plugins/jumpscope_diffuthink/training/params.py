"""The settings of `text.train`."""

from typing import Any, Literal, Self

from pydantic import model_validator

from jumpscope.api import InputError, param
from jumpscope.kit.training import TrainingParams
from jumpscope_diffuthink.models import SHELF

GRAMMAR = "grammar"
SEPARATOR = "|"
WHOLE_FILE = "whole file"
_OWN_DATA: dict[str, Any] = {"advanced": True, "when": lambda p: p.data != GRAMMAR}
_SHAPE: dict[str, Any] = {"advanced": True, "when": lambda p: p.start_from is None}


class TrainParams(TrainingParams):
    data: str = param(
        GRAMMAR,
        f"Text, JSON or a table, or the built-in grammar. Put {SEPARATOR} between several files.",
        named=lambda: [GRAMMAR],
        file="Text (*.txt *.md *.json *.jsonl *.csv *.tsv *.xlsx *.xls *.ods *.gz)",
    )
    layout: Literal["auto", "prose", "lines"] = param(
        "auto",
        "Learn from windows of running prose, or from each line as one example.",
        label="Read as",
        when=lambda p: p.data != GRAMMAR,
    )
    column: str | None = param(
        None,
        f"The column or JSON field that holds the text; “{WHOLE_FILE}” takes markup and all.",
        label="Text column",
        **_OWN_DATA,
    )
    sheet: str | None = param(None, "The sheet to read, if several hold text.", **_OWN_DATA)
    steps: int = param(3000, "Optimiser steps.", low=1, high=10**6, log=True, slider=(100, 20_000))
    length: int = param(
        128, "The longest text that the model takes, in bytes.", low=8, high=1024, advanced=True
    )
    start_from: str | None = param(
        None,
        "A model to go on training, which brings its own width, layers and heads.",
        named=SHELF.names,
        file="Models (*.safetensors *.pt)",
        unset="scratch",
        advanced=True,
    )
    width: int = param(
        64, "Features for each byte.", low=8, high=1024, log=True, slider=(16, 256), **_SHAPE
    )
    layers: int = param(2, "Transformer blocks.", low=1, high=24, slider=(1, 8), **_SHAPE)
    heads: int = param(4, "Attention heads in a block.", low=1, high=16, **_SHAPE)
    batch: int = param(
        32, "Examples in a step.", low=1, high=1024, log=True, slider=(4, 128), advanced=True
    )
    mix: tuple[float, ...] = param(
        (),
        "For several files of prose, each one's share of the training; by default, its size.",
        advanced=True,
        when=lambda p: SEPARATOR in p.data or bool(p.mix),
    )
    restore_capitals: bool = param(
        False,
        "Give an all-lower-case file the capitals that the other files use.",
        advanced=True,
        when=lambda p: SEPARATOR in p.data,
    )
    credit: str = param("", "Whose text it is, for the model card.", **_OWN_DATA)

    @model_validator(mode="after")
    def _check_width(self) -> Self:
        if self.width % (2 * self.heads):
            raise InputError(
                f"width must be a multiple of twice the heads, {2 * self.heads}; got {self.width}",
                "width",
            )
        return self
