"""Workspaces that releases wrote must open whole. Never make an archive here again: add one for a new format.

Each holds a small synthetic catalogue with photos under shop/, ranked as of 2025-01-01 by the ranker in its settings:
premise in format 1, and premise-plus since. Earlier dates were ranked by other rankers, or backfilled. Format 4 also
holds a study. Format 5 holds its own small encoders, and a date that premise-zero ranked.
Format 6 also holds topics, variants and overrides. Format 7 is ranked by premise-zero without photos, and holds a
control, a history of votes, and the checksums of cards, manifests and footers. Format 8 is like it, with versions
that two dates share, and a catalogue with ledgers. In format-8-patches, the catalogue's parts have patches.
Format 9 has a disclosure, a masked address and a hide whose review has gone.
format-9-models-4 is ranked by premise-plus, and has state.json.
format-10-models-5 is ranked by premise-plus with its own small encoders, and holds a reader and topics of format 2.
format-10-models-6 is like it without photos, and its model has a network, records of reviewers and two own columns.
format-12 is ranked by premise-zero, with topics of format 3, topics.csv, an alert, and a delivered folder and tables.
delivered/format-8 is a small shop without ids, whose texts are unclean, with overrides and a delivered table.
delivered/format-8-rules-1 is another, read by usual names only, whose texts stand in lists.
An archive needs guards.stale_days = 0, since its sources never change.
"""

import csv
import shutil
import sqlite3
from contextlib import closing

import pytest

from model.zero.matching import MATCH_SIGNALS
from pipelines.registry.models import Models
from pipelines.registry.topics import StoredTopics
from tests.archives import STORED, unpacked
from tests.processes import query
from tests.tiny_encoders import as_options

SCORES = "SELECT score FROM ranked_reviews WHERE as_of = '{}' ORDER BY product_id, review_id"
REVIEWS = "SELECT product_id, review_id FROM top_reviews"
TOPICS = "SELECT product_id, topic_id, label FROM topics ORDER BY ALL"
MODELS = "SELECT DISTINCT model_id FROM runs ORDER BY ALL"
# Between them, these have every kind of model.
WITH_OTHER_RANKERS = ("format-2", "format-5")
# These were ranked with signals of a match that have since been replaced. The rest of each score stays.
WITH_OLDER_MATCHES = ("format-5", "format-6")
OTHER_REASONS = f"SELECT product_id, review_id, reason, contribution FROM reasons WHERE reason NOT IN {MATCH_SIGNALS}"
STUDY_TABLES = "SELECT table_name FROM duckdb_tables() WHERE starts_with(table_name, 'study_')"


def delivered(workspace):
    with closing(sqlite3.connect(workspace / "storefront.db")) as storefront:
        return dict(storefront.execute("SELECT review_id, text FROM premise_reviews ORDER BY product_id, display_rank"))


def other_reasons(workspace):
    return {(product, review, reason): added for product, review, reason, added in query(workspace, OTHER_REASONS)}


@pytest.mark.parametrize("name", sorted(file.name.partition(".")[0] for file in STORED.glob("*.tar.xz")))
def test_a_stored_workspace_upgrades_and_ranks_to_the_same_scores(name, tmp_path, premise, tiny_encoders):
    """The caches of texts are removed, so that the stored model must give the scores anew."""
    unpacked(name, tmp_path)
    then, models = query(tmp_path, SCORES.format("2025-01-01")), query(tmp_path, MODELS)
    assert len(set(then)) > 50
    others = query(tmp_path, "SELECT as_of, ranker FROM runs WHERE as_of < '2025-01-01'")
    studies = {name: query(tmp_path, f"FROM {name} ORDER BY ALL") for (name,) in query(tmp_path, STUDY_TABLES)}
    for stage in ("screened", "tokens", "words", "scores"):
        shutil.rmtree(tmp_path / "shards" / stage, ignore_errors=True)
    # An older workspace names no encoders, and the default ones are slow.
    encoders = [] if "[encoders]" in (tmp_path / "premise.toml").read_text() else as_options(tiny_encoders)

    def scores(as_of):
        return [score for (score,) in query(tmp_path, SCORES.format(as_of))]

    if name in WITH_OLDER_MATCHES:
        stored = other_reasons(tmp_path)
        premise("rank", "--as-of", "2025-01-02", "--set", "warehouse.explained_reviews=99", workspace=tmp_path)
        now = other_reasons(tmp_path)
        assert len(stored) > 200
        assert {key: now.get(key) for key in stored} == pytest.approx(stored, abs=1e-4)
    else:
        premise("rank", "--as-of", "2025-01-02", *encoders, workspace=tmp_path)
        assert scores("2025-01-02") == pytest.approx(scores("2025-01-01"), abs=1e-4)
    assert query(tmp_path, SCORES.format("2025-01-01")) == then
    assert "not accounted for" not in premise("explain", "synthetic-000", *encoders, workspace=tmp_path).stdout
    for as_of, ranker in others if name in WITH_OTHER_RANKERS else []:
        expected = scores(as_of)
        premise("rank", "--as-of", as_of, *encoders, "--set", f"ranker={ranker}", workspace=tmp_path)
        assert name in WITH_OLDER_MATCHES or scores(as_of) == pytest.approx(expected, abs=1e-4)
    assert query(tmp_path, MODELS) == models
    assert query(tmp_path, "SELECT count(*) > 0 FROM star_mix") == [(True,)]
    assert {name: query(tmp_path, f"FROM {name} ORDER BY ALL") for name in studies} == studies


