"""Applies the shop's own edits: topics that it adds, renames, merges or blocks, and quotes that it blocks."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.ragged import firsts_of, offsets_of, pair_numbers
from model.reading.record import LEAST_SIDE
from model.topics.clauses import may_have_topic
from model.topics.labels import SHOPS_WORTH, STEM_LETTERS, Labels
from model.topics.said import Names, Reviews, Said
from model.topics.topic_model import NO_TOPIC, subjects_of
from model.topics.word_classes import may_name_a_topic
from model.topics.words import WITHOUT_SPACES, Words

ADD, RENAME, MERGE, BLOCK = ACTIONS = "add", "rename", "merge", "block"
MOST_WORDS_OF_TERM = 3
FULL_STOPS = ".", "!", "。", "！"
# A passage is like an example from this cosine on, or from the second if it has one of the example's telling words.
LEAST_LIKENESS, LEAST_LIKENESS_WITH_WORD = 0.6, 0.3


class Edit(NamedTuple):
    action: str
    topic: str  # its id, or its label on a product's page. Empty where a quote is blocked
    text: str  # a term or an example, a new label, the topic to merge into, or a quote
    category: str = ""
    product_id: str = ""
    vector: bytes = b""  # of an example

    @property
    def is_example(self) -> bool:
        return self.action == ADD and (len(self.text.split()) > MOST_WORDS_OF_TERM or self.text.endswith(FULL_STOPS))

    def products_among(self, reviews: Reviews) -> np.ndarray:
        """Marks the products that it holds for."""
        marks = np.ones(len(reviews.titles), bool)
        if self.category:
            marks &= np.array(pc.equal(pc.utf8_lower(reviews.categories), self.category.lower()).fill_null(False))
        return marks & np.array(pc.equal(reviews.ids, self.product_id)) if self.product_id else marks


def with_added(said: Said, reviews: Reviews, names: Names, edits: Sequence[Edit]) -> Said:
    if not (adding := [edit for edit in edits if edit.action == ADD]):
        return said
    clauses = _every_clause(said, reviews)
    likes = iter(_are_like(clauses, reviews, [edit for edit in adding if edit.is_example]))
    found = []
    for edit in adding:
        is_meant = next(likes) if edit.is_example else _use(clauses.quotes, edit.text)
        found.append(np.flatnonzero(is_meant & edit.products_among(reviews)[clauses.products]))
    own, sizes = clauses.take(np.concatenate(found)), list(map(len, found))
    topics = np.repeat(names.numbers_of(edit.topic.lower() for edit in adding), sizes)
    terms, ones = np.repeat(names.numbers_of(edit.topic for edit in adding), sizes), np.ones(sum(sizes))
    return (
        own._replace(topics=topics, terms=terms, worths=SHOPS_WORTH * ones, fits=ones / 2).joined_with(said).distinct()
    )


def without_blocked_quotes(said: Said, reviews: Reviews, edits: Sequence[Edit]) -> Said:
    return said.take(~blocked_passages(reviews, edits)[said.passages]) if edits else said


def blocked_passages(reviews: Reviews, edits: Sequence[Edit]) -> np.ndarray:
    """Marks the passages that have a part in a blocked quote, which may be some words or several sentences."""
    passages = reviews.passages
    is_blocked = np.zeros(len(passages.owners), bool)
    if not (blocking := [edit for edit in edits if edit.action == BLOCK and edit.text]):
        return is_blocked
    sentences = _plain(passages.spans.texts(reviews.documents))
    offsets = offsets_of(passages.owners, len(reviews.products))
    texts = pc.binary_join(pa.ListArray.from_arrays(offsets, sentences), "")
    for edit, words in zip(blocking, _plain(pa.array([edit.text for edit in blocking])).to_pylist(), strict=True):
        own = np.flatnonzero(edit.products_among(reviews)[reviews.products])
        for review in own[np.array(pc.match_substring(texts.take(own), words), bool)]:
            sizes = pc.utf8_length(sentences[offsets[review] : offsets[review + 1]]).to_numpy()
            ends = np.cumsum(sizes)
            for found in re.finditer(re.escape(words), texts[review].as_py()):
                is_blocked[offsets[review] : offsets[review + 1]] |= (ends > found.start()) & (
                    ends - sizes < found.end()
                )
    return is_blocked


def regrouped(said: Said, labels: Labels, reviews: Reviews, names: Names, edits: Sequence[Edit]) -> Said:
    """Merges and blocks topics, which the edits call by their ids, by these labels or by the shop's names."""
    ids = said.topics
    topics = ids.copy()
    shops = renamed(labels, reviews, names, edits)

    def raise_it(name: str, edit: Edit) -> np.ndarray:
        called = _are_called(labels, names, name) | _are_called(shops, names, name)
        called &= edit.products_among(reviews)[labels.products]
        keys = labels.products[called].astype(np.int64) * len(names) + labels.topics[called]
        has_id = (topics == names.get(name.lower())) & edit.products_among(reviews)[said.products]
        return has_id | ((ids != NO_TOPIC) & np.isin(said.products.astype(np.int64) * len(names) + ids, keys))

    for edit in edits:
        if edit.action == MERGE:
            into = np.full(len(reviews.titles), names.numbers_of([edit.text.lower()]))
            target = raise_it(edit.text, edit)
            into[said.products[target]] = topics[target]
            rows = raise_it(edit.topic, edit)
            topics[rows] = into[said.products[rows]]
    for edit in edits:
        if edit.action == BLOCK and not edit.text:
            topics[raise_it(edit.topic, edit)] = NO_TOPIC
    return said._replace(topics=topics).distinct()


