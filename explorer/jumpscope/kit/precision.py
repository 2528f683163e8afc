"""When to multiply matrices in bfloat16."""

import torch


def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether this is a processor with bfloat16 instructions, where it is several times faster."""
    if device.type != "cpu" or not torch.backends.mkldnn.is_available():
        return False
    return bool(torch.cpu._is_avx512_bf16_supported())


def mixed_precision(device: torch.device) -> torch.autocast:
    """A context for training: bfloat16 products where they are fast, and no change elsewhere."""
    return torch.autocast("cpu", torch.bfloat16, enabled=has_fast_bfloat16(device))
