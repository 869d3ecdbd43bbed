"""The tokenize flow."""

from typing import Any

from flows.runtime.decorators import workspace_flow
from flows.runtime.run import Run
from flows.runtime.summary import Summary
from flows.tasks.features import stages_of, tokenize_words_step
from flows.tasks.ingest import last_catalogue
from flows.tasks.reading import reader_for, tokenize_step
from flows.tasks.selection import stored_model
from pipelines.stages.encoder_source import EncoderSource


@workspace_flow("tokenize")
def tokenize(workspace: str, force: bool = False, settings: dict[str, Any] | None = None) -> Summary:
    """Splits new texts into passages and tokens, and for a network into sentences and words."""
    run = Run(workspace, settings)
    catalogue = last_catalogue(run)
    model = stored_model(run, catalogue)
    if run.settings.encoders.enabled:
        encoder = EncoderSource.of_text(run.settings.encoders, run.workspace)
        with run.workspace.lock("reading"):
            if reader := reader_for(run, catalogue, model, encoder):
                tokenize_step(run, catalogue, reader, force)
    if "tokenize" in stages_of(run, model):
        tokenize_words_step(run, catalogue, model, force)
    return run.finish()