def renamed(labels: Labels, reviews: Reviews, names: Names, edits: Sequence[Edit]) -> Labels:
    """The shop's name holds in every language."""
    written = labels.labels.to_numpy(zero_copy_only=False).copy()
    topics = pair_numbers(labels.products, labels.topics)
    for edit in edits:
        if edit.action == RENAME:
            called = _are_called(labels, names, edit.topic) & edit.products_among(reviews)[labels.products]
            written[np.isin(topics, topics[called])] = edit.text
    return labels._replace(labels=pa.array(written, pa.string()))


def _are_called(labels: Labels, names: Names, name: str) -> np.ndarray:
    has_label = np.array(pc.equal(pc.utf8_lower(labels.labels), name.lower()), bool)
    return has_label | (labels.topics == names.get(name.lower()))


def _every_clause(said: Said, reviews: Reviews) -> Said:
    """Those that are said of some topic, and the passages that are not."""
    passages = reviews.passages
    texts = passages.spans.texts(reviews.documents)
    rows = np.setdiff1d(np.flatnonzero(may_have_topic(passages, texts)), said.passages)
    owners, nothing = passages.owners[rows], np.zeros(len(rows), int)
    sides = passages.sides[rows] * (np.abs(passages.sides[rows]) >= LEAST_SIDE)
    facts = reviews.products[owners], owners, rows, texts.take(rows), sides, passages.tells[rows]
    rest = Said._make([*facts, nothing, nothing, nothing, nothing, nothing > 0])
    clauses = said.take(firsts_of(said.clauses)).joined_with(rest)
    return clauses._replace(pointing=np.zeros(len(clauses.sides), np.int8))


def _are_like(said: Said, reviews: Reviews, examples: Sequence[Edit]) -> np.ndarray:
    """Returns [examples, clauses]."""
    marks = np.zeros((len(examples), len(said.sides)), bool)
    for model, is_own in reviews.each_model() if examples else ():
        rows = np.flatnonzero(is_own[said.products])
        subjects = subjects_of(reviews.passages.vectors[said.passages[rows]], model.lens)
        for own, example in zip(marks, examples, strict=True):
            cosines = (subjects @ subjects_of(np.frombuffer(example.vector, np.int8)[None], model.lens)[0]).round(4)
            near = rows[cosines >= LEAST_LIKENESS_WITH_WORD]
            own[near] = _share_a_word(said.quotes.take(near), example.text)
            own[rows[cosines >= LEAST_LIKENESS]] = True
    return marks


def _share_a_word(quotes: pa.Array, example: str) -> np.ndarray:
    """Only a word that could name a topic counts, in any of its forms: "melted", but not "good"."""
    stems = [
        word if WITHOUT_SPACES.match(word) else rf"(^|\PL){re.escape(word[:STEM_LETTERS])}"
        for word in Words.of(pa.array([example])).distinct.to_pylist()
        if len(word.encode()) >= STEM_LETTERS and may_name_a_topic(word)
    ]
    if not stems:
        return np.zeros(len(quotes), bool)
    return np.array(pc.match_substring_regex(quotes, "|".join(stems), ignore_case=True), bool)


def _use(quotes: pa.Array, term: str) -> np.ndarray:
    """A term stands as whole words, or with the ending of a plural."""
    escaped = r"\s+".join(map(re.escape, term.split()))
    pattern = escaped if WITHOUT_SPACES.search(term) else rf"(^|\PL){escaped}(e?s|[가-힣]*)($|\PL)"
    return np.array(pc.match_substring_regex(quotes, pattern, ignore_case=True), bool)


def _plain(texts: pa.Array) -> pa.Array:
    """A copied quote may differ in its case, its spaces and its marks."""
    return pc.replace_substring_regex(pc.utf8_lower(texts), r"[^\pL\pN\pM]+", "")
