"""Gathers the arguments of `select` from a run, and turns its decisions into models or errors."""

from typing import TypeVar

from flows.runtime.run import Run
from flows.settings.recipe import policy_of
from model.errors import UserError
from pipelines.catalogue.catalogue import Catalogue
from pipelines.registry.choice import Purpose, Refuse, Train, Use, current_zero, select, select_stored
from pipelines.registry.models import ZERO, Model
from pipelines.registry.zero import fit_zero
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
    return model_of(run, catalogue, decision) if decision else None


def accepted(decision: D | Refuse) -> D:
    """Returns the decision, or raises a refusal as the user's error."""
    if isinstance(decision, Refuse):
        raise UserError(decision.reason)
    return decision


def model_of(run: Run, catalogue: Catalogue, decision: Use, purpose: Purpose = Purpose.SCORE) -> Model:
    if decision.model == ZERO:
        return zero_model(run, catalogue, purpose)
    return run.models.untrained(decision.model) if isinstance(decision.model, str) else decision.model


def zero_model(run: Run, catalogue: Catalogue, purpose: Purpose = Purpose.SCORE) -> Model:
    """Returns the model of premise-zero, after fitting its statistics if there are none or they are out of date."""
    policy = policy_of(run.settings, catalogue, purpose)
    stored = current_zero(policy, run.models.state(), catalogue.id, catalogue.size, run.started_at.date())
    return stored or fit_zero(run.models, catalogue, policy.recipe.synthetic, by_policy=purpose is not Purpose.TRAIN)
