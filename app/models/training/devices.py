"""Where a run computes, and how precisely. Accelerate does the rest."""

import os
from typing import Any

import torch
from accelerate import Accelerator

from ...core.errors import Refusal
from ...core.text import quoted


def accelerator_on(name: str | None) -> Any:
    best = torch.accelerator.current_accelerator(check_available=True)
    try:
        device = torch.device(name or best or "cpu")
        torch.ones(1, device=device).item()
    except (AssertionError, ImportError, RuntimeError):
        here = f"cpu or {best.type}" if best else "cpu: PyTorch finds no GPU here"
        raise Refusal(f"There is no device {quoted(name)}. Use {here}.") from None
    os.environ["ACCELERATE_TORCH_DEVICE"] = str(device)
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # or its sums vary between runs
    torch.use_deterministic_algorithms(True, warn_only=True)
    torch.utils.deterministic.fill_uninitialized_memory = False
    precision = "no"
    if device.type == "cuda":
        precision = "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    return Accelerator(cpu=device.type == "cpu", mixed_precision=precision)
