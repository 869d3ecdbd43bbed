"""The embed flow."""

from typing import Any

from flows.ingest_flow import last_catalogue
from flows.runtime.run import Run, step, workspace_flow
from flows.runtime.summary import Summary
from flows.tasks.choice import standing_model
from flows.tokenize_flow import tokenize_step
from pipelines.catalogue.catalogue import Catalogue
from pipelines.registry.vectors import VectorTable, prepare_vectors
from pipelines.shards.store import Store
from pipelines.stages import embed as stage


@step("word-vectors")
def vectors_step(run: Run, catalogue: Catalogue, tokens: Store, force: bool = False) -> VectorTable:
    return prepare_vectors(run.workspace, catalogue, tokens, run.settings.embedding, force)


@step("embed")
def embed_step(run: Run, tokens: Store, vectors: VectorTable, force: bool = False) -> Store:
    words, new = stage.embed(run.engine, tokens, vectors, force)
    run.summary.count("words_embedded", new)
    return words


@workspace_flow("embed")
def embed(workspace: str, force: bool = False, settings: dict[str, Any] | None = None) -> Summary:
    """Gives new words their vectors: the model's, or where there is none yet, the next model's."""
    run = Run(workspace, settings)
    catalogue = last_catalogue(run)
    model = standing_model(run, catalogue)
    tokens = tokenize_step(run, catalogue, model)
    if model and model.vectors:
        embed_step(run, tokens, model.vectors, force)
    else:
        with run.workspace.lock("train"):
            embed_step(run, tokens, vectors_step(run, catalogue, tokens, force), force)
    return run.finish()
