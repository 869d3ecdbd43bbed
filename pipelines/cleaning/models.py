"""Removes the models that nothing refers to, and the records of reviewers who are gone. Hold the exclusive lock."""

import shutil
from collections.abc import Sequence

import numpy as np

from model.context.records import RECORDS, Records, reviewers_of
from model.errors import UserError
from model.progress import log
from pipelines.catalogue.catalogue import Catalogue
from pipelines.registry.models import Model, Models
from pipelines.workspace import atomic


def clean_models(models: Models, needed: Sequence[Model], keep: int, by_policy_only: bool) -> list[str]:
    """Keeps those that are needed, the last few that were current, and the champions that they were compared with."""
    kept = [*needed, *models.earlier()[::-1][:keep]]
    names = {model.id for model in kept} | {model.card.champion for model in needed}
    unused = [model for model in models.all() if model.id not in names and (model.card.by_policy or not by_policy_only)]
    for model in unused:
        # Hidden first, so that a kill leaves no half of a model in sight.
        model.folder.rename(model.folder.with_name(f".{model.id}"))
    for hidden in models.folder.glob(".*"):
        if hidden.is_dir():
            shutil.rmtree(hidden)
    return [model.id for model in unused]


def erase_reviewers(models: Models, catalogue: Catalogue) -> None:
    """No score changes by this, since no review is left that would read an erased record."""
    for path in models.folder.glob(f"[!.]*/{RECORDS}"):
        model = models.get(path.parents[1].name)
        if not model.knows_reviewers_of(catalogue.contents):
            log.warning("clean: the records of %s have another key, and stay until that model is removed", model.id)
            continue
        try:
            records = Records.load(path)
        except ValueError as error:
            raise UserError(f"{path} is damaged. Restore it, or delete that model and run `premise train`.") from error
        stays = np.zeros(len(records.reviewers), bool)
        for bucket in catalogue.buckets:
            stays |= np.isin(records.reviewers, reviewers_of(catalogue.reviews(bucket, ["reviewer"])))
        if not stays.all():
            atomic.write_bytes(path, records.take(np.flatnonzero(stays)).as_bytes())
