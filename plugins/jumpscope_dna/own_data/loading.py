"""Reads a user's file into a `Dataset`, with an account of what was understood."""

from functools import lru_cache
from pathlib import Path

from jumpscope.api import InputError
from jumpscope.kit.reading import naming
from jumpscope.kit.sheets import read_content
from jumpscope.kit.tables import short
from jumpscope_dna.datasets import BUILT_IN, Dataset, finite
from jumpscope_dna.own_data import aims
from jumpscope_dna.own_data.account import account_of
from jumpscope_dna.own_data.formats import read_records, resemblance
from jumpscope_dna.own_data.labels import read_labels
from jumpscope_dna.own_data.params import FileParams
from jumpscope_dna.own_data.windows import cut
from jumpscope_dna.targets import MotifTarget


def load(data: str, length: int | None, params: FileParams) -> Dataset:
    """Kept until the file or the way to read it changes."""
    try:
        path = Path(data).expanduser().absolute()
        status = path.stat()
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(
            f"data must be one of {', '.join(BUILT_IN)}, or a file; got {data!r:.200}", "data"
        ) from error
    return _load(path, (status.st_mtime_ns, status.st_size), length, _applying(params))


def _applying(params: FileParams) -> FileParams:
    """Only the settings for a file, less any left over from another kind of target."""
    settings = params.model_dump(include=set(FileParams.model_fields))
    if params.target is None and params.motif is not None:
        settings["target"] = "motif"
    if params.target == "measurement":
        settings["target_class"] = None
    if params.target == "class":
        settings["threshold"] = None
    return FileParams(**settings)


@lru_cache(maxsize=2)
def _load(path: Path, version: tuple[int, int], length: int | None, params: FileParams) -> Dataset:
    name, source = short(path.name), read_content(path, "data", params.sheet, resemblance)
    with naming(name):
        records = read_records(source, params.sequence_column)
        del source
        records = records.with_matches_filled_in().without_gaps()
        labels = read_labels(records, params)
        windows = cut(records.sequences, length, labels.values if labels else None)
        target = aims.choose_target(windows, labels, params)
    tokens, met = windows.tokens, target.met(windows.tokens)
    if isinstance(target, MotifTarget):
        motif = target.motif
    else:
        motif = aims.typical_motif(tokens[met], tokens[~met])
    account = account_of(name, records, labels, windows, target)
    return finite(tokens, windows.sides, target, motif, name, account)
