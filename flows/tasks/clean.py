"""Cleans the shards and the models. `premise clean` does so on request, and a night every so often."""

from collections.abc import Sequence

from flows.runtime.passwords import password_for_command
from flows.settings.recipe import policy_of
from flows.settings.settings import Settings
from model.errors import UserError
from pipelines.catalogue.catalogue import Catalogue
from pipelines.catalogue.ingest import ingest
from pipelines.catalogue.snapshots import Catalogues
from pipelines.cleaning.models import clean_models, erase_reviewers
from pipelines.cleaning.shards import clean_shards
from pipelines.publishing.guards import losses, published
from pipelines.registry.choice import Purpose, models_in_use
from pipelines.registry.models import Model, Models
from pipelines.sources.context import ContextReading
from pipelines.workspace import atomic
from pipelines.workspace.locks import exclusive_lock
from pipelines.workspace.workspace import Workspace

# This note counts the nights since the last cleaning: it grows by one character each night.
NIGHTS = "nights-since-cleaning"


def clean_when_due(workspace: Workspace, in_use: Sequence[Settings], model: Model) -> bool:
    """Counts tonight, cleans if clean.every_nights says so, and returns whether it did.

    It never waits. If another run is at work, cleaning is left to the next night.
    """
    every_nights = in_use[0].clean.every_nights
    if not every_nights:
        return False
    note = workspace.notes / NIGHTS
    nights = (note.stat().st_size if note.exists() else 0) + 1
    atomic.write_text(note, "." * nights)
    if nights < every_nights:
        return False
    with exclusive_lock(workspace, wait=False) as is_locked:
        if is_locked:
            clean_workspace(workspace, in_use, [model], by_policy_only=True)
        return is_locked


def clean_workspace(
    workspace: Workspace, in_use: Sequence[Settings], also_keep: Sequence[Model], by_policy_only: bool
) -> list[str]:
    """Keeps what any of these settings needs, and returns the ids of the models removed. Hold the exclusive lock.

    The first settings are the run's own. With `by_policy_only`, it removes only models that nights have retrained.
    """
    settings = in_use[0]
    catalogue = Catalogues(workspace.shard_folder).current()
    if catalogue is None:
        password = password_for_command(workspace, settings.sources.password_block)
        context = ContextReading(wanted=settings.signals.columns)
        catalogue = ingest(workspace, settings.sources, settings.shards, password=password, context=context)
    _require_sound_sources(workspace, catalogue, settings)

    models = Models(workspace)
    registry = models.state()
    for message in registry.unreadable.values():
        raise UserError(message)
    policies = [policy_of(one, catalogue, Purpose.NIGHT) for one in in_use]
    needed = [*models_in_use(policies, registry), *also_keep]
    if current := models.current():
        needed.append(current)

    texts = [one.text for one in in_use]
    detections = [one.photos.detection for one in in_use]
    encoders = [one.encoders for one in in_use]
    clean_shards(workspace, catalogue, needed, texts, detections, encoders, settings.shards.part_rows)
    (workspace.notes / NIGHTS).unlink(missing_ok=True)
    removed = clean_models(models, needed, settings.clean.keep_models, by_policy_only)
    erase_reviewers(models, catalogue)
    return removed


def _require_sound_sources(workspace: Workspace, catalogue: Catalogue, settings: Settings) -> None:
    """Cleaning after a truncated export would discard the cached work on all the missing reviews."""
    last, before = published(workspace.warehouse, catalogue, settings.sources.synthetic)
    if last and settings.guards.enabled and (lost := list(losses(catalogue, last, before, settings.guards))):
        raise UserError(
            f"Nothing was cleaned, since the sources as last read look broken: {'; '.join(lost)}. "
            "Mend them and run `premise rank`, with --skip-guards if they are right as they are. Then clean again."
        )
