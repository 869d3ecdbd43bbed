"""What stops, flags and announces a night, and when it retrains."""

import json

import httpx
import pytest

from pipelines.registry.models import CARD, Models
from tests.files import write_csv


def shrink(shop):
    shop.export(shop.rows[:72])
    return "shrank from 144 reviews to 72, by 50%"


def spoil(shop):
    shop.export([row | {"text": ""} if number < 30 else row for number, row in enumerate(shop.rows)])
    return "rejects rose from 0 (0% of the rows) to 30 (21%), mostly as 'no text, title or photo'"


def go_stale(shop):
    shop.products[0]["title"] = "The product feed goes on"
    write_csv(shop.products_file, shop.products)
    shop.set({"guards.stale_days": 1e-7})
    return "the sources are stale"


@pytest.mark.parametrize("harm", [shrink, spoil, go_stale])
def test_broken_sources_leave_yesterdays_ranking_unless_the_guards_are_skipped(shop, messages, harm):
    shop.night("2025-03-01")
    numbers = harm(shop)
    before = shop.workspace.warehouse.read_bytes()
    for flow in ("nightly-rank", "publish"):
        state = shop.flow(flow)
        assert state.is_failed()
        assert numbers in state.message
        assert "--skip-guards" in state.message
    assert shop.workspace.warehouse.read_bytes() == before
    assert [message["subject"] for message in messages] == [
        f"premise-rank: {f} failed" for f in ("nightly-rank", "publish")
    ]
    assert numbers in messages[0]["body"]

    assert shop.flow("nightly-rank", skip_guards=True).name == "Flagged"
    assert numbers in shop.last("flags")[0]


def test_sources_that_a_guard_refused_cost_no_shards(shop):
    shop.night("2025-03-01")
    rows, numbers = shop.rows, shrink(shop)
    shop.flow("nightly-rank")
    assert numbers in shop.command("clean", status=1).stderr
    shop.export(rows)
    assert shop.night("2025-03-02").counts["reviews_scored"] == 0


def test_what_is_usual_passes_the_guards(shop, messages):
    shop.night("2025-03-01")
    shop.night("2025-03-02")
    shop.change("UPDATE runs SET sources_changed_at = sources_changed_at - INTERVAL 9 DAYS")
    shop.export()  # The same reviews, exported again.
    shop.night("2025-03-03")
    (shop.reviews_file.with_name("reviews-2.csv")).write_bytes(shop.reviews_file.read_bytes())
    shop.set({"sources.reviews": ["../files/reviews*.csv"]})
    assert shop.night("2025-03-04").counts["rows_rejected"] == 144
    assert shop.query("SELECT DISTINCT flags FROM runs") == [(None,)]
    assert messages == []


def test_a_drop_in_ndcg_is_published_and_flagged(shop, messages):
    def vote(sign):
        shop.export([row | {"votes": 9 if sign * (len(row["text"]) - 110) > 0 else 1} for row in shop.rows])

    vote(+1)
    shop.night("2025-03-01")
    vote(-1)
    state = shop.flow("nightly-rank")
    run_id, flags = shop.last("run_id, flags")
    assert "dropped from 100.0 (2025-03-01) to" in flags
    assert state.is_completed()
    seen = httpx.get(f"{shop.environment['PREFECT_API_URL']}/flow_runs/{run_id}").json()["state"]
    assert (seen["name"], seen["message"]) == ("Flagged", flags)
    assert [message["subject"] for message in messages] == ["premise-rank: nightly-rank is flagged"]
    assert shop.flow("nightly-rank").name == "Completed"


def test_a_broken_setting_is_announced_too(shop, messages):
    shop.set({"rankr": "length"})
    assert shop.flow("nightly-rank").is_failed()
    assert "did you mean ranker" in messages[0]["body"]


def revote(shop, share):
    voted = [row for row in shop.rows if int(row["votes"])]
    for row in voted[: round(share * len(voted))]:
        row["votes"] = 1 if int(row["votes"]) > 1 else 9
    shop.export()


def test_a_share_of_new_labels_retrains_and_nights_remove_only_their_own_models(shop):
    shop.set({"ranker": "lambdamart", "retrain.new_labels": 0.3, "clean.every_nights": 1, "clean.keep_models": 0})
    shop.flow("train").result()
    used = []
    for share in (0.1, 0.9, 0, 0.5):
        revote(shop, share)
        shop.night()
        used += shop.last("model_id")
    assert used[0] != used[1] == used[2] != used[3]
    *trained, checking = sorted(model.id for model in Models(shop.workspace).all())
    assert (set(trained), checking.rpartition("-")[0]) == ({used[0], used[3]}, "premise-zero")


def test_age_retrains_unless_pinned_and_a_failed_retraining_costs_no_night(shop, monkeypatch):
    def fail(*_):
        raise MemoryError("No luck.")

    shop.set({"ranker": "lambdamart", "retrain.every_days": 30})
    shop.night()
    (old,) = shop.last("model_id")
    card = shop.workspace.models / old / CARD
    card.write_text(json.dumps(json.loads(card.read_text()) | {"created_at": "2024-01-01T00:00:00Z"}))
    revote(shop, 0.5)
    shop.night(settings={"model.pinned": old})
    assert shop.last("model_id") == (old,)
    with shop.workspace.lock("train"):
        assert "left to the training that is running" in str(shop.night().notes)
    with monkeypatch.context() as patched:
        patched.setattr("pipelines.training.train.fit", fail)
        shop.night()
    assert shop.last("model_id, flags") == (old, "retraining failed, so the last model ranks: No luck.")
    assert "days old" in str(shop.night().notes)
    assert shop.last("model_id") != (old,)


def test_a_failed_delivery_is_announced_and_leaves_the_ranking_published(shop, messages):
    shop.set({"export.to": f"sqlite:///{shop.root}/missing/shop.db"})
    assert shop.flow("nightly-rank").is_failed()
    (message,) = messages
    assert "The delivery failed" in message["body"]
    assert shop.last("reviews_ranked") == (144,)
