"""Fits a model's topics when they are lacking or out of date, and finds them in the reviews."""

from flows.runtime.decorators import step
from flows.runtime.run import Run
from flows.tasks.fitted import is_outdated, latest_first
from pipelines.matching.checker import Checker
from pipelines.registry.models import Model
from pipelines.registry.topics import StoredTopics
from pipelines.stages.embed import Reading
from pipelines.stages.features import Features
from pipelines.stages.topics import Topics, assign_topics
from pipelines.training.topics import fit_categories


def topics_for(run: Run, model: Model, checker: Checker | None) -> Topics | None:
    """Reviews that were not read and checked have no topics, since junk must not be quoted."""
    return topics_step(run, model, checker.features, checker.reading) if checker and checker.reading else None


@step("topics")
def topics_step(run: Run, model: Model, features: Features, reading: Reading) -> Topics | None:
    with run.workspace.lock("topics"):
        stored = StoredTopics.within(model.folder)
        if stored is None or is_outdated(run, stored, features.catalogue):
            stored = _renewed(run, model, features, reading) or stored
        return assign_topics(run.engine, features.catalogue, stored, reading.store) if stored else None


def _renewed(run: Run, model: Model, features: Features, reading: Reading) -> StoredTopics | None:
    """Fitting needs the sentence encoder. Without it, a model takes over the workspace's latest topics."""
    latest = next(iter(latest_first(run, StoredTopics)), None)
    if latest is None or is_outdated(run, latest, features.catalogue):
        earlier = dict(zip(latest.card.categories, latest.card.labels, strict=True)) if latest else {}
        if sets := run.trying(reading.encoder, lambda: fit_categories(features, reading, earlier)):
            run.summary.count("topics_fitted", sum(len(topics.labels) for topics in sets.values() if topics))
            return StoredTopics.write(model, sets, features.catalogue)
    return latest.copied_to(model.folder) if latest else None
