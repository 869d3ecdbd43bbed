"""Fits a model's word vectors when they are lacking or out of date, and runs the stages tokenize and embed."""

from pathlib import Path

from flows.runtime.decorators import step
from flows.runtime.run import Run
from flows.tasks.fitted import is_outdated, latest_first
from pipelines.catalogue.catalogue import Catalogue
from pipelines.registry.models import Model
from pipelines.registry.reading import StoredReader
from pipelines.shards.store import Store
from pipelines.stages.embed import Embed, Reading
from pipelines.stages.encoder_source import EncoderSource
from pipelines.stages.stage import run_stage
from pipelines.stages.tokenize import SentReader, Tokenize
from pipelines.training.reading import distilled


def reading_for(run: Run, catalogue: Catalogue, model: Model | None, force: bool = False) -> Reading | None:
    """Reads the new texts. Without a model, the reader is one for the next training.

    Returns None if the encoder cannot be loaded, and the workspace has no reader from an earlier night.
    """
    encoder = EncoderSource.of_text(run.settings.encoders, run.workspace)
    with run.workspace.lock("reading"):
        reader = reader_for(run, catalogue, model, encoder)
        if reader is None:
            return None
        return embed_step(run, catalogue, reader, tokenize_step(run, catalogue, reader), encoder, force)


def reader_for(run: Run, catalogue: Catalogue, model: Model | None, encoder: EncoderSource) -> StoredReader | None:
    """Hold the lock `reading`."""
    parent = model.folder if model else run.workspace.root

    def serves(reader: StoredReader) -> bool:
        is_current = not is_outdated(run, reader, catalogue) if model else reader.card.catalogue == catalogue.id
        return is_current and reader.card.encoder == encoder.id

    own = StoredReader.within(parent)
    if own and serves(own):
        return own
    others = latest_first(run, StoredReader)
    if (prepared := StoredReader.within(run.workspace.root)) and prepared.card.catalogue == catalogue.id:
        others.insert(0, prepared)
    if other := next(filter(serves, others), None):
        return other.copied_to(parent)
    if fitted := run.trying(encoder, lambda: word_vectors_step(run, catalogue, encoder, parent)):
        return fitted
    return (own if model else None) or (others[0].copied_to(parent) if others else None)


@step("word-vectors")
def word_vectors_step(run: Run, catalogue: Catalogue, encoder: EncoderSource, parent: Path) -> StoredReader:
    return distilled(run.engine, catalogue, encoder, parent)


@step("tokenize")
def tokenize_step(run: Run, catalogue: Catalogue, reader: StoredReader, force: bool = False) -> Store:
    tokens, work = run_stage(run.engine, Tokenize(catalogue, SentReader.of(reader)), force)
    run.summary.count("texts_tokenized", work.rows)
    return tokens


@step("embed")
def embed_step(
    run: Run, catalogue: Catalogue, reader: StoredReader, tokens: Store, encoder: EncoderSource, force: bool
) -> Reading:
    def embedded(share: float) -> Reading:
        store, work = run_stage(run.engine, Embed(catalogue, SentReader.of(reader), tokens, encoder, share), force)
        run.summary.count("texts_embedded", work.rows)
        return Reading(reader, encoder, share, store)

    # Readings with and without the encoder are never mixed, so a ranking does not depend on which nights had it.
    return run.trying(encoder, lambda: embedded(reader.share_with(run.settings.encoders))) or embedded(0.0)
