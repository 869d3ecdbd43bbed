"""Trains a model, here or in the work pool for training."""

from flows.runtime.decorators import step
from flows.runtime.pools import is_for_policy
from flows.runtime.run import Run
from flows.settings.recipe import policy_of
from flows.tasks.features import checker_for, features_for, training_features
from flows.tasks.selection import stored_model
from model.errors import UserError
from pipelines.catalogue.catalogue import Catalogue
from pipelines.registry.choice import AUTO_TRAINS, Policy, Purpose, already_trained, champion_of
from pipelines.registry.models import Model
from pipelines.training import train as stage
from pipelines.training.evaluation import scoring_by


def trained_model(run: Run, catalogue: Catalogue, force: bool = False, by_policy: bool = False) -> Model:
    """Returns a model trained on today's data. Without `force`, a stored one that was trained on the same will do."""
    policy = policy_of(run.settings, catalogue, Purpose.TRAIN)
    if run.pools.has_own("train"):
        run.pools.run("train", {"force": force}, by_policy)
        model = run.models.state().newest(policy.wanted_ranker, policy.recipe)
        if model is None:
            raise UserError("The other work pool made no model here. Mount this workspace on its workers at this path.")
        return model
    with run.workspace.lock("train"):
        prepared = training_features(run, catalogue, policy.wanted_ranker)
        champion = _champion(run, catalogue, policy)
        champion_id = champion.id if champion else None
        model = already_trained(policy, run.models.state(), stage.data_fingerprint(prepared.features), champion_id)
        if model and not force:
            run.summary.notes.append(f"{model.id} was trained on these sources and settings; --force trains again.")
            return model
        return train_step(run, policy, prepared, champion, by_policy or is_for_policy())


@step("train")
def train_step(
    run: Run,
    policy: Policy,
    prepared: stage.Prepared,
    champion: stage.Champion | None,
    by_policy: bool,
) -> Model:
    return stage.train(run.models, policy.wanted_ranker, prepared, policy.recipe, champion, by_policy)


def champion_model(run: Run, catalogue: Catalogue, policy: Policy) -> Model | None:
    """Returns the model that a new one must match on dev before `auto` uses it, in this run or a later one."""
    if policy.wanted_ranker != AUTO_TRAINS:
        return None
    chosen = stored_model(run, catalogue) if policy.is_auto else None
    return champion_of(policy, chosen or run.models.current())


def _champion(run: Run, catalogue: Catalogue, policy: Policy) -> stage.Champion | None:
    """Loads the champion. Training is the remedy for a lost or damaged model, so such a champion must not stop it."""
    try:
        model = champion_model(run, catalogue, policy)
        if model is None:
            return None
        ranker = model.load()
        features = features_for(run, catalogue, model)
        checker = checker_for(run, features, model, None) if ranker.match_scorer else None
        return stage.Champion(model.id, scoring_by(ranker, features, checker))
    except UserError as error:
        run.warn(f"The new model is judged against the baselines alone, since the one before it is unusable. {error}")
        return None
