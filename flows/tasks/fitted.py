"""Finds the reader and the topics that the workspace's models already have."""

from typing import Any, TypeVar

from flows.runtime.run import Run
from pipelines.catalogue.catalogue import Catalogue
from pipelines.registry.fitted import Fitted

F = TypeVar("F", bound=Fitted[Any])


def is_outdated(run: Run, stored: Fitted[Any], catalogue: Catalogue) -> bool:
    return stored.is_outdated(catalogue, run.models.state(), is_pinned=run.settings.model.pinned is not None)


def latest_first(run: Run, kind: type[F]) -> list[F]:
    """Returns those of the models that may rank the run's kind of data."""
    alike = [model for model in run.models.state().models if model.suits(run.settings.sources.synthetic)]
    found = filter(None, (kind.within(model.folder) for model in alike))
    return sorted(found, key=lambda stored: stored.card.fitted_at, reverse=True)
