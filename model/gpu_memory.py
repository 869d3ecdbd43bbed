"""What happens when a GPU runs out of memory: inference halves its batch, and other work says what to lower."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import torch

from model.errors import UserError
from model.progress import log

T = TypeVar("T")
R = TypeVar("R")


def _no_room(work: str, remedy: str) -> UserError:
    return UserError(f"The GPU has too little memory for {work}. {remedy}, or set engine.device = cpu.")


@contextmanager
def needing_gpu_memory(work: str, remedy: str = "Stop the other programs on it") -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise _no_room(work, remedy) from error


class BatchLimit:
    """The most that a batch may hold. It is never raised again, since every failed try costs time."""

    def __init__(self, most: int, unit: str, remedy: str = "Stop the other programs on it") -> None:
        self.most = most
        self.unit = unit
        self.remedy = remedy

    def fitted(self, work: Callable[[int], T], least: int = 1) -> T:
        """Calls `work` with the limit, and again with half of it for as long as memory runs out."""
        while True:
            try:
                return work(max(least, self.most))
            except torch.OutOfMemoryError as error:
                if self.most <= least:
                    raise _no_room(f"the smallest batch of {self.unit}", self.remedy) from error
            self.most //= 2
            log.warning("The GPU ran out of memory, so batches are halved to %d %s", self.most, self.unit)

    def in_batches(self, work: Callable[[Sequence[T]], list[R]], items: Sequence[T]) -> list[R]:
        """Returns a result for each item. `work` gives those of one batch."""
        results: list[R] = []

        def next_batch(most: int) -> list[R]:
            return work(items[len(results) : len(results) + most])

        while len(results) < len(items):
            results.extend(self.fitted(next_batch))
        return results
