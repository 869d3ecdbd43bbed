"""Work items and their cost, and the job and the receipts by which they travel to Beam's workers and back."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, Field

from model.cpu_only import force_cpu
from model.errors import StageError, UserError
from pipelines.engine.gpus import claim_gpu
from pipelines.engine.settings import EngineSettings
from pipelines.shards.folder import DamagedShardError, Part, ShardFolder
from pipelines.workspace.faults import explained

# From an item's `what` to the parts that it wrote.
Perform = Callable[[Any], list[Part]]
# Likewise, to a result in the form in which it travels.
Packed = Callable[[Any], bytes]
RECEIPT = ".receipt"


class Item(NamedTuple):
    """Says which rows to work on. The rows themselves never pass through Beam."""

    what: Any
    rows: int


class Cost(NamedTuple):
    """What some work items roughly take, all together."""

    seconds: float  # on one core
    seconds_to_load: float = 0  # that each process needs first, if the work uses a neural network
    device: str = "cpu"  # With auto the work goes to GPUs if there are any, and with cuda it must.
    is_encoding: bool = False  # whether it is an encoder's. One item of that keeps every core busy
    is_local: bool = False  # It needs the flow's machine, so no cluster gets it.


class Receipt(BaseModel):
    item: int
    result: bytes = Field(default=b"", exclude=True)
    user_error: str | None = None
    fault: str | None = None
    is_damage: bool = False  # whether a shard was missing or damaged
    damaged_shard: str | None = None  # its path, unless it was missing

    @property
    def content(self) -> bytes:
        return b"%b\n%b" % (self.model_dump_json().encode(), self.result)

    @classmethod
    def parsed(cls, content: bytes) -> Self:
        fields, _, result = content.partition(b"\n")
        return cls.model_validate_json(fields).model_copy(update={"result": result})

    def checked_result(self, stage: str) -> bytes:
        """Raises the error that the worker met, if there was one."""
        if self.user_error is not None:
            raise UserError(self.user_error)
        if self.is_damage:
            raise DamagedShardError(str(self.fault), self.damaged_shard)
        if self.fault is not None:
            raise StageError(f"{stage} failed on a worker: {self.fault}")
        return self.result


@dataclass(frozen=True)
class Job:
    perform: Packed
    workers: int
    cores_of_each: int
    receipts: ShardFolder
    settings: EngineSettings
    device: str  # auto, cpu or cuda
    gpus: tuple[str, ...] = ()  # of this machine, for the local runner
    scratch: Path = Path()  # likewise


def attempt(item: tuple[int, Any], job: Job) -> Receipt:
    """Performs one work item on a worker. An error becomes the item's receipt."""
    number, what = item
    force_cpu(job.settings.device == "cpu")
    claim_gpu(job.gpus, job.scratch)
    try:
        return Receipt(item=number, result=job.perform(what))
    except Exception as error:
        return failed(number, error)


def failed(item: int, error: Exception) -> Receipt:
    known = explained(error)
    if isinstance(known, UserError):
        return Receipt(item=item, user_error=str(known))
    if isinstance(known, DamagedShardError):
        return Receipt(item=item, fault=str(known), is_damage=True, damaged_shard=known.path)
    return Receipt(item=item, fault=str(known or "".join(traceback.format_exception(error))))


def file_receipt(receipt: Receipt, folder: ShardFolder) -> None:
    folder.write_bytes(f"{receipt.item}{RECEIPT}", receipt.content)
