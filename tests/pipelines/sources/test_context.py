"""reviewer_id and signals.columns, as they are read."""

import random
import sqlite3
from contextlib import closing

import pyarrow.parquet as pq
import pytest

from model.context.cells import unpacked
from model.errors import UserError
from pipelines.catalogue.ingest import ingest
from pipelines.catalogue.settings import ShardSettings
from pipelines.sources.context import ContextReading
from pipelines.sources.settings import SourceSettings
from pipelines.workspace.workspace import Workspace
from tests.files import ingested, values, write_csv


def source(folder, **columns):
    draw, count = random.Random(0), max(map(len, columns.values()))
    rows = [
        {"product_id": f"p{row % 2}", "review_id": f"r{row:03}", "text": "Fine.", "votes": draw.randrange(50)}
        | {"posted_at": f"{2000 + row // 12}-{1 + row % 12:02}-01"}
        | {name: cells[row] for name, cells in columns.items()}
        for row in range(count)
    ]
    return write_csv(folder / "reviews.csv", rows)


def reviewers(catalogue):
    return [reviewer for _, reviewer in sorted(values(catalogue, "review_id", "reviewer"))]


@pytest.mark.parametrize("name", ["reviewer_id", "reviewerID", "Customer ID", "author.steamid", "user_id"])
def test_a_reviewer_is_stored_as_a_hash_that_only_the_workspaces_key_gives(workspace, tmp_path, name):
    path = source(tmp_path, **{name: ["12", "12.0", "'12", "13", "0", "Anonymous", "", "7.65612E+16"]})
    first, *same, other = reviewers(ingested(workspace, path))[:4]
    assert (same, other != first) == ([first, first], True)
    assert reviewers(ingested(workspace, path, force=True)) == [first, first, first, other, *[None] * 4]
    assert reviewers(ingested(Workspace(tmp_path / "another"), path))[0] not in (first, None)


@pytest.mark.parametrize(
    ("name", "cell"),
    [("email", "a{}@example.com"), ("user_id", "a{}@example.com"), ("author_id", "192.0.2.{}"), ("author", "Name {}")],
)
def test_an_address_or_a_name_is_taken_only_when_asked(workspace, tmp_path, name, cell):
    path = source(tmp_path, **{name: [cell.format(number) for number in range(4)]})
    assert reviewers(ingested(workspace, path)) == [None] * 4
    assert len(set(reviewers(ingested(workspace, path, map={"reviewer_id": name})))) == 4


def test_another_key_has_the_sources_read_again_and_a_damaged_one_is_told(workspace, tmp_path):
    path = source(tmp_path, user_id=["a", "b", "c"])
    before = reviewers(ingested(workspace, path))
    workspace.reviewer_key.unlink()
    assert not set(before) & set(reviewers(ingested(workspace, path)))
    workspace.reviewer_key.write_bytes(b"")
    with pytest.raises(UserError, match=r"reviewers\.key is damaged\. Restore it"):
        ingested(workspace, path)


def test_only_the_named_columns_are_stored_and_a_changed_cell_is_followed(workspace, tmp_path):
    for hours in ("3", "40"):
        path = source(tmp_path, Hours=["1", hours, "2"], city=["Elmbury"] * 3)
        catalogue = ingested(workspace, path, buckets=1, columns=("hours",))
        cells = catalogue.reviews(0, ["own_cells"])["own_cells"]
        assert unpacked(cells, "Hours").to_pylist() == ["1", "2", hours]
        assert "elmbury" not in str(cells.to_pylist()).lower()


