"""Gathers the arguments of `select` from a run, and turns its decisions into models or errors."""

from typing import TypeVar

from flows.runtime.run import Run
from flows.settings.recipe import policy_of
from model.errors import UserError
from pipelines.catalogue.catalogue import Catalogue
from pipelines.registry.choice import Purpose, Refuse, Train, Use, select, select_stored
from pipelines.registry.models import Model
from pipelines.training.label_counts import CatalogueLabels

D = TypeVar("D")


def decide(run: Run, catalogue: Catalogue, purpose: Purpose) -> Use | Train | Refuse:
    policy = policy_of(run.settings, catalogue, purpose)
    return select(policy, run.models.state(), CatalogueLabels(catalogue), run.started_at.date())


def stored_decision(run: Run, catalogue: Catalogue) -> Use | None:
    """Returns the decision to use a stored model, or None if there is none for the run's settings."""
    return accepted(select_stored(policy_of(run.settings, catalogue, Purpose.SCORE), run.models.state()))


def stored_model(run: Run, catalogue: Catalogue) -> Model | None:
    decision = stored_decision(run, catalogue)
    return model_of(run, decision) if decision else None


def accepted(decision: D | Refuse) -> D:
    """Returns the decision, or raises a refusal as the user's error."""
    if isinstance(decision, Refuse):
        raise UserError(decision.reason)
    return decision


def model_of(run: Run, decision: Use) -> Model:
    return run.models.untrained(decision.model) if isinstance(decision.model, str) else decision.model
