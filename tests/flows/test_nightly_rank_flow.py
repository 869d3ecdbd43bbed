"""Night after night: the same result as from nothing, within bounded disk."""

import random
import shutil
from datetime import date, timedelta

import pytest
from PIL import Image

from pipelines.registry.models import Models
from pipelines.workspace.disk_use import disk_use
from pipelines.workspace.workspace import Workspace
from tests.files import write_csv
from tests.on_beam import on_beam
from tests.same_tables import assert_same_tables

WORDS = ["lid", "handle", "cord", "quiet", "leaks", "boils", "sturdy", "zip", "café", "好", "!", "?", "42"]
SETTING_CHANGES = [
    {"shards.buckets": 3},
    {"shards.buckets": 1, "shards.part_rows": 16},
    {"labels.relevant": 1},
    {"display.prior_votes": 1},
    {"display.balanced": False},
    {"display.duplicate_likeness": 0.2},
    {"sources.where": "rating <> '2'"},
    {"text.max_tokens": 5},
]


def some_text(draw):
    return " ".join([*draw.choices(WORDS, k=draw.randint(1, 20)), f"word{draw.randrange(10**6)}"])


def live_a_day(shop, draw, day):
    """Adds, copies, edits, removes, votes, regroups and overrides."""
    rows = [row for row in shop.rows if draw.random() > 0.04]
    for number in range(draw.randint(0, 12)):
        new = {"review_id": f"{day}-{number}", "posted_at": day + timedelta(days=draw.choice([0, 0, 1])), "votes": 0}
        product = {"product_id": f"new-{draw.randrange(2)}"} if draw.random() < 0.2 else {}
        rows.append(draw.choice(shop.rows) | new | product | ({"text": some_text(draw)} if number % 4 else {}))
    for row in draw.sample(rows, draw.randint(0, 4)):
        row["text"] = some_text(draw)
    for row in draw.sample(rows, draw.randint(0, 20)):
        row |= {"votes": draw.randrange(40), "rating": draw.randint(1, 5)}
    if draw.random() < 0.4:
        draw.choice(shop.products)["description"] = some_text(draw)
    draw.choice(shop.products)["group_id"] = draw.choice(["", "red", "red", "blue"])
    steered = [
        {"product_id": row["product_id"], "review_id": row["review_id"], "action": action}
        for row, action in zip(draw.sample(rows, 3), ("pin", "hide", "allow"), strict=True)
    ]
    write_csv(shop.workspace.overrides, steered)
    draw.shuffle(rows)
    shop.export(rows)


def assert_equals_a_run_from_nothing(shop, day):
    fresh = Workspace(shop.root.with_name(f"fresh-{day}"))
    Models(fresh).adopt(shop.root)
    # A model without statistics of its own is checked for junk with those of premise-zero.
    for checking in shop.workspace.models.glob("premise-zero-*"):
        shutil.copytree(checking, fresh.models / checking.name, dirs_exist_ok=True)
    for file in (shop.workspace.settings, shop.workspace.overrides):
        if file.exists():
            shutil.copy(file, fresh.root)
    anew = shop.night(str(day), workspace=str(fresh.root)).counts
    assert anew["reviews_scored"] == anew["reviews_ranked"] > 0
    return assert_same_tables(shop.root, fresh.root, day)


@pytest.mark.parametrize(("ranker", "seed"), [("premise", 0), ("premise-plus", 1), ("length", 2)])
def test_random_nights_equal_a_run_from_nothing_with_the_same_model(shop, tiny_encoders, monkeypatch, ranker, seed):
    monkeypatch.setattr("model.reading.fitting.encoder_share", lambda passages: 0.3)
    draw, day = random.Random(seed), date(2025, 3, 1)
    shop.set({"ranker": ranker, "clean.every_nights": 3} | (tiny_encoders if ranker == "premise-plus" else {}))
    shop.night(str(day))
    shop.set({"ranker": "auto", "model.pinned": Models(shop.workspace).current().id})
    reused = []
    for night in range(6):
        day += timedelta(days=1)
        live_a_day(shop, draw, day)
        if night % 2:
            shop.set(draw.choice(SETTING_CHANGES))
        if draw.random() < 0.25:
            shop.clean()
        counts = shop.night(str(day), skip_guards=True).counts
        reused.append(counts["reviews_scored"] < counts["reviews_ranked"] / 2)

        found = assert_equals_a_run_from_nothing(shop, day)
        assert bool(found["review_topics"]) == (ranker == "premise-plus")
    assert sum(reused) >= 3


