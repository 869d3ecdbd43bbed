"""claims: the encoder checks each quote before it becomes a highlight.

It is apart from the stage `pages`, so that only this little work needs the encoder.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import duckdb
import numpy as np
import pyarrow as pa

from model.errors import UserError
from model.keys import KEY, keys_of
from model.reading.reader import Encode
from model.reading.record import VECTOR_SIZE, Passages
from model.text.split import Spans
from model.topics.highlights import HIGHLIGHTS, Candidates, highlights_among
from pipelines.engine.engine import Engine
from pipelines.engine.work import Cost, Item
from pipelines.publishing.page_stage import Done
from pipelines.shards.folder import QUICK, ShardFolder
from pipelines.stages.sentence_encoding import encoded, encoding_cost
from pipelines.stages.topics import SentTopics
from pipelines.workspace.database import connect
from pipelines.workspace.queries import sql

CHECK = pa.schema({"product_id": pa.string(), "key": pa.binary(), "vector": pa.binary()})
QUOTES_OF_A_PRODUCT = 2 * HIGHLIGHTS
# Without the encoder.
PRODUCTS_PER_SECOND = 5000


class ClaimTask(NamedTuple):
    folder: ShardFolder  # of a work item of `pages`
    known: pa.Table  # its products' checks from the last night


def check_claims(engine: Engine, sent: SentTopics, done: list[Done], warehouse: Path) -> list[Done]:
    """Adds the tables highlights and checks to each item's folder."""
    if not done:
        return done
    tasks = [ClaimTask(item.folder, _known(warehouse, item.products)) for item in done]
    items = [Item(task, len(item.products)) for task, item in zip(tasks, done, strict=True)]
    sent = sent.staged(engine)
    # Each verdict decides which quote is tried next, so an item with a new quote goes to the encoder as a whole.
    are_checked = engine.results("claims", ClaimWork(sent, _not_here), items, "products", _plain_cost(items), bool)
    failure = None
    if items := [item for item, is_checked in zip(items, are_checked, strict=True) if not is_checked]:
        cost = encoding_cost(sum(max(1, QUOTES_OF_A_PRODUCT * item.rows - len(item.what.known)) for item in items))
        try:
            work = ClaimWork(sent, partial(encoded, sent.encoder))
            engine.results("claims", work, items, "products with new quotes", cost, bool)
        except UserError as error:
            # Word vectors decide tonight, and the work is done again on the next night.
            work, failure = ClaimWork(replace(sent, share=0.0), _not_here), str(error)
            engine.results("claims", work, items, "products", _plain_cost(items), bool)
    for item, is_checked in zip(done, are_checked, strict=True):
        item.outcome.has_claims, item.outcome.encoder_failure = True, None if is_checked else failure
    return done


def _plain_cost(items: list[Item]) -> Cost:
    return Cost(sum(item.rows for item in items) / PRODUCTS_PER_SECOND)


def _known(path: Path, products: pa.Table) -> pa.Table:
    with suppress(duckdb.Error), connect(path, read_only=True) as warehouse:
        warehouse.register("wanted", products)
        known: pa.Table = warehouse.sql(sql("publish/known_checks")).to_arrow_table()
        return known.cast(CHECK)
    return CHECK.empty_table()


class _NeedsEncoderError(Exception):
    pass


def _not_here(texts: Sequence[str]) -> np.ndarray:
    raise _NeedsEncoderError


@dataclass(frozen=True)
class ClaimWork:
    sent: SentTopics
    encode: Encode

    def __call__(self, task: ClaimTask) -> bool:
        """Returns False if it needs an encoder that it has not been given."""
        with suppress(_NeedsEncoderError):
            for name, table in _Checker(self.sent, task.known, self.encode).tables(task.folder).items():
                task.folder.write(name, table, QUICK)
            return True
        return False


class _Checker:
    def __init__(self, sent: SentTopics, known: pa.Table, encode: Encode) -> None:
        self._sent = sent
        self._encode = encode
        self._known = dict(zip(known["key"].to_pylist(), known["vector"].to_pylist(), strict=True))
        self._checks = [CHECK.empty_table()]

    def tables(self, folder: ShardFolder) -> dict[str, pa.Table]:
        candidates = folder.read("candidates")
        numbers = (candidates[name].to_numpy() for name in Candidates._fields[1:])
        chosen = highlights_among(
            Candidates(np.arange(len(candidates)), *numbers), lambda rows: self._read(candidates.take(rows))
        )
        return {
            "highlights": candidates.take(chosen).append_column("place", [np.arange(len(chosen))]),
            "checks": pa.concat_tables(self._checks),
        }

    def _read(self, claims: pa.Table) -> Passages:
        quotes = claims["quote"].combine_chunks()
        reader = pa.repeat(f"{self._sent.stored.card.reader} {self._sent.encoder.id}", len(quotes))
        keys = keys_of(reader.cast(pa.binary()), quotes.cast(pa.binary())).cast(KEY).to_pylist()
        new = [row for row, key in enumerate(keys) if key not in self._known]
        found = self._sent.vectors_of(quotes.take(pa.array(new, pa.int64())), self._encode)
        self._known |= {keys[row]: vector.tobytes() for row, vector in zip(new, found, strict=True)}
        vectors = [self._known[key] for key in keys]
        if self._sent.share:
            self._checks.append(pa.table([claims["product_id"], keys, vectors], schema=CHECK))
        steps = np.frombuffer(b"".join(vectors), np.int8).reshape(-1, VECTOR_SIZE)
        return self._sent.reader.load().judged(Spans.whole(quotes), steps)
