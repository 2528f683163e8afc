import math
from dataclasses import replace

import pytest
import torch

from jumpscope import InputError
from jumpscope.diffusion import masked_loss
from jumpscope.diffusion.networks import open_holes
from jumpscope.kit.modules import with_weights
from jumpscope.kit.weights import write_weights
from jumpscope_diffuthink.fused import FusedDenoiser
from jumpscope_diffuthink.network import MASK, PAD, Denoiser
from jumpscope_diffuthink.objective import corrupt, in_runs, predict

TOKENS = torch.tensor([[72, MASK, 108, MASK, 111, 33], [MASK, MASK, MASK, 9, 200, MASK]])


def by_the_book(weights, tokens, noise, heads):
    """The architecture for one row, in float64, straight from the state dict's names."""
    w = {name: tensor.double() for name, tensor in weights.items()}
    x = w["embedding.weight"][tokens]
    length, width = x.shape
    half, size = width // 2, width // heads

    def norm(x, name):
        return w[f"{name}.weight"] * x / (x.square().mean(1, keepdim=True) + 1e-6).sqrt()

    def linear(x, name):
        return x @ w[f"{name}.weight"].T + w.get(f"{name}.bias", 0)

    def silu(x):
        return x * x.sigmoid()

    def rotation(position):
        angles = [position / 10_000 ** (j / size) for j in range(0, size, 2)]
        blocks = [[[math.cos(a), -math.sin(a)], [math.sin(a), math.cos(a)]] for a in angles]
        return torch.block_diag(*torch.tensor(blocks, dtype=torch.float64))

    phases = 1000 * noise / 10_000 ** (torch.arange(half).double() / (half - 1))
    time = linear(silu(linear(torch.cat([phases.sin(), phases.cos()]), "time_mlp.0")), "time_mlp.2")
    rotations = torch.stack([rotation(n) for n in range(length)])
    for block in ("blocks.0", "blocks.1"):
        x = x + linear(time, f"{block}.time")
        q, k, v = (
            linear(norm(x, f"{block}.norm1"), f"{block}.qkv").view(-1, 3, heads, size).unbind(1)
        )
        q, k = (torch.einsum("nij,nhj->nhi", rotations, each) for each in (q, k))
        attention = (torch.einsum("nhi,mhi->hnm", q, k) / math.sqrt(size)).softmax(2)
        x = x + linear(torch.einsum("hnm,mhi->nhi", attention, v).flatten(1), f"{block}.out")
        z = norm(x, f"{block}.norm2")
        x = x + linear(silu(linear(z, f"{block}.gate")) * linear(z, f"{block}.up"), f"{block}.down")
    return linear(norm(x, "norm"), "head")


def test_logits_follow_the_equations(untrained):
    expected = by_the_book(untrained.state_dict(), TOKENS[0], 0.25, heads=2)
    found = untrained(TOKENS[:1], torch.tensor([0.25]))[0]
    assert (found - expected).abs().max() < 1e-4


def test_padding_changes_nothing(untrained):
    padded, noise = torch.nn.functional.pad(TOKENS, (0, 3), value=PAD), torch.tensor([0.3, 0.6])
    assert torch.allclose(untrained(padded, noise)[:, :6], untrained(TOKENS, noise), atol=1e-5)


@pytest.mark.parametrize("causal", [True, False])
def test_only_bidirectional_attention_sees_the_future(untrained, causal):
    changed, noise = TOKENS.clone(), torch.tensor([0.3, 0.6])
    changed[:, -1] = 65
    one, other = (untrained(tokens, noise, causal)[:, :-1] for tokens in (TOKENS, changed))
    assert torch.allclose(one, other, atol=1e-5) == causal


@pytest.mark.parametrize("boundary", [None, 2])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 0.15)])
def test_the_fused_form_gives_the_same_logits(untrained, boundary, dtype, tolerance, device):
    config = replace(untrained.config, boundary=boundary)
    network = with_weights(lambda: Denoiser(config), untrained.state_dict(), torch.device(device))
    tokens = TOKENS.to(device)
    framed = torch.tensor([config.frame + row + config.frame for row in TOKENS.tolist()]).to(device)
    holes = open_holes(tokens, MASK, tokens.shape[1])
    real = tokens.gather(1, holes) == MASK
    found = FusedDenoiser(network, dtype).logits(tokens.clamp(max=256), holes)[real]
    assert (found - predict(network, framed)[framed == MASK]).abs().max() < tolerance


def test_a_boundary_byte_tells_all_mask_positions_apart(untrained):
    blank = torch.full((1, 6), MASK)
    framed = torch.nn.functional.pad(blank, (1, 1), value=2)
    assert predict(untrained, blank)[0].std(0).max() < 1e-4
    assert predict(untrained, framed)[0, 1:-1].std(0).max() > 1e-2


def test_corruption_masks_at_its_rate_and_spares_padding():
    clean = torch.full((600, 50), 97)
    clean[:, 40:] = PAD
    noise = torch.tensor([0.0, 0.3]).repeat_interleave(300)
    uniform = in_runs(torch.rand(clean.shape, generator=torch.Generator().manual_seed(0)))
    hidden = corrupt(clean, clean != PAD, noise, uniform) == MASK
    assert not hidden[:, 40:].any()
    assert (hidden[:300].sum(1) == 1).all()
    assert hidden[300:, :40].float().mean() == pytest.approx(0.3, abs=0.02)


def test_the_loss_counts_only_masks():
    clean, noisy = torch.tensor([[1, 2], [1, 2]]), torch.tensor([[MASK, 2], [MASK, MASK]])
    logits = torch.zeros(2, 2, 256)
    logits[0, :, 1] = 100  # right where it is masked, and wrong where it is not
    assert masked_loss(logits, clean, noisy == MASK) == pytest.approx(math.log(256) / 2)


def test_a_diffuthink_checkpoint_opens(infill, untrained, checkpoint):
    tokens = torch.tensor([[104, MASK, 105]])
    likeliest = int(predict(untrained, tokens)[0, 1].argmax())
    result = infill(model=checkpoint, template="h~i", temperature=0, valid_utf8=False, samples=1)
    assert result.state.tokens.tolist() == [[104, likeliest, 105]]


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_other_files_are_refused_by_what_they_are_not(infill, untrained, tmp_path):
    weights, config = (
        untrained.state_dict(),
        {"width": 16, "heads": 2, "layers": 2, "max_length": 9},
    )
    broken = weights | {"head.weight": weights["head.weight"] * math.nan}
    cases = {
        "BPE tokens": {"config": config, "model": {"embedding.weight": torch.zeros(512, 16)}},
        "both a config and a model": weights,
        "another architecture": {"config": config | {"layers": 3}, "model": weights},
        "positive whole numbers": {"config": {}, "model": weights},
        "not finite": {"config": config, "model": broken},
        "plain weights": {"config": Trap(tmp_path / "ran")},
    }
    for number, content in enumerate(cases.values()):
        torch.save(content, tmp_path / f"{number}.pt")
    write_weights(tmp_path / f"{len(cases)}.pt", "dna", {}, weights)
    for number, reason in enumerate([*cases, "a dna file"]):
        with pytest.raises(InputError, match=f"is not a DiffuThink checkpoint: .*{reason}"):
            infill(model=tmp_path / f"{number}.pt", template="a~")
    assert not (tmp_path / "ran").exists()
