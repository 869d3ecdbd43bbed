"""Fits the topics of each large category, and one set that the others share."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.alerts.safety import Hazards, texts_to_teach
from model.display.top_set import CRITICAL_BELOW
from model.keys import draws_of
from model.reading.record import Passages
from model.text.documents import documents_of
from model.topics.fitting import fit_topics, sample_of
from model.topics.terms import Sample, words_of
from model.topics.word_classes import Classifier, taught_words
from pipelines.catalogue.catalogue import Catalogue
from pipelines.engine.caches import kept
from pipelines.engine.engine import Engine
from pipelines.registry.topics import SHARED, StoredTopics, arrays_of
from pipelines.shards.store import Store
from pipelines.stages.embed import Reading
from pipelines.stages.features import Features
from pipelines.stages.tokenize import SentReader
from pipelines.training.fitting_work import Answers, Arrays, Drawn, fitted

LEAST_REVIEWS = 50
MOST_CATEGORIES = 24
SAMPLED_REVIEWS = 8000
SAMPLED_COLUMNS = ["text_key", "title", "text", "language", "rating"]


def fitted_topics(
    engine: Engine, features: Features, reading: Reading, earlier_ids: Mapping[str, Sequence[str]], parent: Path
) -> StoredTopics:
    """A topic keeps its earlier id while that word can still name one."""
    catalogue, source = features.catalogue, reading.encoder.staged(engine)
    draw = partial(_draw, Features(catalogue, screened=features.screened), reading.store)
    fit = partial(_fit, SentReader.of(reading.reader).staged(engine), earlier_ids)
    found = fitted(engine, "topics", source, catalogue.size, draw, fit)
    sets = {category: arrays for category, arrays in found.items() if category is not None}
    return StoredTopics.write(parent, sets, found[None], reading.reader.card.id, catalogue)


def _draw(features: Features, passages: Store) -> Iterator[Drawn]:
    """Each category has a sample. The last one has no name, and teaches the hazards of all."""
    samples = {category: _first(tables) for category, tables in _samples(features, passages).items()}
    for category, reviews in samples.items():
        yield Drawn(category, reviews, [*taught_words(), *words_of(_sample(reviews))] if len(reviews) else [])
    reviews = _first(samples.values())
    sample = _sample(reviews)
    yield Drawn(None, reviews, chain(*texts_to_teach(sample.passages, sample.texts, sample.is_critical)))


def _fit(
    sent: SentReader,
    earlier_ids: Mapping[str, Sequence[str]],
    category: str | None,
    reviews: pa.Table,
    answers: Answers,
) -> Arrays:
    if category is not None and not len(reviews):
        return {}
    sample, reader, encode = _sample(reviews), sent.load(), answers.of_texts
    if category is None:
        return Hazards.taught(reader, encode, sample.passages, sample.texts, sample.is_critical)._asdict()
    earlier = {earlier.lower() for earlier in earlier_ids.get(category, ())}
    topics = fit_topics(sample, reader, _classifier(encode), encode, earlier)
    return arrays_of(topics) if topics else {}


_classifier = kept(1)(Classifier)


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


def _first(tables: Iterable[pa.Table]) -> pa.Table:
    reviews = pa.concat_tables(tables)
    return reviews.take(pc.sort_indices(reviews["text_key"])[:SAMPLED_REVIEWS])


def _sample(reviews: pa.Table) -> Sample:
    is_german = pc.equal(reviews["language"], "de").fill_null(False).to_numpy()
    passages = Passages.from_lists(reviews["passages"].combine_chunks())
    return sample_of(documents_of(reviews), passages, is_german, reviews["rating"].to_numpy() < CRITICAL_BELOW)
