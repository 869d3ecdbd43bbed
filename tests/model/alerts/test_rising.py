"""Complaints that grow, in synthetic reviews whose other complaints stay as they are."""

import random
from datetime import datetime, timedelta

import pytest

from tests.discussed import Discussed

USUAL = [f"The {thing} is {{}}" for thing in ("battery", "sound", "price", "lid", "handle", "cord")]
ENDINGS = ["for us", "as ever", "by now", "at home", "at work", "all day", "I think", "once more"]
DEFECT = "Terrible, its gasket crumbles {}."


def reviews(seed=0, planted=0, count=120, **columns):
    """One review a week. The planted ones are the latest."""
    draw = random.Random(seed)
    verdicts = draw.choices(["excellent", "terrible"], [2, 1], k=count)
    texts = [f"{draw.choice(USUAL).format(verdict)} {draw.choice(ENDINGS)}." for verdict in verdicts]
    rows = [{"text": text} for text in texts] + [{"text": DEFECT.format(end)} | columns for end in ENDINGS[:planted]]
    return [{"posted_at": datetime(2023, 1, 1) + timedelta(weeks=week)} | row for week, row in enumerate(rows)]


def test_five_reviews_of_a_new_defect_are_a_rise_without_a_topic_or_stars():
    found = Discussed(reviews(planted=5))
    assert sorted(found.rows("rising", "quote")) == sorted(map(DEFECT.format, ENDINGS[:5]))
    assert set(found.rows("rising", "label")) in ({"gasket"}, {"crumbles"})
    assert found.rows("rises", "chance")[0] < 0.001


def test_with_dates_shuffled_few_products_have_one():
    rows = []
    for seed in range(40):
        own = reviews(seed, planted=5, count=60)
        times = random.Random(seed).sample([row["posted_at"] for row in own], len(own))
        rows += [row | {"product_id": str(seed), "posted_at": time} for row, time in zip(own, times, strict=True)]
    tables = Discussed(rows).tables
    assert len(tables["rises"]) > 20
    assert len(tables["rising"]["product_id"].unique()) <= 2


@pytest.mark.parametrize("columns", [{"posted_at": None}, {"is_hidden": True}, {"is_held_back": True}])
def test_undated_hidden_and_flagged_reviews_are_no_rise(columns):
    assert Discussed(reviews(planted=5, **columns)).rows("rising", "quote") == []


def test_a_product_without_a_past_has_none():
    at_once = [row | {"posted_at": datetime(2025, 1, 1)} for row in reviews(planted=5)]
    assert Discussed(at_once).rows("rising", "quote") == []
    assert Discussed(reviews(planted=5, count=0)).rows("rising", "quote") == []


@pytest.mark.filterwarnings("error")
def test_a_steady_complaint_is_no_rise_where_most_reviews_share_one_date():
    texts = ["The battery is terrible.", "The sound is excellent.", "I love the lid."] * 20
    rows = [{"text": text, "posted_at": datetime(2023 + (row >= 6), 1, 1)} for row, text in enumerate(texts)]
    found = Discussed(rows)
    assert (found.rows("rising", "quote"), found.rows("rises", "chance")) == ([], [1])


def test_a_rise_does_not_depend_on_the_products_beside_it():
    rows, other = reviews(planted=5), [row | {"product_id": "other"} for row in reviews(1, planted=4)]
    columns = "rising", "review_id", "label", "chance"
    assert Discussed([*other, *rows]).rows(*columns) == Discussed(rows).rows(*columns)
