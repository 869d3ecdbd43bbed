"""Work that another flow run performs, on a machine that shares the workspace. It travels through a scratch folder."""

import pickle
from collections.abc import Callable
from pathlib import Path

from model.errors import StageError, UserError
from pipelines.engine.work import Cost, Item, Packed, Receipt, failed
from pipelines.workspace import atomic
from pipelines.workspace.workspace import Workspace

WORK, RECEIPT = "handed-over", "receipt"

# The arguments of `Engine.run`.
Mapped = tuple[str, Packed, list[Item], str, Cost]
# It has another run call `take_over` with the job of that name, and waits until that run has ended.
HandOver = Callable[[str], None]


def handed_over(workspace: Workspace, work: Mapped, hand_over: HandOver) -> list[bytes]:
    """An error of the work is raised here as it would be if this run had done it."""
    with workspace.scratch() as scratch:
        atomic.write_bytes(scratch / WORK, pickle.dumps(work))
        try:
            hand_over(scratch.name)
        except UserError:
            if not (scratch / RECEIPT).exists():
                raise
        return pickle.loads(Receipt.parsed((scratch / RECEIPT).read_bytes()).checked_result(work[0]))


def take_over(workspace: Workspace, job: str, perform: Callable[..., list[bytes]]) -> int:
    """`perform` is this run's `Engine.run`. Returns how many rows the work had."""
    scratch = workspace.root / "scratch" / job
    if Path(job).name != job or job == ".." or not (scratch / WORK).is_file():
        raise UserError(
            f"{workspace.root} has no job {job!r} for the encoders. If its run still waits, "
            "mount the workspace on this pool's workers at the same path."
        )
    work: Mapped = pickle.loads((scratch / WORK).read_bytes())
    try:
        receipt = Receipt(item=0, result=pickle.dumps(perform(*work)))
    except Exception as error:
        receipt = failed(0, error)
    atomic.write_bytes(scratch / RECEIPT, receipt.content)
    try:
        receipt.checked_result(work[0])
    except StageError as error:  # The run that waits repairs shards and tries again, so this one must not.
        raise UserError(str(error)) from error
    return sum(item.rows for item in work[2])
