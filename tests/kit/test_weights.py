import os

import pytest
import safetensors.torch
import torch

from jumpscope import InputError
from jumpscope.kit.files import write_atomically
from jumpscope.kit.weights import read_weights, write_weights


def test_weights_come_back_as_written(tmp_path):
    write_weights(tmp_path / "m", "dna", {"length": 9}, {"w": torch.arange(3.0)})
    config, tensors = read_weights(tmp_path / "m", "dna")
    assert (config, tensors["w"].tolist()) == ({"length": 9}, [0, 1, 2])


@pytest.mark.parametrize(
    ("metadata", "words"),
    [
        ({"family": "text"}, "it is a text file"),
        ({}, "not Jumpscope's"),
        ({"family": "dna", "format_version": "3"}, "format version 3"),
    ],
)
def test_the_wrong_weights_are_named(tmp_path, metadata, words):
    (tmp_path / "m").write_bytes(safetensors.torch.save({"w": torch.ones(1)}, metadata or None))
    with pytest.raises(InputError, match=words):
        read_weights(tmp_path / "m", "dna")


def test_a_truncated_file_is_refused(tmp_path):
    write_weights(tmp_path / "m", "dna", {}, {"w": torch.ones(100)})
    (tmp_path / "m").write_bytes((tmp_path / "m").read_bytes()[:-9])
    with pytest.raises(InputError, match="not a readable"):
        read_weights(tmp_path / "m", "dna")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_a_private_file_stays_private_when_it_is_replaced(tmp_path):
    (tmp_path / "notes").touch(0o600)
    write_atomically(tmp_path / "notes", b"x")
    assert (tmp_path / "notes").stat().st_mode & 0o777 == 0o600


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "folder").mkdir()
    with pytest.raises(InputError, match="cannot write"):
        write_atomically(tmp_path / "folder", b"x")
    assert [path.name for path in tmp_path.iterdir()] == ["folder"]