def test_a_night_on_beam_equals_one_on_threads(shop, tiny_encoders, caplog):
    shop.set({"ranker": "premise-plus"} | tiny_encoders)
    shop.night("2025-03-01")
    shop.set({"ranker": "auto", "model.pinned": Models(shop.workspace).current().id})
    live_a_day(shop, random.Random(1), date(2025, 3, 2))
    caplog.set_level("INFO", "premise")
    with on_beam():
        shop.night("2025-03-02", skip_guards=True, settings={"engine.workers": 1})
    sent = {line.partition(":")[0] for line in caplog.messages if line.endswith("on 1 Beam worker")}
    assert sent == {"ingest", "screen", "sketch", "tokenize", "embed", "score", "topics", "pasted", "pages", "claims"}
    assert_equals_a_run_from_nothing(shop, "2025-03-02")


def test_a_night_ranks_only_the_products_that_a_change_or_the_date_can_reach(shop, tiny_encoders):
    shop.add_photos()
    shop.set({"ranker": "premise-zero"} | tiny_encoders)
    shop.export([row | {"text": row["text"][:80]} for row in shop.rows])  # Too short to count as pasted.
    first, second, third = (product["product_id"] for product in shop.products[:3])
    story = " ".join(
        f"The {word} was fine on day {n}, and I used it {n + 2} times." for n, word in enumerate(WORDS[:8])
    )
    own = {product: [row for row in shop.rows if row["product_id"] == product] for product in (first, second, third)}
    plain = {"votes": 0, "photos": ""}
    shop.rows.append(own[first][0] | plain | {"review_id": "story", "text": story, "posted_at": "2025-02-20"})
    shop.rows.append(own[second][0] | plain | {"review_id": "later", "text": "Soon.", "posted_at": "2025-03-03"})
    shop.export()
    assert shop.night("2025-03-01").counts["products_reranked"] == 12
    shop.set({"ranker": "auto", "model.pinned": Models(shop.workspace).current().id})

    def night(day, compared=True):
        shop.export()
        reranked = shop.night(day).counts["products_reranked"]
        if compared:
            assert_equals_a_run_from_nothing(shop, day)
        return reranked

    def reason():
        return shop.query("SELECT display_reason FROM top_reviews WHERE review_id = 'story'")[0][0]

    assert night("2025-03-02", compared=False) == 0
    assert night("2025-03-03", compared=False) == 1  # The later review has been posted.
    assert night("2025-03-22", compared=False) == 0
    assert reason().startswith("new")
    assert night("2025-03-23") == 1
    assert reason().startswith("one of the latest")

    # The story's own product has not changed, but its review now has an older twin elsewhere.
    shop.rows.append(own[third][0] | plain | {"review_id": "twin", "text": story, "posted_at": "2024-01-01"})
    assert night("2025-03-24") == 2
    assert shop.query("SELECT review_id FROM review_flags WHERE contains(evidence, 'twin')") == [("story",)]

    photo = next(row["photos"] for row in own[second] if row["photos"])
    Image.new("RGB", (64, 64), "black").save(shop.reviews_file.parent / photo)
    assert night("2025-03-25") == len({row["product_id"] for row in shop.rows if row["photos"] == photo})
    assert shop.flow("publish", as_of=date(2025, 3, 25), force=True).result().counts["products_reranked"] == 12


def test_a_changed_setting_redoes_exactly_the_stages_that_it_affects(shop):
    def work(**settings):
        counts = shop.night(settings=settings).counts
        return [counts[name] > 0 for name in ("texts_split_into_words", "words_embedded", "reviews_scored")]

    shop.set({"ranker": "premise"})
    assert work() == [True, True, True]
    shop.export([row | {"votes": int(row["votes"]) + 1} for row in shop.rows])
    assert work(**{"display.prior_votes": 1, "engine.workers": 1, "shards.part_rows": 9}) == [False, False, False]
    assert work(**{"network.top_k": 8}) == [False, False, True]
    assert work(**{"embedding.size": 8}) == [False, True, True]
    assert work(**{"text.max_tokens": 9}) == [True, True, True]


