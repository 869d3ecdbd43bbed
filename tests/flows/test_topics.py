"""The tables of topics, highlights and alerts, topics.csv, and when the reader and the topics are fitted."""

import json
import re
from datetime import date
from unittest.mock import Mock

import pyarrow.parquet as pq
import pytest
from prefect.logging.handlers import APILogWorker

from model.errors import UserError
from pipelines.registry.models import Models
from pipelines.registry.reading import StoredReader
from pipelines.warehouse.query import answer, example
from tests.files import write_csv
from tests.invented_reviews import CHEAP_JUNK
from tests.prefect_api import posted
from tests.topical_reviews import topical_rows
from tests.toy_encoder import ToyEncoder, toy_examples

TOPICS = "SELECT * EXCLUDE (as_of, run_id) FROM topics ORDER BY ALL"
QUOTED = " UNION ".join(
    f"SELECT product_id, review_id FROM stored_{name}" for name in ("quotes", "highlights", "alerts")
)
FOUND = "topics", "review_topics", "highlights", "topic_labels", "complaint_alerts", "page_places"
FIRE = "It caught fire while charging!"
GERMAN = "Der Akku ist excellent, finde ich.", "Mein alter Akku war terrible.", "Ich love den Akku wirklich sehr."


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


def german(shop):
    return [shop.rows[0] | {"review_id": text, "text": text, "language": "de"} for text in GERMAN]


def test_the_tables_and_documents_agree_with_the_reviews_and_the_examples_find_what_was_planted(shop):
    shop.set({"export.to": "site"})
    shop.night()
    page = json.loads((shop.root / "site/products/loud.json").read_bytes())
    topics = shop.query("SELECT label, reviews FROM topics WHERE product_id = 'loud' ORDER BY reviews DESC, topic_id")
    quotes = shop.query("SELECT quote FROM highlights WHERE product_id = 'loud' ORDER BY position")
    assert [(topic["label"], topic["reviews"]) for topic in page["topics"]] == topics != []
    assert [(highlight["quote"],) for highlight in page["highlights"]] == quotes != []

    counted = """
        SELECT product_id, topic_id, count(*), round(avg(rating), 6)
        FROM reviews JOIN (SELECT DISTINCT topic_id FROM topics) ON contains(text, topic_id)
        ANTI JOIN review_flags USING (product_id, review_id) GROUP BY ALL ORDER BY ALL"""
    found = shop.query("SELECT product_id, topic_id, reviews, mean_rating FROM topics ORDER BY ALL")
    assert found == shop.query(counted)
    assert shop.query("SELECT count(*), bool_or(is_sample) FROM topics") == [(9, False)]
    for table in ("review_topics", "highlights"):
        exact = f"SELECT DISTINCT contains(text, quote) FROM {table} JOIN reviews USING (product_id, review_id)"
        assert shop.query(exact) == [(True,)]
    assert shop.query("FROM top_reviews WHERE display_reason LIKE '%covers battery%'")

    points = shown_by(shop, "pros_and_cons", ["polarity", "label"], product_id="tinny")
    assert ({("pro", "battery"), ("pro", "price")} <= set(points), points[-1]) == (True, ("con", "sound"))
    assert ("fading", "battery") in shown_by(shop, "rising_complaints", ["product_id", "label"])
    across = shown_by(shop, "topic_across_category", ["product_id", "label"], topic="Price", category="Headphones")
    assert across == [("loud", "price"), ("fading", "price"), ("tinny", "price")]


def test_the_tables_do_not_depend_on_buckets_or_work_items_and_checked_quotes_need_no_encoder(shop, monkeypatch):
    def tables():
        return [shop.query(f"SELECT * EXCLUDE (run_id) FROM {name} ORDER BY ALL") for name in FOUND]

    shop.export([*shop.rows, *german(shop), shop.rows[0] | {"review_id": "fire", "text": FIRE}])
    shop.night("2025-03-01", settings={"shards.buckets": 1})
    first = tables()
    assert all(first)
    assert re.search("Reviewers talk about .*Akku", shop.command("page", "loud", "--language", "de").stdout)
    for language, label in {"de": "Akku", "fr": "battery"}.items():
        shop.flow("deliver", settings={"export.to": language, "export.language": language}).result()
        topics = json.loads((shop.root / language / "products/loud.json").read_bytes())["topics"]
        assert {"Akku", "battery"} & {topic["label"] for topic in topics} == {label}

    monkeypatch.setattr("pipelines.publishing.page_stage.REVIEWS_IN_AN_ITEM", 100)
    shop.set({"shards.buckets": 3})
    shop.night("2025-03-01")
    monkeypatch.setattr("pipelines.stages.sentence_encoding._loaded", None)
    assert shop.flow("publish", as_of=date(2025, 3, 1), force=True).result().counts["products_reranked"] == 3
    assert tables() == first


