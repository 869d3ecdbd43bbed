"""Leaves in the shards only what the current catalogue and the models in use need. Hold the exclusive lock."""

import shutil
from collections.abc import Sequence
from dataclasses import replace

from model.encoders.settings import FrozenEncoderSettings
from model.photos.detector import PhotoSettings
from model.progress import log
from model.text.model_tokens import TextSettings
from pipelines.catalogue.catalogue import Catalogue
from pipelines.catalogue.snapshots import Catalogues
from pipelines.cleaning.compaction import compacted
from pipelines.cleaning.photos import clean_photos
from pipelines.engine.engine import JOBS
from pipelines.engine.staged_files import STAGED_FILES
from pipelines.publishing.pasted.search import forget_unless_of
from pipelines.registry.models import Model
from pipelines.shards.store import Store
from pipelines.stages.all_stages import STAGES
from pipelines.stages.stage import InUse, Retention
from pipelines.workspace.workspace import Workspace


def clean_shards(
    workspace: Workspace,
    catalogue: Catalogue,
    models: Sequence[Model],
    texts: Sequence[TextSettings],
    detections: Sequence[PhotoSettings],
    encoders: Sequence[FrozenEncoderSettings],
    part_rows: int,
) -> None:
    """`texts` and `detections` are the settings that the next training would use."""
    shards = workspace.shard_folder
    Catalogues(shards).make_current(catalogue.id, keep=1)
    for leftovers in (JOBS, STAGED_FILES):
        shards.remove_folder(leftovers)
    forget_unless_of(shards, catalogue)
    # These were made for a training, from texts that may be gone. Models keep their own.
    for folder in (workspace.statistics, workspace.vectors, workspace.reading):
        shutil.rmtree(folder, ignore_errors=True)

    in_use = InUse(workspace, catalogue, models, texts, detections, encoders, clean_photos(workspace, catalogue))
    for stage in STAGES:
        stores = shards / stage.store
        retained = {retention.fingerprint: retention for retention in stage.retained(in_use)}
        for name in stores.folders():
            if name in retained:
                log.info("clean: %s/%s", stage.store, name)
                _compact(Store.open(stores / name), retained[name], part_rows)
            else:
                stores.remove_folder(name)

    for name in shards.sizes():
        if name.rpartition("/")[2].startswith("."):  # A hidden file is the draft of a writer that was killed.
            shards.remove(name)


def _compact(store: Store, retention: Retention, part_rows: int) -> None:
    store = compacted(replace(store, inputs=()), retention.live_keys, retention.part_rows or part_rows)
    if retention.inputs:
        # Cleaning has renamed the earlier stage's parts. If no key is lacking, the next run need not read them.
        live = retention.live_keys(0)
        if live is not None and store.rows == len(live):
            store.commit([], store.covers, inputs=retention.inputs)
