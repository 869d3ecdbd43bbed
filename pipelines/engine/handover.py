"""Work that another flow run performs, on a machine that shares the workspace. It travels through a scratch folder."""

import pickle
from collections.abc import Callable
from pathlib import Path

from model.errors import StageError, UserError
from pipelines.engine.work import Cost, Item, Perform, Receipt, failed
from pipelines.shards.folder import Part
from pipelines.workspace import atomic
from pipelines.workspace.workspace import Workspace

WORK, RECEIPT = "handed-over", "receipt.json"

# The arguments of `Engine.map`.
Mapped = tuple[str, Perform, list[Item], str, Cost]
# It has another run call `take_over` with the job of that name, and waits until that run has ended.
HandOver = Callable[[str], None]


def handed_over(workspace: Workspace, work: Mapped, hand_over: HandOver) -> list[Part]:
    """An error of the work is raised here as it would be if this run had done it."""
    with workspace.scratch() as scratch:
        atomic.write_bytes(scratch / WORK, pickle.dumps(work))
        try:
            hand_over(scratch.name)
        except UserError:
            if not (scratch / RECEIPT).exists():
                raise
        return Receipt.model_validate_json((scratch / RECEIPT).read_bytes()).checked_parts(work[0])


def take_over(workspace: Workspace, job: str, perform: Callable[..., list[Part]]) -> int:
    """`perform` is this run's `Engine.map`. Returns how many rows the work had."""
    scratch = workspace.root / "scratch" / job
    if Path(job).name != job or job == ".." or not (scratch / WORK).is_file():
        raise UserError(
            f"{workspace.root} has no job {job!r} for the encoders. If its run still waits, "
            "mount the workspace on this pool's workers at the same path."
        )
    work: Mapped = pickle.loads((scratch / WORK).read_bytes())
    try:
        receipt = Receipt(item=0, parts=perform(*work))
    except Exception as error:
        receipt = failed(0, error)
    atomic.write_text(scratch / RECEIPT, receipt.model_dump_json())
    try:
        receipt.checked_parts(work[0])
    except StageError as error:  # The run that waits repairs shards and tries again, so this one must not.
        raise UserError(str(error)) from error
    return sum(item.rows for item in work[2])
