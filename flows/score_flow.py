"""The score flow."""

from datetime import date
from typing import Any

from flows.ingest_flow import last_catalogue
from flows.runtime.run import Run, step, workspace_flow
from flows.runtime.summary import Summary
from flows.tasks.choice import Choice
from flows.tasks.preparation import features_for
from flows.train_flow import ranking_choice
from pipelines.registry.models import Model
from pipelines.stages import score as stage
from pipelines.stages.features import Features


@step("score")
def score_step(run: Run, features: Features, model: Model, force: bool = False) -> stage.Scores:
    scores = stage.score(run.engine, features, model, run.as_of, force)
    run.summary.count("reviews_scored", scores.scored)
    return scores


def scores_without_training(run: Run, force: bool = False) -> tuple[stage.Scores, Choice]:
    catalogue = last_catalogue(run)
    choice = ranking_choice(run, catalogue, may_train=False)
    return score_step(run, features_for(run, catalogue, choice.model), choice.model, force), choice


@workspace_flow("score")
def score(
    workspace: str, as_of: date | None = None, force: bool = False, settings: dict[str, Any] | None = None
) -> Summary:
    """Scores the reviews that the current model has not scored."""
    run = Run(workspace, settings, as_of)
    scores_without_training(run, force)
    return run.finish()
