"""The tokenize flow."""

from typing import Any

from flows.ingest_flow import last_catalogue
from flows.runtime.run import Run, step, workspace_flow
from flows.runtime.summary import Summary
from flows.tasks.choice import feature_settings, standing_model
from pipelines.catalogue.catalogue import Catalogue
from pipelines.registry.models import Model
from pipelines.shards.store import Store
from pipelines.stages import tokens as stage


@step("tokenize")
def tokenize_step(run: Run, catalogue: Catalogue, model: Model | None, force: bool = False) -> Store:
    tokens, new = stage.tokenize(run.engine, catalogue, feature_settings(run.settings, model)[0], force)
    run.summary.count("texts_tokenized", new)
    return tokens


@workspace_flow("tokenize")
def tokenize(workspace: str, force: bool = False, settings: dict[str, Any] | None = None) -> Summary:
    """Splits new texts into sentences and tokens."""
    run = Run(workspace, settings)
    catalogue = last_catalogue(run)
    tokenize_step(run, catalogue, standing_model(run, catalogue), force)
    return run.finish()
