"""Makes the tables of topics, highlights and alerts from a few reviews, with topics and a reading that are given."""

import re
import zlib
from collections import Counter
from functools import cache, partial

import numpy as np
import pyarrow as pa

from model.alerts.safety import REPORT
from model.reading.record import STEP, VECTOR_SIZE, Kind, Passages
from model.text.split import Spans, split
from model.topics.clauses import clauses_of
from model.topics.discussion import Discussion
from model.topics.highlights import Candidates, highlights_among
from model.topics.mentions import MENTION, mentions_in
from model.topics.said import Reviews
from model.topics.topic_model import TopicModel, at_unit_length
from model.topics.vocabulary import Vocabulary
from pipelines.publishing.quotes import quotes_of

TERMS = {
    "battery": ["battery", "akku", "电池", "แบตเตอรี่"],
    "sound": ["sound", "klang"],
    "price": ["price", "cost", "pricey"],
    **{name: [name] for name in ("lid", "handle", "cord", "camera", "acme")},
}
FAULTS = {"pricey"}
PRAISE = re.compile("(?i)excellent|love|gut|很好|ดีมาก")
BLAME = re.compile("(?i)terrible|poor|hate|drains")
COLUMNS = {
    "rating": pa.float64(),
    "language": pa.string(),
    "posted_at": pa.timestamp("us"),
    **dict.fromkeys(["votes", "down_votes"], pa.int32()),
    **dict.fromkeys(["product_id", "review_id", "text", "personal_data"], pa.string()),
    **dict.fromkeys(["is_held_back", "is_hidden"], pa.bool_()),
}


@cache
def _direction(word):
    return at_unit_length(np.random.default_rng(zlib.crc32(word.encode())).normal(size=(1, VECTOR_SIZE)))[0]


def vector_of(text):
    """It lies near the topics that the text names, and near the texts that share its words."""
    named = [6 * _direction(topic) for topic, terms in TERMS.items() if any(term in text.lower() for term in terms)]
    vector = sum([*named, *map(_direction, re.findall(r"\w+", text.lower()))])
    return np.rint(vector / np.linalg.norm(vector) / STEP).astype(np.int8)


def read(spans, documents):
    texts = spans.texts(documents).to_pylist()
    vectors = np.array(list(map(vector_of, texts)), np.int8).reshape(-1, VECTOR_SIZE)
    sides = np.array([0.7 * (bool(PRAISE.search(text)) - bool(BLAME.search(text))) for text in texts], np.float32)
    kinds = np.array([Kind.ADVERT if "coupon" in text else Kind.FINDING for text in texts], int)
    ones = np.ones(len(texts), np.float32)
    return Passages(*spans, vectors, sides, 0.8 * ones, np.eye(len(Kind), dtype=np.float32)[kinds], ones > 0)


def model_of(ids):
    words = [word for topic in ids for word in TERMS[topic]]
    return TopicModel(
        tuple(ids),
        Vocabulary(pa.array(words), np.zeros(0, np.int64)),
        topic_of_term=np.array([number for number, topic in enumerate(ids) for _ in TERMS[topic]]),
        worth_of_term=np.array([0.5 if word in FAULTS else 1 for word in words]),
        is_fault=np.isin(words, list(FAULTS)),
        is_kind=np.zeros(len(words), bool),
        is_capitalised=np.isin(words, ["akku", "klang"]),
        lens=np.eye(VECTOR_SIZE + 1, VECTOR_SIZE),
        centres=np.array(list(map(_direction, ids))),
    )


MODELS = {"Audio": model_of(list(TERMS)), "Kitchen": model_of(list(TERMS)[::-1]), None: None}


def reviews(text, count=1, **columns):
    return [{"text": text, **columns}] * count


class Discussed:
    """Each review is a dict with some of COLUMNS. It may name its product's `title` and `category`, and `hazards`."""

    def __init__(self, rows, edits=()):
        usual = {"product_id": "p", "title": "Gadget", "category": "Audio", "language": "en", "hazards": []}
        rows = [usual | {"is_held_back": row.get("is_hidden", False), "is_hidden": False} | row for row in rows]
        counts, firsts, mentions = Counter(), {}, []
        for row in rows:
            row["review_id"] = str(counts[row["product_id"]])
            counts[row["product_id"]] += 1
            firsts.setdefault(row["product_id"], row)
        table = pa.Table.from_pylist(rows, pa.schema(COLUMNS))
        documents = pa.array([f"\n{row['text']}" for row in rows])
        products = np.repeat(np.arange(len(counts)), list(counts.values()))
        models = [MODELS[row["category"]] for row in firsts.values()]
        for product, model in enumerate(models):
            mentions.append(_mentions(documents.filter(products == product), model))
        names = ([row[name] for row in firsts.values()] for name in ("product_id", "title", "category"))
        self.reviews = Reviews(
            *(pa.array(column, pa.string()) for column in names),
            models,
            products,
            documents.cast(pa.large_string()),
            table["language"].combine_chunks(),
            table["rating"].to_numpy(),
            read(split(documents), documents),
        )
        hazards = pa.array([row["hazards"] for row in rows], pa.list_(REPORT))
        edits = [edit._replace(vector=vector_of(edit.text).tobytes()) if edit.is_example else edit for edit in edits]
        self.discussion = Discussion.of(self.reviews, pa.concat_arrays(mentions), hazards, edits)
        self.tables = quotes_of(table, self.discussion)

    def rows(self, table, *columns, product="p"):
        rows = [row for row in self.tables[table].to_pylist() if row["product_id"] == product]
        return [tuple(row[name] for name in columns) if columns[1:] else row[columns[0]] for row in rows]

    def labels(self, product="p"):
        """How many reviews raise each."""
        return Counter(label for label, _ in set(self.rows("quotes", "label", "review_id", product=product)))

    def highlights(self, product="p", read=read):
        candidates = self.tables["candidates"]

        def read_quotes(rows):
            quotes = candidates["quote"].combine_chunks().take(rows)
            return read(Spans.whole(quotes), quotes)

        numbers = (candidates[name].to_numpy() for name in Candidates._fields[1:])
        chosen = candidates.take(highlights_among(Candidates(np.arange(len(candidates)), *numbers), read_quotes))
        return [row["quote"] for row in chosen.to_pylist() if row["product_id"] == product]


def _mentions(documents, model):
    if model is None:
        return pa.array([[]] * len(documents), pa.list_(MENTION))
    passages = read(split(documents), documents)
    clauses = clauses_of(documents, passages, partial(read, documents=documents))
    return mentions_in(clauses, passages.owners, len(documents), model)
