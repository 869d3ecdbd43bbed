"""`premise clean`, and the part of it that nights do by themselves."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from flows.cli.status import disk_use, megabytes
from flows.reports.pages.report import write_report
from flows.settings import settings_file
from flows.settings.settings import Settings
from flows.tasks.choice import recipe_of, wanted_ranker
from model.errors import UserError
from model.progress import log
from pipelines.catalogue.catalogue import Catalogues
from pipelines.catalogue.ingest import ingest
from pipelines.cleaning.models import clean_models
from pipelines.cleaning.shards import clean_shards
from pipelines.publishing.guards import losses
from pipelines.registry.models import Model, Models
from pipelines.warehouse.history import glance, last_night
from pipelines.warehouse.rebuilding import rebuild
from pipelines.workspace import atomic
from pipelines.workspace.locks import exclusive_lock
from pipelines.workspace.workspace import Workspace

# It grows by a character each night.
NIGHTS = "nights-since-cleaning"


def clean(folder: Path, overrides: dict[str, Any], drop_backfills: bool) -> None:
    if not Workspace(folder).settings.exists():
        raise UserError(f"{Workspace(folder).root} is no workspace. Check --workspace.")
    with exclusive_lock(Workspace(folder), wait=True):
        # Only now, since the run that was waited for may have pinned a model.
        workspace, settings = settings_file.opened(folder, overrides)
        before = disk_use(workspace).total()
        workspace.sweep_scratch()
        # First, since it makes the room that the warehouse's second copy needs.
        if removed := _clean(workspace, [settings], [], by_policy_only=False):
            print(f"Removed {len(removed)} models: {', '.join(removed)}")
        if workspace.warehouse.exists():
            log.info("clean: the warehouse")
            dropped = rebuild(workspace, settings.warehouse.wait_seconds, drop_backfills)
            if workspace.report.exists():  # It quotes reviews.
                write_report(workspace.warehouse, workspace.report)
            if drop_backfills:
                print(f"Dropped {dropped} backfilled dates")
        print(f"The workspace took {megabytes(before)}, and now takes {megabytes(disk_use(workspace).total())}")


def clean_when_due(workspace: Workspace, in_use: Sequence[Settings], model: Model) -> bool:
    """It never waits: beside another run, it leaves the work to the next night. The run's settings come first."""
    note, settings = workspace.notes / NIGHTS, in_use[0]
    nights = (note.stat().st_size if note.exists() else 0) + 1
    if settings.clean.every_nights:
        atomic.write_text(note, "." * nights)
    if not 0 < settings.clean.every_nights <= nights:
        return False
    with exclusive_lock(workspace, wait=False) as is_alone:
        if is_alone:
            _clean(workspace, in_use, [model], by_policy_only=True)
        return is_alone


def _clean(workspace: Workspace, in_use: Sequence[Settings], also: Sequence[Model], by_policy_only: bool) -> list[str]:
    models, settings = Models(workspace), in_use[0]
    catalogue = Catalogues(workspace.shard_folder).current() or ingest(workspace, settings.sources, settings.shards)
    last = last_night(glance(workspace.warehouse), settings.sources.synthetic)
    if last and settings.guards.enabled and (lost := list(losses(catalogue, last, settings.guards))):
        raise UserError(
            f"Nothing was cleaned, since the sources as last read look broken: {'; '.join(lost)}. "
            "Mend them and run `premise rank`, with --skip-guards if they are right as they are. Then clean again."
        )
    trained = models.last_trained()
    standing = [
        models.current(),
        *(models.find(one.model.pinned) for one in in_use),
        models.find(trained.model if trained else None),
        # Even if dev refused it, or the next night would train it again.
        *(models.newest(wanted_ranker(one), recipe_of(one, catalogue)) for one in in_use),
        *also,
    ]
    needed = [model for model in standing if model]
    texts, photos = [one.text for one in in_use], [one.photos.detection for one in in_use]
    clean_shards(workspace, catalogue, needed, texts, photos, settings.shards.part_rows)
    (workspace.notes / NIGHTS).unlink(missing_ok=True)
    return clean_models(models, needed, settings.clean.keep_models, by_policy_only)