def test_format_5_is_read_before_any_night_and_keeps_its_reviews(tmp_path, premise):
    unpacked("format-5", tmp_path)
    then = query(tmp_path, REVIEWS)
    assert len(premise("export", "--top", 99, workspace=tmp_path).stdout.splitlines()) > len(then)
    assert "is shown at place 1" in premise("explain", "synthetic-000", workspace=tmp_path).stdout
    premise("report", workspace=tmp_path)

    premise("rank", "--as-of", "2025-01-01", workspace=tmp_path)
    assert sorted(query(tmp_path, REVIEWS)) == sorted(then)


def ids_of(topics):
    """The archives' encoders understand nothing, so only some of their ids can still name a topic."""
    return {topic_id for _, topic_id, _ in topics}


def test_format_6_keeps_its_topics_until_a_night_and_then_its_overrides_and_variants(tmp_path, premise):
    unpacked("format-6", tmp_path)
    then = query(tmp_path, TOPICS)
    assert len(then) > 20
    assert "Our page is" in premise("versus", "votes", workspace=tmp_path).stdout
    assert query(tmp_path, TOPICS) == then

    assert "topics_fitted" in premise("rank", "--as-of", "2025-01-02", workspace=tmp_path).stdout
    assert ids_of(then) & ids_of(query(tmp_path, TOPICS))
    pages = list(csv.DictReader(premise("export", "--top", 99, workspace=tmp_path).stdout.splitlines()))
    places = {(row["product_id"], row["review_id"]): row["display_rank"] for row in pages}
    assert places["synthetic-000", "r01"] == "2"
    assert ("synthetic-001", "r00") not in places
    shared = {row["review_product_id"] for row in pages if row["product_id"] == "synthetic-unreviewed"}
    assert shared == {"synthetic-loud", "synthetic-tinny"}


def test_format_7_keeps_its_arms_and_its_history_of_votes(tmp_path, premise):
    unpacked("format-7", tmp_path)
    arms = "SELECT product_id, arm FROM product_arms WHERE as_of = (SELECT max(as_of) FROM runs) ORDER BY ALL"
    kept = arms, "FROM vote_history ORDER BY ALL"
    then = [query(tmp_path, text) for text in kept]
    assert {arm for _, arm in then[0]} == {"ranked", "control"}
    premise("rank", "--as-of", "2025-01-02", "--set", "report.nightly=true", workspace=tmp_path)
    assert [query(tmp_path, text) for text in kept] == then
    assert "From 2024-12-20 to 2025-01-02" in (tmp_path / "report.html").read_text()


def test_format_8_keeps_the_dates_that_share_versions(tmp_path, premise):
    unpacked("format-8", tmp_path)
    ranks = "FROM ranked_reviews WHERE as_of <= '2025-01-01' ORDER BY ALL"
    then = query(tmp_path, ranks)
    assert query(tmp_path, "SELECT count(*) FROM stored_ranks")[0][0] < 0.75 * len(then)
    premise("rank", "--as-of", "2025-01-02", "--set", "display.balanced=false", workspace=tmp_path)
    premise("clean", workspace=tmp_path)
    assert query(tmp_path, ranks) == then


