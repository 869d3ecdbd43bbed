"""The nightly-rank flow."""

from datetime import date
from typing import Any

from flows.ingest_flow import ingest_step
from flows.preparation import features_for
from flows.publish_flow import publish_step
from flows.run import Run, workspace_flow
from flows.score_flow import score_step
from flows.summary import Summary
from flows.train_flow import ranking_choice


@workspace_flow("nightly-rank")
def nightly_rank(workspace: str, as_of: date | None = None, settings: dict[str, Any] | None = None) -> Summary:
    """Ranks every product's reviews and publishes them. Trains first if there is no model."""
    run = Run(workspace, settings, as_of)
    catalogue = ingest_step(run)
    model, reason = ranking_choice(run, catalogue, may_train=True)
    features = features_for(run, catalogue, model)
    scores = score_step(run, features, model)
    publish_step(run, scores, reason)
    return run.finish()
