"""On a CPU, each core encodes whole batches. Cores that share a batch wait for each other after every operation."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import torch

B = TypeVar("B")
R = TypeVar("R")


def side_by_side(encode: Callable[[B], R], batches: Iterable[B], device: torch.device) -> list[R]:
    """Returns the result of each batch, in order. It uses as many cores as torch may use."""
    cores = torch.get_num_threads()
    if device.type != "cpu" or cores == 1:
        return list(map(encode, batches))
    return list(_threads_of_one_core(cores).map(encode, batches))


@cache
def _threads_of_one_core(cores: int) -> ThreadPoolExecutor:
    threads = ThreadPoolExecutor(cores, thread_name_prefix="encoder")
    all_started = threading.Barrier(cores)

    def keep_to_one_core(_: int) -> None:
        torch.get_num_threads()  # A thread takes the default at its first call, which would undo the next line.
        torch.set_num_threads(1)
        all_started.wait()

    list(threads.map(keep_to_one_core, range(cores)))
    # Each of those calls also set the default for threads that start later.
    torch.set_num_threads(cores)
    return threads
