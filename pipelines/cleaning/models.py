"""Removes the models that nothing refers to. Hold the exclusive lock."""

import shutil
from collections.abc import Sequence

from pipelines.registry.models import Model, Models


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
