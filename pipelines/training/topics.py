"""Fits the topics of each large category, and one set that the others share."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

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
from pipelines.registry.topics import SHARED, FittedTopics
from pipelines.stages.embed import Reading
from pipelines.stages.features import Features
from pipelines.stages.sentence_encoding import encoded

LEAST_REVIEWS = 50
MOST_CATEGORIES = 24
SAMPLED_REVIEWS = 8000
SAMPLED_COLUMNS = ["text_key", "title", "text", "language", "rating"]


def fit_categories(features: Features, reading: Reading, earlier_ids: Mapping[str, Sequence[str]]) -> FittedTopics:
    """A topic keeps its earlier id while that word can still name one."""
    catalogue = features.catalogue
    sizes: Counter[str] = Counter()
    for _, _, categories in _categorised(catalogue, []):
        sizes.update(categories.tolist())
    largest = sorted(sizes.keys() - {SHARED}, key=lambda category: (-sizes[category], category))[:MOST_CATEGORIES]
    own = [category for category in largest if sizes[category] >= LEAST_REVIEWS]
    sizes[SHARED] = catalogue.size - sum(sizes[category] for category in own)

    samples: dict[str, list[pa.Table]] = {category: [] for category in (SHARED, *own)}
    for bucket, reviews, categories in _categorised(catalogue, ["text_key"]):
        categories = np.where(np.isin(categories, own), categories, SHARED)
        draws = draws_of(reviews["text_key"].combine_chunks())
        rows = np.flatnonzero(draws * [sizes[category] for category in categories] <= SAMPLED_REVIEWS)
        if len(rows):
            drawn = catalogue.take(bucket, rows, SAMPLED_COLUMNS)
            is_sound = pc.list_value_length(features.screened_rows({bucket: drawn})["flags"]).to_numpy() == 0
            read = reading.store.lookup(bucket, drawn["text_key"].combine_chunks())
            drawn = drawn.append_column("passages", read["passages"])
            for category, tables in samples.items():
                tables.append(drawn.filter((categories[rows] == category) & is_sound))

    reader, encode = reading.reader.load(), partial(encoded, reading.encoder)
    classifier = Classifier(encode)
    sets: dict[str, TopicModel | None] = dict.fromkeys(samples)
    for number, (category, tables) in enumerate(samples.items(), 1):
        if count := sum(map(len, tables)):
            log.info("topics: fitting set %d of %d, on %s reviews", number, len(samples), f"{count:,}")
            earlier = {earlier.lower() for earlier in earlier_ids.get(category, ())}
            sets[category] = fit_topics(_sample(tables), reader, classifier, encode, earlier)
    passages, texts, _, is_critical = _sample([table for tables in samples.values() for table in tables])
    return FittedTopics(sets, Hazards.taught(reader, encode, passages, texts, is_critical))


def _sample(tables: list[pa.Table]) -> Sample:
    reviews = pa.concat_tables(tables)
    reviews = reviews.take(pc.sort_indices(reviews["text_key"])[:SAMPLED_REVIEWS])
    is_german = pc.equal(reviews["language"], "de").fill_null(False).to_numpy()
    passages = Passages.from_lists(reviews["passages"].combine_chunks())
    return sample_of(documents_of(reviews), passages, is_german, reviews["rating"].to_numpy() < CRITICAL_BELOW)


def _categorised(catalogue: Catalogue, columns: list[str]) -> Iterator[tuple[int, pa.Table, np.ndarray]]:
    """Yields each bucket, its reviews, and the category of each review's product."""
    for bucket in catalogue.buckets:
        reviews = catalogue.reviews(bucket, ["product_id", *columns])
        yield bucket, reviews, catalogue.categories(bucket, reviews).fill_null(SHARED).to_numpy(zero_copy_only=False)
