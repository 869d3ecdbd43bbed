"""tokenize-words: each distinct text of a bucket as sentences of words, for the networks."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass

import pyarrow as pa

from model.keys import fingerprint
from model.text.documents import documents_of
from model.text.model_tokens import TextSettings, tokenized
from pipelines.catalogue.catalogue import Catalogue
from pipelines.engine.engine import Engine
from pipelines.shards.store import Store
from pipelines.stages.stage import InUse, Retention, Task, run_stage
from pipelines.stages.text_stage import TextStage

VERSION = 1


@dataclass(frozen=True)
class TokenizeWords(TextStage):
    settings: TextSettings

    name = "tokenize-words"
    store = "tokens"

    @property
    def fingerprint(self) -> str:
        return fingerprint(VERSION, asdict(self.settings))

    @property
    def rows_per_second(self) -> float:
        return 25_000

    def transform(self, task: Task, rows: pa.Table) -> pa.Table:
        return pa.table({"key": rows["text_key"], "sentences": tokenized(documents_of(rows), self.settings)})

    @classmethod
    def retained(cls, in_use: InUse) -> Iterator[Retention]:
        of_models = [model.text_settings for model in in_use.models if model.text_settings]
        for settings in (*in_use.texts, *of_models):
            stage = cls(in_use.catalogue, settings)
            yield Retention(stage.fingerprint, stage.live_keys)


def tokenize_words(
    engine: Engine, catalogue: Catalogue, settings: TextSettings, force: bool = False
) -> tuple[Store, int]:
    """Returns the store of tokens, and how many texts were new to it."""
    store, work = run_stage(engine, TokenizeWords(catalogue, settings), force)
    return store, work.rows
