"""The tables of topics and highlights, and when the reader and the topics are fitted."""

import json
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse

from model.topics.topic_model import MENTION
from pipelines.publishing.mentions import Mentions
from pipelines.publishing.quotes import quotes_of
from pipelines.registry.models import Models
from pipelines.registry.reading import StoredReader
from pipelines.warehouse.query import answer, example
from tests.files import write_csv
from tests.invented_reviews import CHEAP_JUNK
from tests.topical_reviews import topical_rows
from tests.toy_encoder import ToyEncoder, toy_examples

TOPICS = "SELECT * EXCLUDE (as_of, run_id) FROM topics ORDER BY ALL"
QUOTED = "SELECT product_id, review_id FROM review_topics UNION SELECT product_id, review_id FROM highlights"


@pytest.fixture
def shop(shop, tiny_encoders, monkeypatch):
    loaded = ToyEncoder(), {}
    monkeypatch.setattr("pipelines.stages.sentence_encoding._loaded", lambda source: loaded)
    monkeypatch.setattr("model.reading.fitting.examples", toy_examples)
    shop.products = [{"product_id": "loud", "title": "Headphones"}]
    shop.export(topical_rows())
    shop.set({"ranker": "auto"} | tiny_encoders)
    return shop


def shown_by(shop, name, columns, **variables):
    with answer(shop.workspace.warehouse, example(name), variables) as result:
        names = [column[0] for column in result.description]
        return [tuple(row[names.index(name)] for name in columns) for row in result.fetchall()]


def test_the_tables_and_documents_agree_with_the_reviews_and_the_examples_find_what_was_planted(shop):
    shop.set({"export.to": "site"})
    shop.night()
    page = json.loads((shop.root / "site/products/loud.json").read_bytes())
    topics = shop.query("SELECT label, reviews FROM topics WHERE product_id = 'loud' ORDER BY reviews DESC, topic_id")
    quotes = shop.query("SELECT quote FROM highlights WHERE product_id = 'loud' ORDER BY position")
    assert [(topic["label"], topic["reviews"]) for topic in page["topics"]] == topics != []
    assert [(highlight["quote"],) for highlight in page["highlights"]] == quotes != []

    counted = """
        SELECT product_id, named.label, count(*), round(avg(rating), 6)
        FROM reviews JOIN (SELECT DISTINCT label FROM topics) AS named ON contains(text, named.label)
        ANTI JOIN review_flags USING (product_id, review_id) GROUP BY ALL ORDER BY ALL"""
    assert shop.query("SELECT product_id, label, reviews, mean_rating FROM topics ORDER BY ALL") == shop.query(counted)
    assert shop.query("SELECT count(*), bool_or(is_sample) FROM topics") == [(9, False)]
    for table in ("review_topics", "highlights"):
        exact = f"SELECT DISTINCT contains(text, quote) FROM {table} JOIN reviews USING (product_id, review_id)"
        assert shop.query(exact) == [(True,)]
    assert shop.query("FROM top_reviews WHERE display_reason LIKE '%the best account of battery%'")

    points = shown_by(shop, "pros_and_cons", ["polarity", "label"], product_id="tinny")
    assert ({("pro", "battery"), ("pro", "price")} <= set(points), points[-1]) == (True, ("con", "sound"))
    assert shown_by(shop, "rising_complaints", ["product_id", "label"])[0] == ("fading", "battery")
    across = shown_by(shop, "topic_across_category", ["product_id", "label"], topic="Price", category="Headphones")
    assert across == [("loud", "price"), ("fading", "price"), ("tinny", "price")]


def test_a_count_says_when_it_is_from_a_sample(shop, monkeypatch):
    monkeypatch.setattr("pipelines.publishing.quotes.MOST_REVIEWS", 10)
    shop.night()
    assert shop.query("SELECT DISTINCT reviews_read, is_sample FROM topics") == [(10, True)]
    assert min(int(review[1:]) for _, review in shop.query(QUOTED)) > 20


def test_a_product_has_no_topic_whose_label_its_reviewers_do_not_use():
    reviews = pa.table({"product_id": ["coconut"] * 10 + ["peach"] * 10, "review_id": [str(row) for row in range(20)]})
    reviews = reviews.append_column("language", pa.nulls(20, pa.string()))
    for name, kind in {"posted_at": pa.timestamp("us"), "rating": pa.float32(), "votes": pa.int32()}.items():
        reviews = reviews.append_column(name, pa.nulls(20, kind))
    reviews = reviews.append_column("down_votes", reviews["votes"])
    passage = {"quote": "It tastes of real fruit.", "topic": 0, "fit": 0.9, "sentiment": 1, "substance": 1}
    lists = pa.array([[passage | {"is_named": row < 3}] for row in range(20)], pa.list_(MENTION))
    nothing = sparse.csr_array((20, 1))
    mentions = Mentions(lists, [["coconut"]], np.zeros(20, int), nothing, nothing, nothing)
    assert quotes_of(reviews, mentions, np.zeros(20, bool))["product_id"].to_pylist() == ["coconut"] * 10


