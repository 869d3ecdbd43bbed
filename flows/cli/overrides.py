"""`premise pin`, `hide` and `allow`: they edit overrides.csv. A hide is also delivered at once."""

from typing import Any

from flows.cli.printing import print_summary, printable
from flows.settings.settings import Settings
from model.errors import UserError
from model.progress import log
from pipelines.publishing.overrides_file import HIDE, Override
from pipelines.publishing.steering import DONE, change_override
from pipelines.workspace.workspace import Workspace


def steer(workspace: Workspace, settings: Settings, given: dict[str, Any], wanted: Override, undo: bool) -> None:
    """`given` are the command's --set."""
    if not workspace.settings.exists():
        raise UserError(f"{workspace.root} is no workspace. Check --workspace, or make it with `premise rank`.")
    changed = change_override(workspace, wanted, undo, settings.warehouse.wait_seconds)
    if changed.is_hidden and not undo and wanted.action != HIDE:
        log.warning("It is also hidden, and stays so until `premise hide --undo`.")
    state = f"Review {wanted.review_id} of {wanted.product_id} is {'no longer ' * undo}{DONE[wanted.action]}"
    if wanted.action != HIDE or undo:
        print(printable(f"{state} from the next publishing on. To publish now, run `premise publish`."))
        return
    print(printable(f"{state}."))
    if settings.export.destinations and changed.is_published:
        from flows.cli.launch import launch

        print_summary(launch("deliver", workspace, given))