@pytest.mark.parametrize("first", ["rank", "publish", "deliver"])
def test_format_8_keeps_its_ids_its_overrides_and_its_delivered_table(tmp_path, premise, first):
    unpacked("delivered/format-8", tmp_path)
    then = delivered(tmp_path)
    source = tmp_path / "shop" / "reviews.csv"
    source.write_text(source.read_text().replace("theif", "thief"))
    premise(first, workspace=tmp_path)
    assert "Flagged" not in premise("rank", workspace=tmp_path).stdout
    now = delivered(tmp_path)
    assert [then[review_id] for review_id in then.keys() - now.keys()] == ["Words that a moderator has denied"]
    assert now.keys() < then.keys()
    assert list(now.values()) == [
        "It isn't loud.",
        "[This review was collected as part of a promotion.] Very quiet.",
        "Fine.",
        "Boils fast, and it's quiet.",
        "The lid came loose. Write to [e-mail address] or ring [phone number].",
    ]


def test_overrides_follow_the_reviews_whose_ids_the_first_rules_derived_otherwise(tmp_path, premise):
    unpacked("delivered/format-8-rules-1", tmp_path)
    then = delivered(tmp_path)
    assert "Flagged" not in premise("rank", workspace=tmp_path).stdout
    now = delivered(tmp_path)
    assert list(now.values()) == ["It boils a litre in three minutes, and the handle stays cool", *[*then.values()][1:]]
    assert [*now][1:] == [*then][1:]


def test_format_9_knows_a_hidden_review_that_comes_back_under_another_id(tmp_path, premise):
    unpacked("format-9", tmp_path)
    with (tmp_path / "shop" / "reviews.csv").open("a") as file:
        file.write("synthetic-001,back,The clerk of the Elm Street branch is a thief,1,2024-09-02,0,\n")
    premise("rank", "--as-of", "2025-01-02", workspace=tmp_path)
    assert query(tmp_path, "SELECT review_id FROM review_overrides") == [("back",)]
    assert query(tmp_path, "SELECT review_id FROM top_reviews WHERE incentivized") == [("gift",)]


def test_format_10_keeps_its_reader_what_that_has_read_and_until_a_night_its_topics(tmp_path, premise):
    unpacked("format-10-models-5", tmp_path)
    then, readers = query(tmp_path, TOPICS), sorted(tmp_path.glob("models/*/reading/*.safetensors"))
    assert (len(readers) > 0, len(then) > 20) == (True, True)
    assert "texts_embedded 0" in premise("embed", workspace=tmp_path).stdout
    premise("clean", workspace=tmp_path)
    assert query(tmp_path, TOPICS) == then

    for stage in ("passages", "sentence-vectors", "topics"):
        shutil.rmtree(tmp_path / "shards" / stage, ignore_errors=True)
    premise("ingest", workspace=tmp_path)  # The photos have moved.
    premise("publish", "--force", "--as-of", "2025-01-02", workspace=tmp_path)
    assert sorted(tmp_path.glob("models/*/reading/*.safetensors")) == readers
    assert ids_of(then) & ids_of(query(tmp_path, TOPICS))
    before, after = ([score for (score,) in query(tmp_path, SCORES.format(f"2025-01-0{day}"))] for day in (1, 2))
    # On another CPU, a vector may round to the next step.
    assert after == pytest.approx(before, abs=0.01)


def test_format_12_opens_its_topics_knows_its_alert_and_delivers_to_its_folder(tmp_path, premise):
    stored = StoredTopics.within(Models(unpacked("format-12", tmp_path)).current().folder)
    (topics,) = stored.load().sets.values()
    assert [list(topics.ids)] == stored.card.labels != [[]]
    assert len(topics.topic_of_term) == len(topics.vocabulary.terms)

    (tmp_path / "site/products/synthetic-000.html").unlink()
    premise("publish", "--force", "--as-of", "2025-01-02", workspace=tmp_path)
    assert query(tmp_path, "SELECT DISTINCT is_new FROM complaint_alerts WHERE review_id = 'hazard'") == [(False,)]
    assert "Limescale" in (tmp_path / "site/products/synthetic-000.html").read_text()


def test_models_6_keeps_its_records_and_columns(tmp_path, premise):
    unpacked("format-10-models-6", tmp_path)
    of_context = f"{OTHER_REASONS} AND (reason LIKE 'reviewer%' OR reason LIKE 'column%') ORDER BY ALL"
    then = query(tmp_path, of_context)
    assert {reason for _, _, reason, _ in then} == {"reviewer's record", "column hours_used", "column tier"}
    premise("ingest", "--force", workspace=tmp_path)
    premise("publish", "--force", "--as-of", "2025-01-02", workspace=tmp_path)
    now = query(tmp_path, of_context)
    # Only the reviews on a page have reasons, and a page may change with the release.
    in_both = {row[:2] for row in then} & {row[:2] for row in now}
    assert [row for row in now if row[:2] in in_both] == [row for row in then if row[:2] in in_both]
    assert len(in_both) > 50