def test_highlights_that_the_encoder_could_not_check_are_checked_on_the_next_night(shop, monkeypatch):
    shop.night("2025-03-01")
    shop.change("DELETE FROM stored_checks")
    with monkeypatch.context() as patch:
        patch.setattr("pipelines.stages.sentence_encoding._loaded", Mock(side_effect=UserError("It is gone.")))
        (flag,) = shop.flow("publish", as_of=date(2025, 3, 1), force=True).result().flags
    assert flag == "highlights were not checked by the encoder. It is gone."
    assert shop.query("SELECT count(DISTINCT product_id) FROM highlights") == [(3,)]
    assert shop.night("2025-03-02").counts["products_reranked"] == 3
    assert shop.query("SELECT count(DISTINCT product_id) FROM stored_checks") == [(3,)]


def test_reviews_without_dates_or_stars_have_topics_and_a_lone_review_has_none(shop):
    bare = [{name: row[name] for name in ("product_id", "text")} for row in shop.rows]
    shop.export([*bare, {"product_id": "new", "text": "I love the sound."}])
    assert shop.night().flags == []
    assert shop.query("SELECT count(*), count(mean_rating), count_if(product_id = 'new') FROM topics") == [(9, 0, 0)]
    assert shop.query("FROM complaint_alerts") == []

    shop.export([{"product_id": "new", "text": "Hello."}])
    assert shop.night(skip_guards=True).counts["reviews_ranked"] == 1
    assert shop.query(QUOTED) == []


def test_a_change_in_topics_csv_reaches_the_documents_and_a_bad_row_stops_the_night(shop):
    def page():
        return json.loads((shop.root / "site/products/tinny.json").read_bytes())

    shop.set({"export.to": "site"})
    shop.night("2025-03-01")
    first = page()
    blocked = first["highlights"][-1]["quote"]
    shop.workspace.topics.write_text(
        f"""action,topic,text,category,product_id
        add,Candour,to be honest; The battery is excellent to be honest.,headphones,
        rename,price,Value,,tinny
        block,battery
        block,,{blocked}
        block,batery
        block,sound,,Toys,007"""
    )
    warnings = "\n".join(shop.night("2025-03-02").warnings)
    assert re.findall("topics.csv names .* '(.*)'", warnings) == ["007", "Toys", "batery"]
    assert {topic["label"] for topic in page()["topics"]} == {"Candour", "Value", "sound"}
    assert blocked not in json.dumps(
        [page()["highlights"], page()["topics"], shop.query("SELECT quote FROM review_topics")]
    )
    assert len(page()["reviews"]) == len(first["reviews"])
    assert ("sound", "con") in shop.query("SELECT topic_id, polarity FROM highlights WHERE product_id = 'tinny'")
    assert shop.night("2025-03-03").counts["products_reranked"] == 0

    shop.workspace.topics.write_text("action,topic,text\nblok,price,\n")
    assert "Line 2 of" in shop.flow("nightly-rank").message
    shop.workspace.topics.unlink()
    shop.night("2025-03-04")
    assert (page()["topics"], page()["highlights"]) == (first["topics"], first["highlights"])


