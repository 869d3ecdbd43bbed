"""What the caller and the Beam pipeline exchange: work items one way, receipts the other."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from model.errors import UserError
from pipelines import atomic
from pipelines.engine.gpus import claim_gpu
from pipelines.engine.settings import EngineSettings
from pipelines.shards import Part


class Item(NamedTuple):
    """Says which rows to work on. The rows themselves never pass through Beam."""

    what: Any
    rows: int


class Receipt(BaseModel):
    item: int
    part: Part | None = None
    user_error: str | None = None
    crash: str | None = None


@dataclass(frozen=True)
class Job:
    perform: Callable[[Any], Part]
    items: list[tuple[int, Any]]
    workers: int
    receipts: Path
    settings: EngineSettings
    device: str  # auto, cpu or cuda
    gpus: tuple[str, ...]  # of this machine, for the local runner


def attempt(item: tuple[int, Any], job: Job) -> Receipt:
    number, what = item
    claim_gpu(job.gpus, job.receipts)
    try:
        return Receipt(item=number, part=job.perform(what))
    except (UserError, OSError) as error:
        return Receipt(item=number, user_error=str(error))
    except Exception:
        return Receipt(item=number, crash=traceback.format_exc())


def file_receipt(receipt: Receipt, folder: Path) -> None:
    atomic.write_text(folder / f"{receipt.item}.json", receipt.model_dump_json())
