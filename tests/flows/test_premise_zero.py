"""Nights without votes, on small encoders: what moves a score, and what is computed again."""

import pytest

from pipelines.registry.models import Models

PRODUCT = "synthetic-000"
WORK = ("texts_screened", "reviews_scored", "texts_embedded", "photos_encoded")
NEW_TEXT = "The hinge squeaked for a week until I oiled it. Since then it has been silent, and it closes firmly too."


@pytest.fixture
def shop(shop, tiny_encoders):
    shop.add_photos()
    shop.export([row | {"votes": ""} for row in shop.rows])
    shop.set({"ranker": "auto"} | tiny_encoders)
    return shop


def work(summary):
    return [summary.counts[name] for name in WORK]


def test_auto_ranks_without_votes_and_a_second_night_computes_nothing(shop):
    first = shop.night("2025-03-01")
    ranker, reason, flags = shop.last("ranker, ranker_reason, flags")
    assert (ranker, reason[:13], flags) == ("premise-zero", "too few votes", None)
    assert min(work(first)) > 0
    assert not {"tokens", "words", "regions"} & shop.stages()
    scores = shop.scores()

    assert work(shop.night("2025-03-02")) == [0, 0, 0, 0]
    assert shop.scores() == scores
    shop.night("2025-03-03", settings={"encoders.enabled": False})
    assert {product for (product, _), _ in shop.scores().items() - scores.items()} == {key[0] for key in scores}


def test_a_new_review_moves_no_other_product_until_the_statistics_are_fitted_again(shop):
    shop.night("2025-03-01")
    before, model = shop.scores(), shop.last("model_id")
    shop.export([*shop.rows, shop.rows[0] | {"review_id": "new", "text": f"{NEW_TEXT} {shop.rows[1]['text']}"}])
    counts = shop.night("2025-03-02").counts
    assert [counts[name] for name in WORK] == [1, 1, 1, 0]
    assert {product for (product, _), _ in shop.scores().items() - before.items()} == {PRODUCT}
    assert shop.last("model_id") == model

    assert "were fitted on today's reviews" in shop.command("train").stdout
    shop.night("2025-03-03")
    refitted = shop.last("model_id")
    assert refitted != model
    shop.command("models", "--rollback")
    shop.night("2025-03-04", settings={"ranker": "premise-zero"})
    assert shop.last("model_id") == model
    shop.flow("train").result()
    shop.night("2025-03-05")
    assert shop.last("model_id") == refitted


@pytest.mark.parametrize("ranker", ["premise-zero", "premise-plus"])
def test_no_date_vote_id_or_row_order_moves_a_score(shop, ranker):
    shop.stock(12, photos=True)
    shop.night("2025-03-01", settings={"ranker": ranker})
    before = shop.scores()
    shop.set({"model.pinned": Models(shop.workspace).current().id})

    def moved(row):
        votes = 5000 // len(row["text"])
        return row | {"review_id": row["review_id"][::-1], "votes": votes, "posted_at": f"2023-05-{votes % 28 + 1:02}"}

    shop.export([moved(row) for row in reversed(shop.rows)])
    counts = shop.night("2025-03-02", skip_guards=True).counts
    assert (counts["products_reranked"], counts["texts_embedded"]) == (12, 0)
    assert {(product, review[::-1]): score for (product, review), score in shop.scores().items()} == before

    for row in (*shop.rows, *shop.products):
        row["product_id"] = row["product_id"][::-1]
    shop.export()
    shop.night("2025-03-03", skip_guards=True)
    renamed = {(product[::-1], review[::-1]): score for (product, review), score in shop.scores().items()}
    assert renamed == pytest.approx(before, abs=1e-4)


def test_the_smallest_and_oddest_products_are_ranked_and_so_is_a_shop_without_a_word(shop):
    photo = next(row["photos"] for row in shop.rows if row["photos"])
    shop.products = [{"product_id": "odd", "title": ""}]
    shop.export([{"product_id": "odd", "text": text, "photos": photo} for text in ("!", "👍", "")])
    assert shop.night().flags == []
    assert shop.query("SELECT count(*) FROM top_reviews WHERE isfinite(score)") == [(3,)]
    assert "not accounted for" not in shop.command("explain", "odd").stdout

    rows = [
        {"product_id": "one", "text": "It is the only review of this product, which has no description."},
        *({"product_id": "odd", "text": text} for text in ("!", "👍", "好" * 50_000, "blah blah blah")),
        {"product_id": "pictured", "text": "", "photos": photo},
    ]
    shop.export(rows)
    assert shop.night().flags == []
    assert shop.query("SELECT count(*) FROM top_reviews WHERE isfinite(score)") == [(len(rows),)]
    for product in ("one", "odd", "pictured"):
        assert "not accounted for" not in shop.command("explain", product).stdout


def test_a_backfill_and_the_stages_one_by_one_give_the_nights_scores(shop):
    for flow in ("ingest", "score", "publish"):
        shop.flow(flow).result()
    by_stages = shop.query("SELECT product_id, review_id, score, display_rank FROM ranked_reviews ORDER BY ALL")
    assert work(shop.night()) == [0, 0, 0, 0]
    assert "dates_ranked 1" in shop.command("backfill", "--from", "2025-01-01", "--to", "2025-01-01").stdout
    every_date = "SELECT DISTINCT product_id, review_id, score, display_rank FROM ranked_reviews ORDER BY ALL"
    assert shop.query(every_date) == by_stages