def test_clean_keeps_what_is_in_use_and_costs_the_next_night_nothing(shop):
    def parts():
        return sum(file.parent.name != "pasted" for file in shop.workspace.shards.rglob("*.parquet"))

    shop.set({"ranker": "premise"})
    shop.night("2025-03-01", settings={"text.max_tokens": 9})
    shop.night("2025-03-02")
    shop.export([*shop.rows, shop.rows[0] | {"review_id": "gone", "text": "Zyxwvut", "photos": "zyxwvut.jpg"}])
    shop.night("2025-03-03")
    shop.export(shop.rows[:-1])
    shop.night("2025-03-04")
    before, ranking = parts(), shop.query("FROM ranked_reviews ORDER BY ALL")

    shop.set({"clean.keep_models": 0})
    shop.clean()
    kept = [model.id for model in Models(shop.workspace).all() if model.card.ranker != "premise-zero"]
    assert kept == [*shop.last("model_id")]
    for stage in ("screened", "tokens", "words", "scores"):
        assert len((shop.workspace.shard_folder / stage).folders()) == 1
    assert set((shop.workspace.shard_folder / "catalogue").folders()) == {"shared", *shop.last("catalogue_id")}
    assert parts() < before / 2
    assert shop.query("FROM ranked_reviews ORDER BY ALL") == ranking
    counts = shop.night("2025-03-05").counts
    assert counts["texts_split_into_words"] == counts["words_embedded"] == counts["reviews_scored"] == 0


def test_clean_keeps_what_users_added_to_the_warehouse(shop):
    shop.night()
    shop.change("""
        CREATE SCHEMA mine; CREATE SEQUENCE ids; CREATE TYPE mood AS ENUM ('glad', 'sad');
        CREATE TABLE mine.teams (id INTEGER PRIMARY KEY DEFAULT nextval('ids'), feeling mood);
        CREATE TABLE mine.notes (team INTEGER REFERENCES mine.teams (id), note VARCHAR);
        INSERT INTO mine.teams (feeling) VALUES ('glad'); INSERT INTO mine.notes VALUES (1, 'kept');
        COMMENT ON TABLE mine.notes IS 'Ours'; CREATE INDEX by_note ON mine.notes (note);
        CREATE MACRO twice(n) AS 2 * n; CREATE VIEW best AS SELECT twice(count(*)) FROM top_reviews WHERE rank = 1""")
    shop.clean()
    assert shop.query("FROM mine.notes, mine.teams, best") == [(1, "kept", 1, "glad", 24)]
    assert shop.query("SELECT comment, index_count > 0 FROM duckdb_tables() WHERE table_name = 'notes'") == [
        ("Ours", True)
    ]
    assert shop.query("SELECT count(*) FROM duckdb_columns() WHERE table_name = 'runs' AND comment IS NULL") == [(0,)]
    assert int.from_bytes(shop.workspace.warehouse.read_bytes()[12:20], "little") == 64
    shop.change("""
        INSERT INTO mine.teams (feeling) VALUES ('sad');
        CREATE TABLE tree (id INTEGER PRIMARY KEY, parent INTEGER REFERENCES tree (id));
        INSERT INTO tree VALUES (1, NULL); INSERT INTO tree VALUES (2, 1)""")
    assert "refers to itself" in shop.command("clean", status=1).stderr
    assert shop.query("SELECT count(*) FROM tree") == [(2,)]


def test_disk_use_levels_off_without_anyone_cleaning(shop):
    draw, sizes = random.Random(0), []
    shop.set({"warehouse.keep_dates": 2, "clean.every_nights": 3})
    for night in range(12):
        for row in draw.sample(shop.rows, 40):
            row["text"] = some_text(draw)
        shop.export()
        shop.night(f"2025-03-{night + 1:02}")
        sizes.append((disk_use(shop.workspace)["shards"], len(list(shop.root.rglob("*")))))
    assert sizes[11][0] < 1.3 * sizes[2][0]
    assert sizes[11][1] == sizes[2][1] < sizes[10][1]
