"""Where PyTorch computes, and how much at once. Importing this loads PyTorch."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")


@cache
def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@cache
def fast_dtype() -> torch.dtype:
    """bfloat16 only where the hardware has instructions for it: emulated, it is slower than float32."""
    if device().type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        capabilities = torch.cpu.get_capabilities() if device().type == "cpu" else {}
        is_native = bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
    return torch.bfloat16 if is_native else torch.float32


def mixed_precision(enabled: bool = True) -> AbstractContextManager[Any]:
    return torch.autocast(device().type, torch.bfloat16, enabled=enabled and fast_dtype() == torch.bfloat16)


def in_batches(
    compute: Callable[[Sequence[Item]], Result], items: Sequence[Item], *, on_cpu: int, on_gpu: int
) -> list[Result]:
    """One result for each batch. The batch is halved whenever the device runs out of memory."""
    size = on_cpu if device().type == "cpu" else on_gpu
    results, start = [], 0
    while start < len(items):
        try:
            results.append(compute(items[start : start + size]))
            start += size
        except torch.OutOfMemoryError:
            if size == 1:
                raise
            size //= 2
    return results
