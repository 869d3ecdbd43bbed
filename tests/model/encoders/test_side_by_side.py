import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from model.encoders.side_by_side import side_by_side

CPU = torch.device("cpu")
CORES = 3


@pytest.fixture(autouse=True)
def several_cores():
    before = torch.get_num_threads()
    torch.set_num_threads(CORES)
    yield
    torch.set_num_threads(before)


def test_batches_run_at_once_on_one_core_each_and_come_back_in_order():
    all_running = threading.Barrier(CORES, timeout=60)

    def encode(batch):
        all_running.wait()
        return batch, torch.get_num_threads()

    assert side_by_side(encode, range(2 * CORES), CPU) == [(batch, 1) for batch in range(2 * CORES)]


def test_other_work_keeps_all_the_cores():
    cores_not_used_before = CORES + 1
    torch.set_num_threads(cores_not_used_before)
    side_by_side(str, range(CORES), CPU)
    with ThreadPoolExecutor(1) as later:
        assert later.submit(torch.get_num_threads).result() == cores_not_used_before
    assert torch.get_num_threads() == cores_not_used_before


def test_a_failed_batch_raises_its_error_and_the_next_call_works():
    with pytest.raises(ValueError, match="'two'"):
        side_by_side(int, ["1", "two", "3"], CPU)
    assert side_by_side(int, ["1", "2"], CPU) == [1, 2]
