"""Fits the topics of each large category, and one set that the others share."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.alerts.safety import Hazards
from model.display.top_set import CRITICAL_BELOW
from model.keys import draws_of
from model.progress import log
from model.reading.record import Passages
from model.text.documents import documents_of
from model.topics.fitting import fit_topics, sample_of
from model.topics.terms import Sample
from model.topics.topic_model import TopicModel
from model.topics.word_classes import Classifier
from pipelines.catalogue.catalogue import Catalogue
from pipelines.engine.engine import Engine
from pipelines.registry.topics import SHARED, FittedTopics, StoredTopics
from pipelines.shards.store import Store
from pipelines.stages.embed import Reading
from pipelines.stages.encoder_source import EncoderSource
from pipelines.stages.features import Features
from pipelines.stages.sentence_encoding import encoded
from pipelines.stages.tokenize import SentReader
from pipelines.training.fitting_work import fitted

LEAST_REVIEWS = 50
MOST_CATEGORIES = 24
SAMPLED_REVIEWS = 8000
SAMPLED_COLUMNS = ["text_key", "title", "text", "language", "rating"]


def fitted_topics(
    engine: Engine, features: Features, reading: Reading, earlier_ids: Mapping[str, Sequence[str]], parent: Path
) -> StoredTopics:
    """A topic keeps its earlier id while that word can still name one."""
    screened = Features(features.catalogue, screened=features.screened)
    reader = SentReader.of(reading.reader).staged(engine)
    fit = partial(_fit, screened, reading.store, reader, reading.encoder.staged(engine), earlier_ids)
    return fitted(engine, "topics", StoredTopics, fit, features.catalogue, parent)


def _fit(
    features: Features,
    passages_store: Store,
    sent: SentReader,
    encoder: EncoderSource,
    earlier_ids: Mapping[str, Sequence[str]],
    parent: Path,
) -> StoredTopics:
    samples = _samples(features, passages_store)
    reader, encode = sent.load(), partial(encoded, encoder)
    classifier = Classifier(encode)
    sets: dict[str, TopicModel | None] = dict.fromkeys(samples)
    for number, (category, tables) in enumerate(samples.items(), 1):
        if count := sum(map(len, tables)):
            log.info("topics: fitting set %d of %d, on %s reviews", number, len(samples), f"{count:,}")
            earlier = {earlier.lower() for earlier in earlier_ids.get(category, ())}
            sets[category] = fit_topics(_sample(tables), reader, classifier, encode, earlier)
    passages, texts, _, is_critical = _sample([table for tables in samples.values() for table in tables])
    topics = FittedTopics(sets, Hazards.taught(reader, encode, passages, texts, is_critical))
    return StoredTopics.write(parent, topics, sent.stored.card.id, features.catalogue)


def _samples(features: Features, passages: Store) -> dict[str, list[pa.Table]]:
    """Draws about SAMPLED_REVIEWS reviews without flags for each set of topics. The first set is SHARED."""
    catalogue = features.catalogue
    sizes = _sizes_of_sets(catalogue)
    samples: dict[str, list[pa.Table]] = {category: [] for category in sizes}
    for bucket in catalogue.buckets:
        reviews = catalogue.reviews(bucket, ["product_id", "text_key"])
        sets = pc.index_in(catalogue.categories(bucket, reviews), pa.array(list(sizes))).fill_null(0).to_numpy()
        draws = draws_of(reviews["text_key"].combine_chunks())
        rows = np.flatnonzero(draws * np.array([*sizes.values()])[sets] <= SAMPLED_REVIEWS)
        if len(rows):
            drawn = catalogue.take(bucket, rows, SAMPLED_COLUMNS)
            is_sound = pc.list_value_length(features.screened_rows({bucket: drawn})["flags"]).to_numpy() == 0
            read = passages.lookup(bucket, drawn["text_key"].combine_chunks())
            drawn = drawn.append_column("passages", read["passages"])
            for number, tables in enumerate(samples.values()):
                tables.append(drawn.filter((sets[rows] == number) & is_sound))
    return samples


def _sizes_of_sets(catalogue: Catalogue) -> dict[str, int]:
    """Returns the number of reviews of SHARED, and of each category that gets topics of its own."""
    sizes: Counter[str] = Counter()
    for bucket in catalogue.buckets:
        counts = catalogue.categories(bucket, catalogue.reviews(bucket, ["product_id"])).drop_null().value_counts()
        sizes.update({row["values"]: row["counts"] for row in counts.to_pylist()})
    largest = sorted(sizes.keys() - {SHARED}, key=lambda category: (-sizes[category], category))[:MOST_CATEGORIES]
    own = {category: sizes[category] for category in largest if sizes[category] >= LEAST_REVIEWS}
    return {SHARED: catalogue.size - sum(own.values()), **own}


def _sample(tables: list[pa.Table]) -> Sample:
    reviews = pa.concat_tables(tables)
    reviews = reviews.take(pc.sort_indices(reviews["text_key"])[:SAMPLED_REVIEWS])
    is_german = pc.equal(reviews["language"], "de").fill_null(False).to_numpy()
    passages = Passages.from_lists(reviews["passages"].combine_chunks())
    return sample_of(documents_of(reviews), passages, is_german, reviews["rating"].to_numpy() < CRITICAL_BELOW)
