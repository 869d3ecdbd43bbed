"""The embed flow."""

from typing import Any

from flows.runtime.decorators import workspace_flow
from flows.runtime.run import Run
from flows.runtime.summary import Summary
from flows.tasks.features import embed_words_step, stages_of, tokenize_words_step, vectors_for
from flows.tasks.ingest import last_catalogue
from flows.tasks.reading import reading_for
from flows.tasks.selection import stored_model


@workspace_flow("embed")
def embed(workspace: str, force: bool = False, settings: dict[str, Any] | None = None) -> Summary:
    """Reads the new passages. For a network, it also gives new words their vectors."""
    run = Run(workspace, settings)
    catalogue = last_catalogue(run)
    model = stored_model(run, catalogue)
    if run.settings.encoders.enabled:
        reading_for(run, catalogue, model, force)
    if "embed" in stages_of(run, model):
        tokens = tokenize_words_step(run, catalogue, model)
        if model and model.vectors:
            embed_words_step(run, tokens, model.vectors, force)
        else:
            with run.workspace.lock("train"):
                embed_words_step(run, tokens, vectors_for(run, catalogue, tokens, force), force)
    return run.finish()