DRAW = random.Random(1)
NOISE = [DRAW.randrange(30) for _ in range(80)]


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("funny_votes", NOISE, "a result of the votes"),
        ("weighted_vote_score", NOISE, "a result of the votes"),
        ("commentCount", NOISE, "a result of the votes"),
        ("order_id", NOISE, "an id"),
        ("number", DRAW.sample(range(5000, 5080), 80), "an id"),
        ("user_id", NOISE, "the reviewer's id"),
        ("last_played", [1_600_000_000 + 9999 * one for one in NOISE], "a date"),
        ("bought", [f"2020-01-{1 + one:02}" for one in NOISE], "a date"),
        ("days_online", [9000 - 30 * row for row in range(80)], "follows the order of posted_at"),
        ("contact", [f"a{one}@example.com" for one in NOISE], "a person"),
        ("author", [f"Name {one}" for one in NOISE], "a person"),
        ("first_name", [f"Name {one}" for one in NOISE], "a person"),
        ("extra", [f"+4917100000{one:02}" for one in NOISE], "a person"),
        ("channel", ["web"] * 79 + ["a@example.com"], "a person"),
        ("customer_number", NOISE, "an id"),
        ("reply_count", NOISE, "a result of the votes"),
        ("bought_on", [f"March {1990 + one}" for one in NOISE], "a date"),
        ("days_since_review", NOISE, "a date"),
        ("remark", [f"word{row}" for row in range(80)], "no number, category or truth value"),
    ],
)
def test_a_column_that_would_mislead_is_refused_with_the_reason(workspace, tmp_path, name, cells, reason):
    with pytest.raises(UserError, match=rf"signals.columns names '{name}' .* but .*{reason}.* Take it out"):
        ingested(workspace, source(tmp_path, **{name: cells}), columns=(name,))


def test_the_votes_under_another_name_and_a_missing_column_are_refused(workspace, tmp_path):
    path = source(tmp_path, votes=NOISE, merit=[10 * one for one in NOISE])
    with pytest.raises(UserError, match="follows the order of votes"):
        ingested(workspace, path, columns=("merit",))
    with pytest.raises(UserError, match=r"signals.columns names 'hours', which .* lacks. Its columns are"):
        ingested(workspace, path, columns=("hours",))


def test_columns_that_only_sound_like_those_are_read(workspace, tmp_path):
    truths, kinds = [one % 2 == 0 for one in NOISE], [f"kind {one % 4}" for one in NOISE]
    columns = {
        **dict.fromkeys(["member", "email_verified", "like_new"], truths),
        **dict.fromkeys(["member_tier_name", "sleep_position", "room_view"], kinds),
        **dict.fromkeys(["user_level", "seat_row"], NOISE),
        "app_version": [f"4.2.{10 + one % 5}" for one in NOISE],
        "price": [f"19{one:02}.10" for one in NOISE],
    }
    catalogue = ingested(workspace, source(tmp_path, **columns), columns=tuple(columns))
    assert catalogue.contents.review_files[0].signals == dict.fromkeys(columns, True)


def test_a_column_that_has_passed_is_not_refused_for_a_small_later_file(workspace, tmp_path):
    (tmp_path / "later").mkdir()
    first = source(tmp_path, colour=[f"shade {row % 100}" for row in range(400)])
    later = source(tmp_path / "later", colour=[f"shade {row}" for row in range(60)])
    ingested(workspace, first, columns=("colour",))
    assert ingested(workspace, first, later, columns=("colour",)).size == 400


def test_a_borrowed_models_column_is_left_unread_if_it_holds_addresses_here(workspace, tmp_path):
    sources = SourceSettings(reviews=[str(source(tmp_path, plan=["a@example.com", "b@example.com"]))])
    catalogue = ingest(workspace, sources, ShardSettings(), context=ContextReading(of_model=("plan",)))
    assert "example" not in str(values(catalogue, "own_cells"))
    assert "'plan' is not read, since it names or locates a person" in catalogue.contents.notes[0]


def test_two_columns_that_may_hold_the_reviewer_stop_no_night(workspace, tmp_path):
    path = source(tmp_path, **{"customer_id": ["1", "2", "3"], "Customer ID": ["a", "b", "c"]})
    assert reviewers(ingested(workspace, path)) == [None] * 3


def test_a_tables_copy_has_hashes_and_follows_the_setting(workspace, tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database, database:
        database.execute("CREATE TABLE reviews (id INTEGER PRIMARY KEY, sku, body, user_id, updated)")
        database.executemany("INSERT INTO reviews VALUES (?, 'mug', 'Fine.', ?, 1)", [(1, "zq1xk"), (2, "zq2xk")])
    sources = SourceSettings(reviews=[str(tmp_path / "shop.db")], changed_at="updated")
    with pytest.raises(UserError, match="names 'tier', which"):
        ingest(workspace, sources, ShardSettings(), context=ContextReading(wanted=("tier",), of_model=("tier",)))
    catalogue = ingest(workspace, sources, ShardSettings(), context=ContextReading(of_model=("tier",)))
    assert len(set(reviewers(catalogue)) - {None}) == 2
    (copy,) = workspace.copies.glob("*.parquet")
    assert "zq1xk" not in str(pq.read_table(copy).to_pylist())
