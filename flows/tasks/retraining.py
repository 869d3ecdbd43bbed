"""The retraining that a night does of its own accord."""

from flows.runtime.run import Run
from flows.tasks.choice import newest_trained, recipe_of, untrained_choice
from flows.train_flow import trained_model
from model.errors import first_line
from model.progress import log
from pipelines.catalogue.catalogue import Catalogue
from pipelines.registry.models import Trained
from pipelines.registry.retraining import why_retrain


def retrain_when_due(run: Run, catalogue: Catalogue) -> None:
    """There is a model to rank with already, so nothing here may cost the night."""
    last = None if run.settings.model.pinned else newest_trained(run, catalogue)
    if last is None or not last.spec.learns or last.card.catalogue == catalogue.id:
        return
    reason = why_retrain(last, catalogue, run.settings.retrain)
    if reason is None:
        return
    if run.workspace.is_busy("train"):
        run.summary.notes.append(f"Retraining is due, and left to the training that is running: {reason}.")
        return
    try:
        if untrained_choice(run, catalogue):
            return
        log.info("Retraining: %s", reason)
        model = trained_model(run, catalogue, by_policy=True)
    except Exception as error:  # Even a bug or a lack of memory, or every night would fail until it is mended.
        run.flag(f"retraining failed, so the last model ranks: {first_line(error)}")
        return
    run.summary.notes.append(f"Retrained, since {reason}.")
    recipe = recipe_of(run.settings, catalogue)
    # Otherwise `premise train`'s model would go on standing for these settings.
    if (trained := run.models.last_trained()) and trained.model == last.id:
        run.models.note_trained(Trained(model=model.id, stands_for=recipe, named=False))
