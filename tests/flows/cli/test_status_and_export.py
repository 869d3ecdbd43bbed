import csv
import json

import pyarrow.parquet as pq

from tests.files import read_csv


def status(shop, exit_status):
    facts = json.loads(shop.command("status", "--format", "json", status=exit_status).stdout)
    return facts | {"stages": {row["stage"]: row["state"] for row in facts["stages"]}}


def test_status_tells_fresh_from_overdue_and_shows_the_last_failure(shop):
    assert "nothing has been published" in shop.command("status", status=1).stderr
    shop.night("2025-03-01")
    assert status(shop, 1)["overdue"]
    shop.night()
    (shop.workspace.shard_folder / "scores" / "of-an-older-model").write_manifest({"parts": [], "covers": "older"})
    facts = status(shop, 0)
    assert {stage for stage, state in facts["stages"].items() if state == "fresh"} == {"ingest", "score", "publish"}
    assert [run["reviews_scored"] for run in facts["runs"]] == [0, 144]
    assert facts["bytes"]["warehouse"] == shop.workspace.warehouse.stat().st_size

    shop.export(shop.rows[:9])
    assert status(shop, 0)["stages"]["ingest"] == "behind"
    shop.flow("nightly-rank")
    assert [status(shop, 0)["stages"][stage] for stage in ("ingest", "score")] == ["fresh", "behind"]
    shop.change("UPDATE runs SET finished_at = finished_at - INTERVAL 31 HOURS")
    done = shop.command("status", status=1)
    assert all(words in done.stdout for words in ("OVERDUE", "nightly-rank failed", "shrank", facts["model"]))
    assert "31 hours old" in done.stderr
    shop.night(skip_guards=True)
    assert status(shop, 0)["last_failure"] is None


def test_export_gives_the_same_rows_in_every_format_and_text_stays_text(shop, tmp_path):
    formula = '=HYPERLINK("x"), and\r\na second line, é' + "!" * 500
    shop.export([*shop.rows, shop.rows[0] | {"review_id": "007", "text": formula, "votes": 999}])
    shop.night("2025-03-01")
    for name in ("top.parquet", "top.jsonl", "top.csv"):
        shop.command("export", "--top", 2, "--out", tmp_path / name)
    expected = shop.query("SELECT product_id, review_id, text FROM top_reviews WHERE display_rank <= 2")
    assert expected[0][1:] == ("007", formula.replace("\r", ""))

    def cells(rows):
        return [(row["product_id"], row["review_id"], row["text"]) for row in rows]

    assert cells(pq.read_table(tmp_path / "top.parquet").to_pylist()) == expected
    assert cells(map(json.loads, (tmp_path / "top.jsonl").read_text().splitlines())) == expected
    assert cells(read_csv(tmp_path / "top.csv")) == [(*expected[0][:2], f"'{expected[0][2]}"), *expected[1:]]

    shop.export(shop.rows[:-1])
    shop.night("2025-03-02")
    earlier = list(csv.DictReader(shop.command("export", "--as-of", "2025-03-01", "--top", 1).stdout.splitlines()))
    assert (len(earlier), earlier[0]["review_id"], earlier[0]["as_of"]) == (12, expected[1][1], "2025-03-01")
    mistakes = {
        "premise backfill": ["--as-of", "2020-01-01"],
        "Cannot tell the format": ["--out", tmp_path / "top.xml"],
        "Name a file": ["--format", "parquet"],
        "must not be replaced": ["--format", "csv", "--out", shop.workspace.warehouse],
    }
    for message, options in mistakes.items():
        assert message in shop.command("export", *options, status=1).stderr
