import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from ml import devices


@pytest.fixture
def three_cores(monkeypatch):
    monkeypatch.setattr(devices, "device", lambda: torch.device("cpu"))
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    yield
    torch.set_num_threads(before)


def test_each_core_takes_a_batch_alone_and_other_threads_keep_all_cores(three_cores):
    together = threading.Barrier(3, timeout=30)

    def compute(batch):
        together.wait()
        return list(batch), torch.get_num_threads()

    assert devices.on_every_core(compute, range(5), on_cpu=4, on_gpu=9) == [([0, 1], 1), ([2, 3], 1), ([4], 1)]
    with ThreadPoolExecutor(1) as later:
        assert later.submit(torch.get_num_threads).result() == torch.get_num_threads() == 3


def test_the_cores_share_a_lone_item(three_cores):
    assert devices.on_every_core(lambda batch: torch.get_num_threads(), ["upload"], on_cpu=4, on_gpu=9) == [3]


@pytest.mark.parametrize(
    ("instructions", "is_fast", "is_wide"),
    [
        ("neon", False, False),
        ("avx2", True, False),
        ("avx2 avx_vnni", True, True),
        ("avx2 avx512_f", False, False),
        ("avx2 avx512_f avx512_vnni", True, True),
    ],
)
def test_the_path_follows_the_processor(three_cores, monkeypatch, instructions, is_fast, is_wide):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(instructions.split(), True))
    assert (devices.has_fast_int8(), devices.has_wide_int8_sums()) == (is_fast, is_wide)
    assert devices.fast_dtype.__wrapped__() == torch.float32
