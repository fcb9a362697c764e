"""Where PyTorch computes, and how much at once. Importing this loads PyTorch."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from threading import Barrier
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
        is_native = _computes_with("avx512_bf16", "amx_bf16") and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return torch.bfloat16 if is_native else torch.float32


def has_fast_int8() -> bool:
    """It gains nothing on the first processors with AVX-512."""
    return has_wide_int8_sums() or (_computes_with("avx2") and not _computes_with("avx512_f"))


def has_wide_int8_sums() -> bool:
    """Without these instructions, products of bytes are first added in pairs, in 16 bits."""
    return _computes_with("avx512_vnni", "avx_vnni")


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


def on_every_core(
    compute: Callable[[Sequence[Item]], Result], items: Sequence[Item], *, on_cpu: int, on_gpu: int
) -> list[Result]:
    """As `in_batches`, but each core works alone on its own. Cores that share a batch wait for the busiest of them."""
    cores = torch.get_num_threads()
    if device().type != "cpu" or not 1 < cores <= len(items):
        return in_batches(compute, items, on_cpu=on_cpu, on_gpu=on_gpu)
    size = min(on_cpu, math.ceil(len(items) / cores))
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    return list(_lone_threads(cores).map(compute, batches))


@cache
def _lone_threads(cores: int) -> ThreadPoolExecutor:
    threads, all_set = ThreadPoolExecutor(cores), Barrier(cores)

    def work_alone(_number: int) -> None:
        torch.get_num_threads()  # or a thread's first computation would set its number again
        torch.set_num_threads(1)
        all_set.wait()

    list(threads.map(work_alone, range(cores)))
    torch.set_num_threads(cores)  # new threads begin with the number that was set last
    return threads


def _computes_with(*instructions: str) -> bool:
    """Whether the device is a processor that has any of them."""
    return device().type == "cpu" and any(map(torch.cpu.get_capabilities().get, instructions))
