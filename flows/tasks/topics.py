"""Fits a model's topics when they are lacking or out of date, and finds them in the reviews."""

from dataclasses import replace
from functools import partial

from flows.runtime.decorators import step
from flows.runtime.run import Run
from flows.tasks.fitted import is_outdated, latest_first
from pipelines.matching.checker import Checker
from pipelines.publishing.topics_file import mistakes_in
from pipelines.registry.models import Model
from pipelines.registry.topics import StoredTopics
from pipelines.stages.embed import Reading
from pipelines.stages.features import Features
from pipelines.stages.topics import Topics, assign_topics
from pipelines.training.topics import fitted_topics


def topics_for(run: Run, model: Model, checker: Checker | None) -> Topics | None:
    """Reviews that were not read and checked have no topics, since junk must not be quoted."""
    return topics_step(run, model, checker.features, checker.reading) if checker and checker.reading else None


@step("topics")
def topics_step(run: Run, model: Model, features: Features, reading: Reading) -> Topics | None:
    with run.workspace.lock("topics"):
        stored = _topics_of(run, model, features, reading)
        if stored is None:
            return None

        def assigned(reading: Reading) -> Topics:
            return assign_topics(run.engine, features.catalogue, stored, reading, run.edits)

        topics = run.trying(reading.encoder, lambda: assigned(reading)) or assigned(replace(reading, share=0.0))
        for mistake in mistakes_in(topics):
            run.warn(mistake)
        return topics


def _topics_of(run: Run, model: Model, features: Features, reading: Reading) -> StoredTopics | None:
    """Fitting needs the sentence encoder. Without it, a model keeps or takes over the latest topics of its reader."""
    own = StoredTopics.within(model.folder)
    known = [*filter(None, [own]), *latest_first(run, StoredTopics)]
    usable = [stored for stored in known if stored.card.reader == reading.reader.card.id]
    chosen = next((stored for stored in usable[:2] if not is_outdated(run, stored, features.catalogue)), None)
    if chosen is None:
        latest = max(known, key=lambda stored: stored.card.fitted_at, default=None)
        earlier = dict(zip(latest.card.categories, latest.card.labels, strict=True)) if latest else {}
        fit = partial(fitted_topics, run.engine, features, reading, earlier, model.folder)
        if fitted := run.trying(reading.encoder, fit):
            run.summary.count("topics_fitted", sum(map(len, fitted.card.labels)))
            return fitted
        chosen = next(iter(usable), None)
    return chosen if chosen in (own, None) else chosen and chosen.copied_to(model.folder)
