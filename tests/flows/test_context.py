"""Nights that learn from reviewers' records and from the shop's own columns."""

import random

import numpy as np
import pytest

from flows.settings.study_plan import StudyPlan
from model.context.records import RECORDS, Records
from model.labels import split_of
from pipelines.registry.models import Models
from tests.flows.shop import Shop
from tests.flows.test_erasure import parts_with
from tests.reviewers import COLUMNS, reviewed, reviewer_id

pytestmark = pytest.mark.slow

NDCG = "SELECT value FROM metrics WHERE ranker = '{}' AND split = 'test' AND metric = 'ndcg@5' ORDER BY as_of DESC"
SETTINGS = {
    "ranker": "premise-plus",
    "signals.columns": list(COLUMNS),
    "sources.products": None,
    "guards.enabled": False,
}


def opened(shop, rows, **changes):
    shop.set(SETTINGS | changes)
    shop.export(rows)
    shop.night("2025-01-01")
    return Models(shop.workspace).current()


def records_of(model):
    return Records.load(model.folder / RECORDS)


@pytest.mark.parametrize("ranker", ["premise-plus", "lambdamart"])
def test_context_is_learned_and_explained_and_no_id_is_kept(shop, ranker):
    rows = reviewed()
    more = {"export.to": "pages", "report.nightly": True, "warehouse.explained_reviews": 99}
    model = opened(shop, rows, ranker=ranker, **more)
    assert model.card.context == ["reviewer's record", "column hours_used", "column tier"]
    assert shop.query(NDCG.format(ranker))[0][0] > shop.query(NDCG.format("length"))[0][0] + 0.2

    scores = shop.scores()
    sums = shop.query("SELECT product_id, review_id, sum(contribution) FROM reasons GROUP BY ALL")
    assert {(product, review): total for product, review, total in sums} == pytest.approx(scores, abs=1e-4)
    with_record = shop.query("SELECT product_id, review_id FROM reasons WHERE reason = 'reviewer''s record'")
    latest_first = sorted(rows, key=lambda row: row["posted_at"], reverse=True)
    firsts = {row["customer_id"]: (row["product_id"], row["review_id"]) for row in latest_first}
    assert len(with_record) > 500
    assert not set(firsts.values()) & set(with_record)

    explained = shop.command("explain", *with_record[0]).stdout
    assert "votes than usual" in explained
    assert "not accounted for" not in explained
    assert "reviewer's" not in shop.command("draft", "p1", "The lid closes well.").stdout
    assert "earlier reviews of other products" in shop.workspace.report.read_text()
    assert list((shop.root / "pages").rglob("*.json"))
    assert not set().union(*(parts_with(reviewer_id(number), shop.root) for number in (0, 1)))


def test_context_that_dev_does_not_bear_out_is_left_out(shop):
    model = opened(shop, reviewed(matters=False))
    assert (model.card.context, (model.folder / RECORDS).exists()) == ([], False)


def test_the_votes_of_dev_and_test_products_change_no_record(shop):
    rows = reviewed()
    before = opened(shop, rows)
    judged = [row for row in rows if split_of(row["product_id"]) != "train"]
    votes = [row["votes"] for row in judged]
    for row, shuffled in zip(judged, random.Random(0).sample(votes, len(votes)), strict=True):
        row["votes"] = shuffled
    shop.export(rows)
    # lambdamart decides on context without dev, which no longer shows a gain.
    shop.command("train", "--set", "ranker=lambdamart")
    after = Models(shop.workspace).current()
    assert after.card.ranker == "lambdamart"
    assert len(records_of(after).marks) == len(rows) - len(judged)
    assert records_of(after).as_bytes() == records_of(before).as_bytes()


def test_a_vote_moves_no_score_and_a_changed_cell_only_its_own(shop):
    rows = reviewed()
    opened(shop, rows)
    before = shop.scores()
    changed = next(row for row in rows if row["tier"] == "silver")
    changed["tier"] = "gold"
    for row in rows[100:200]:
        row["votes"] += 50
    shop.export(rows)
    shop.night("2025-01-02")
    moved = {key: score - before[key] for key, score in shop.scores().items() if score != before[key]}
    assert list(moved) == [(changed["product_id"], changed["review_id"])]
    assert min(moved.values()) > 0


def test_records_and_columns_travel_with_the_model(shop, tmp_path, premise):
    model = opened(shop, reviewed())
    other = Shop(tmp_path / "another shop", premise)
    other.set({"sources.products": None, "guards.enabled": False})
    other.export([row | {"votes": 0} for row in shop.rows])
    other.night("2024-12-31")
    other.command("rank", other.reviews_file, "--model", shop.root, "--as-of", "2025-01-01")
    assert other.scores() == shop.scores()

    other.workspace.reviewer_key.unlink()
    assert f"The records of {model.id} were made with another" in other.command("rank").stderr
    other.clean()
    assert records_of(Models(other.workspace).current()).as_bytes() == records_of(model).as_bytes()

    own_key = other.workspace.reviewer_key.read_bytes()
    other.command("rank", other.reviews_file, "--model", shop.root, "--where", "false", status=1)
    assert other.workspace.reviewer_key.read_bytes() == own_key


def test_clean_erases_a_reviewer_who_is_gone_and_moves_no_score(shop):
    model = opened(shop, reviewed())
    known = np.unique(records_of(model).reviewers)
    shop.export([row for row in shop.rows if row["customer_id"] != reviewer_id(4)])
    shop.night("2025-01-02")
    before = shop.scores()
    shop.clean()
    (gone,) = np.setdiff1d(known, records_of(model).reviewers)
    assert not parts_with(str(gone), shop.root)

    shop.command("publish", "--force", "--as-of", "2025-01-03")
    assert shop.scores() == before


def test_inspect_suggests_the_columns_that_may_be_learned_from(shop):
    rows = [row | {"funny_votes": 1, "email": "a@example.com", "shelf": row["product_id"]} for row in reviewed(8)]
    shop.export(rows)
    assert """--set 'signals.columns=["hours_used", "tier"]'""" in shop.command("inspect", shop.reviews_file).stdout


def test_a_study_reports_context_as_a_group(shop):
    shop.set(SETTINGS)
    shop.export(reviewed())
    shop.flow("study", plan=StudyPlan(without=["han", "bert"])).result()
    gains = shop.query("SELECT change, value FROM study_ablations WHERE name = 'context' AND metric = 'pearson'")
    assert {change for change, gain in gains if gain > 0.2} == {"added", "removed"}
