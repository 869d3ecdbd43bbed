"""The regions flow."""

from dataclasses import asdict
from typing import Any

from flows.ingest_flow import last_catalogue
from flows.runtime.pools import elsewhere
from flows.runtime.run import Run, step, workspace_flow
from flows.runtime.summary import Summary
from flows.tasks.choice import feature_settings, standing_model
from pipelines.catalogue.catalogue import Catalogue
from pipelines.photos.addresses import PRIVATE
from pipelines.photos.files import NOT_FETCHED
from pipelines.registry.models import Model
from pipelines.stages import regions as stage

HINTS = {
    "missing": "A relative path starts at the folder of the file that names it.",
    PRIVATE: "If that host is yours, add its address to photos.allowed_networks.",
}


@step("regions")
def regions_step(run: Run, catalogue: Catalogue, model: Model | None, force: bool = False) -> stage.Photos | None:
    settings = feature_settings(run.settings, model)[1]
    if settings.detector == "none":
        run.summary.count("photos_detected", 0)
        return None
    # With a ranker that has no settings of its own, the other run detects by exactly these.
    same = {"ranker": "length", **{f"photos.{key}": value for key, value in asdict(settings).items()}}
    in_pool = elsewhere(run, "regions", same, force)
    photos = stage.regions(run.engine, catalogue, settings, run.settings.photos, force, in_pool)
    if run.settings.photos.download:
        run.summary.count("photos_downloaded", photos.downloaded)
    run.summary.count("photos_detected", photos.detected)
    failed = dict(photos.statuses)
    usable = run.summary.counts["photos_usable"] = failed.pop(stage.OK, 0)
    failed.pop(NOT_FETCHED, None)  # Ingest has counted them.
    if failed:
        kinds = "; ".join(f"{status}: {count:,}" for status, count in sorted(failed.items()))
        run.warn(
            f"{'Some photos' if usable else 'EVERY photo'} failed ({kinds}), and reviews are ranked without them. "
            + " ".join(["The table photos lists them.", *(HINTS[status] for status in failed if status in HINTS)])
        )
    return photos


@workspace_flow("regions")
def regions(workspace: str, force: bool = False, settings: dict[str, Any] | None = None) -> Summary:
    """Detects the regions of new photos."""
    run = Run(workspace, settings)
    catalogue = last_catalogue(run)
    regions_step(run, catalogue, standing_model(run, catalogue), force)
    return run.finish()