def test_a_new_alert_is_sent_once_when_a_block_is_reached_and_quotes_no_review(shop, messages):
    old = shop.rows[0] | {"review_id": "old", "text": FIRE}
    shop.export([*shop.rows, old])
    shop.night("2025-03-01")
    assert set(shop.query("SELECT kind, is_new FROM complaint_alerts")) == {("rising", False), ("safety", False)}
    shop.export([*shop.rows, old | {"review_id": "new", "text": f"Zyxwvut: {FIRE}", "posted_at": None}])
    *_, warning = shop.night("2025-03-02", settings={"notify.blocks": ["custom-webhook/absent"]}).warnings
    assert ("sends the new alerts again" in warning, messages) == (True, [])
    assert shop.query("SELECT review_id FROM complaint_alerts WHERE is_new") == [("new",)]

    for _ in range(2):
        shop.flow("publish", as_of=date(2025, 3, 3)).result()
    (message,) = messages
    assert message["subject"] == "premise-rank: publish found 1 new alert"
    assert message["body"].startswith("Safety: fire, in 1 review of loud (Headphones)\n")
    assert "charging" not in message["body"]
    APILogWorker.drain_all()
    logged = str(posted(shop.environment["PREFECT_API_URL"], "logs/filter", {"sort": "TIMESTAMP_DESC"}))
    assert ("Could not notify" in logged, "charging" in logged) == (True, False)


def test_a_rise_is_news_once_and_what_a_backfill_found_long_ago_is_none(shop, monkeypatch):
    monkeypatch.setattr("flows.tasks.alerts.notify", notify := Mock(return_value=True))
    shop.export([*shop.rows, shop.rows[0] | {"review_id": "fire", "text": FIRE}])
    shop.flow("backfill", from_date=date(2024, 1, 2), to_date=date(2024, 1, 2)).result()
    assert shop.query("SELECT review_id FROM complaint_alerts WHERE is_new") == [("fire",)]
    for as_of in ("2024-12-10", "2024-12-20"):
        shop.night(as_of)
    assert ("r39",) in shop.query("SELECT review_id FROM complaint_alerts WHERE kind = 'rising' AND NOT is_new")
    (call,) = notify.call_args_list
    assert re.search("Rising: battery, in [3-9] reviews of fading", call.args[-1])
    assert "Safety" not in call.args[-1]


def test_flagged_hidden_and_removed_reviews_are_not_quoted(shop):
    advert = shop.rows[0] | {"review_id": "advert", "text": f"I love the battery so far. {CHEAP_JUNK['advert']}"}
    removed = shop.rows[0] | {"review_id": "removed", "text": f"Zyxwvut says the battery is excellent. Zyxwvut: {FIRE}"}
    shop.export([*shop.rows, advert, shop.rows[-1] | {"review_id": "hidden", "text": FIRE}, removed])
    shop.night("2025-03-01")
    quoted = shop.query(QUOTED)
    assert (("loud", "advert") in quoted, ("loud", "removed") in quoted) == (False, True)

    hidden = shop.query("SELECT product_id, review_id FROM highlights WHERE product_id = 'tinny'")
    hidden += shop.query("SELECT product_id, review_id FROM complaint_alerts WHERE review_id IN ('hidden', 'r39')")
    assert {("fading", "hidden"), ("fading", "r39")} < set(hidden)
    assert shop.query("SELECT finding FROM stored_findings WHERE review_id = 'removed'") == [("safety",)]
    rows = [{"product_id": product, "review_id": review, "action": "hide"} for product, review in hidden]
    write_csv(shop.workspace.overrides, rows)
    shop.export(shop.rows[:-1])
    # The earlier date leaves the latest one's tables in place, but for what may no longer be quoted.
    for as_of, checked in (("2024-06-01", 0), ("2025-03-02", 3)):
        shop.night(as_of)
        assert not {*hidden, ("loud", "removed")} & set(shop.query(QUOTED))
        assert shop.query("SELECT count(DISTINCT product_id) FROM stored_checks") == [(checked,)]
    assert shop.query("FROM stored_findings WHERE review_id = 'removed'") == []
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


def test_topics_of_an_older_format_hand_their_ids_on_once_there_is_an_encoder(shop, monkeypatch):
    shop.export([*shop.rows, *german(shop)])
    shop.night("2025-03-01")
    (file,) = shop.workspace.models.glob("*/topics/topics.json")
    card = json.loads(file.read_bytes())
    del card["reader"]
    file.write_text(json.dumps(card | {"format": 2, "labels": [["Akku", "doubt"]] * len(card["categories"])}))
    with monkeypatch.context() as patch:
        patch.setattr("pipelines.stages.sentence_encoding._loaded", Mock(side_effect=UserError("It is gone.")))
        assert "It is gone" in shop.night("2025-03-02").flags[0]
    shop.night("2025-03-03")
    assert shop.query("SELECT DISTINCT topic_id FROM topics ORDER BY ALL") == [("akku",), ("price",), ("sound",)]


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