def test_flagged_hidden_and_removed_reviews_are_not_quoted(shop):
    advert = shop.rows[0] | {"review_id": "advert", "text": f"I love the battery so far. {CHEAP_JUNK['advert']}"}
    removed = shop.rows[0] | {"review_id": "removed", "text": "Zyxwvut says that the battery is excellent."}
    shop.export([*shop.rows, advert, removed])
    shop.night("2025-03-01")
    quoted = shop.query(QUOTED)
    assert (("loud", "advert") in quoted, ("loud", "removed") in quoted) == (False, True)

    hidden = shop.query("SELECT product_id, review_id FROM highlights WHERE product_id = 'tinny'")
    rows = [{"product_id": product, "review_id": review, "action": "hide"} for product, review in hidden]
    write_csv(shop.workspace.overrides, rows)
    shop.export(shop.rows[:-1])
    # The earlier date leaves the latest one's tables in place, but for what may no longer be quoted.
    for as_of in ("2024-06-01", "2025-03-02"):
        shop.night(as_of)
        assert not {*hidden, ("loud", "removed")} & set(shop.query(QUOTED))
    assert shop.query("FROM highlights WHERE product_id = 'tinny'")

    topics = shop.query(TOPICS)
    shop.clean()
    stored = [pq.read_table(file).to_pylist() for file in shop.workspace.shards.rglob("*.parquet")]
    assert "zyxwvut" not in (str(stored) + shop.workspace.warehouse.read_bytes().decode("latin-1")).lower()
    shop.flow("backfill", from_date=date(2024, 2, 1), to_date=date(2024, 2, 2)).result()
    assert shop.query(TOPICS) == topics


def test_topics_stay_from_night_to_night_and_are_fitted_anew_for_a_catalogue_twice_the_size(shop):
    assert shop.night("2025-03-01").counts["topics_fitted"] == 3
    others = [row for row in shop.query(TOPICS) if row[0] != "loud"]
    shop.export([*shop.rows, shop.rows[0] | {"review_id": "new", "text": "The battery is excellent, they say."}])
    assert "topics_fitted" not in shop.night("2025-03-02").counts
    assert ("loud", "new") in shop.query(QUOTED)
    assert [row for row in shop.query(TOPICS) if row[0] != "loud"] == others

    shop.export(topical_rows(90))
    assert shop.night("2026-12-03").counts["topics_fitted"] == 3
    assert shop.query("SELECT DISTINCT topic_id FROM topics ORDER BY ALL") == [("battery",), ("price",), ("sound",)]


def test_topics_and_highlights_follow_the_sources_again_after_a_date_in_the_future(shop):
    shop.night("2025-03-01")
    shop.change("UPDATE runs SET as_of = '2962-01-01'")
    shop.export([*shop.rows, shop.rows[0] | {"review_id": "new", "text": "The battery is excellent, they say."}])
    shop.night("2025-03-02")
    assert ("loud", "new") in shop.query(QUOTED)
    assert shop.query("SELECT as_of FROM topics UNION SELECT as_of FROM highlights") == [(date(2025, 3, 2),)]


def test_the_reader_and_the_topics_are_fitted_anew_when_a_model_is_trained_on_new_reviews(shop):
    def reader():
        return StoredReader.within(Models(shop.workspace).current().folder).card

    shop.stock(12, photos=False)
    shop.set({"ranker": "premise-plus"})
    assert shop.night("2025-03-01").counts["topics_fitted"] > 0
    first = reader()
    shop.export(shop.rows[:-1])
    assert "topics_fitted" not in shop.night("2025-03-02").counts
    assert reader() == first
    shop.flow("train").result()
    assert shop.night("2025-03-03").counts["topics_fitted"] > 0
    assert (reader().id != first.id, reader().reviews) == (True, len(shop.rows))


def test_with_the_encoders_off_there_are_no_topics_and_damaged_ones_name_their_remedy(shop):
    shop.night("2025-03-01")
    shop.night("2025-03-02", settings={"encoders.enabled": False})
    assert shop.query(TOPICS) == shop.query(QUOTED) == []

    for file in shop.workspace.models.glob("*/topics/*.safetensors"):
        file.write_bytes(file.read_bytes()[:-4] + b"\1\2\3\4")
    shop.export(shop.rows[1:])
    assert "differ from their checksum" in shop.flow("nightly-rank").message
    for file in shop.workspace.models.glob("*/topics/topics.json"):
        file.write_text("{")
    assert "Delete it, and the next run fits the topics again" in shop.command("rank", status=1).stderr
