"""Ingest works on what changed, and gives what a reading from nothing gives."""

import json
import random
import sys
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from model.labels import split_of
from pipelines.catalogue.catalogue import REJECTS_FILE
from pipelines.catalogue.parts import ADDED, Piece, planned
from pipelines.engine.work import failed
from pipelines.shards.folder import DamagedShardError, Part, ShardFolder
from pipelines.sources import digests, fields
from pipelines.sources import source_set as columns
from pipelines.workspace.workspace import Workspace
from tests.files import ingested, saved, values, write_csv

LONG_TEXTS = [f"{word} " * 20 for word in ("sturdy", "leaks", "quiet")]
OWN_FILES = "index_file", "remarks_file", "ledgers"


def some_review(draw):
    return {
        "product_id": draw.choice([*"abcdefghijkl", ""]),
        "review_id": draw.choice(["", *map(str, range(12))]),
        "text": draw.choice([*LONG_TEXTS, "", *(f"<b>word</b> {draw.randrange(99)}" for _ in range(20))]),
        "rating": draw.choice([1, 2, 3, 4, 5, 5, 5, 5, "great"]),
        "posted_at": draw.choice(["2024-01-05", "2024-02-07", ""]),
        "votes": draw.randrange(3),
        "group_id": draw.choice([""] * 30 + ["red", "blue"]),
        "published": draw.random() > 0.05,
        "photos": draw.choice(["", "", "a.jpg", "http://localhost/b.jpg"]),
    }


def change_something(draw, files, products):
    name = draw.choice(sorted(files))
    rows = files[name]
    other_name = f"{draw.randrange(100):02}.{draw.choice(['csv', 'jsonl'])}"
    match draw.randrange(11):
        case 0:
            files[other_name] = [some_review(draw) for _ in range(4)]
        case 1:  # It supersedes some rows, which come back if it goes.
            files[other_name] = [row | {"votes": 9} for row in draw.sample(rows, 2)] + draw.sample(rows, 1)
        case 2 if len(files) > 1:
            del files[max(files)]
        case 3:
            files[other_name] = files.pop(name)
        case 4:
            draw.shuffle(rows)
        case 5:
            rows.insert(0, dict(draw.choice(rows)))
        case 6:
            products[draw.choice("abcxy")] = {"title": str(draw.random()), "group_id": draw.choice(["", "red"])}
        case 7 if len(products) > 1:
            del products[draw.choice(sorted(products))]
        case 8 | 9:  # It moves some reviews to other products.
            known = [row for row in rows if row["review_id"] and row["posted_at"]] or rows
            files[other_name] = [row | {"product_id": draw.choice("abcdefghijkl")} for row in draw.choices(known, k=4)]
        case _:
            rows[draw.randrange(len(rows))] = some_review(draw)


def export(folder, files, products):
    for file in folder.iterdir():
        file.unlink()
    for name, rows in files.items():
        if name.endswith(".csv"):
            write_csv(folder / name, rows)
        else:
            (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    write_csv(folder / "products.csv", [{"product_id": name, **row} for name, row in products.items()])


def all_of(catalogue):
    contents = catalogue.contents
    rows = [
        (part.bucket, row)
        for part in (*contents.reviews, *contents.products)
        for row in catalogue.read(part).to_pylist()
    ]
    left_out = dict.fromkeys(("reviews", "products", "bytes", *OWN_FILES), True)
    said = contents.model_dump(exclude=left_out | {"review_files": {"__all__": {"lost_tail"}}})
    return rows, catalogue.index.to_pylist(), catalogue.folder.read(REJECTS_FILE).to_pylist(), said


@pytest.mark.parametrize(("seed", "options"), [(0, {"part_rows": 8}), (1, {"where": "votes <> '1'", "part_rows": 64})])
def test_random_changes_bucket_by_bucket_give_the_catalogue_of_one_reading(workspace, tmp_path, seed, options):
    draw = random.Random(seed)
    folder = tmp_path / "exports"
    folder.mkdir()
    files = {"50.csv": [some_review(draw) for _ in range(80)]}
    products = {"a": {"title": "Kettle", "group_id": ""}}
    for night in range(8):
        export(folder, files, products)
        with patch("pipelines.catalogue.staging.SECONDS_OF_AN_ITEM", 1e-9):
            found = ingested(workspace, folder, **options)
        assert all_of(found) == all_of(ingested(Workspace(tmp_path / str(night)), folder, **options))
        for _ in range(draw.randint(1, 3)):
            change_something(draw, files, products)


@pytest.fixture
def work(monkeypatch):
    """The names of the files that are hashed and read, and the texts that are cleaned."""
    done = {"hashed": [], "read": [], "cleaned": []}

    def watch(module, name, note):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *arguments: (note(*arguments), real(*arguments))[1])

    def note_texts(field, cells):
        if field == "text":
            done["cleaned"] += cells.to_pylist()

    watch(digests, "digest_of", lambda source: done["hashed"].append(source.location.name))
    watch(columns, "read_rows", lambda source: done["read"].append(source.location.name))
    watch(fields, "cleaned", note_texts)
    monkeypatch.setattr("pipelines.workspace.stamps.SETTLING_SECONDS", 0)
    return done


def reviews_of(*texts):
    return [{"product_id": f"p{text}", "review_id": "1", "text": text} for text in texts]


def test_a_new_file_is_all_that_is_hashed_and_read_and_most_parts_are_shared(workspace, tmp_path, work):
    folder = tmp_path / "exports"
    folder.mkdir()
    write_csv(folder / "a.csv", reviews_of(*map(str, range(40))))
    before = ingested(workspace, folder, buckets=1, part_rows=10)
    for notes in work.values():
        notes.clear()
    write_csv(folder / "b.csv", reviews_of("15x"))
    after = ingested(workspace, folder, buckets=1, part_rows=10)
    assert work == {"hashed": ["b.csv"], "read": ["b.csv"], "cleaned": ["15x"]}
    assert [part.rows for part in after.contents.reviews if part not in before.contents.reviews] == [6, 5]


def test_a_file_is_known_by_its_content(workspace, tmp_path):
    first, again, other = (
        ingested(workspace, write_csv(tmp_path / "r.csv", reviews_of(text))).id for text in ("1", "1", "2")
    )
    assert first == again != other


def test_a_superseded_review_comes_back_when_the_later_file_goes(workspace, tmp_path):
    older = write_csv(tmp_path / "a.csv", [{"product_id": "p", "review_id": "1", "text": "old"}])
    newer = write_csv(tmp_path / "b.csv", [{"product_id": "p", "review_id": "1", "text": "new"}])
    assert values(ingested(workspace, older, newer), "text") == [("new",)]
    assert values(ingested(workspace, older), "text") == [("old",)]


def test_known_rows_are_read_again_when_new_ones_change_the_scale_of_their_ratings(workspace, tmp_path):
    rows = [{"product_id": f"p{rating}", "text": "Fine", "rating": rating} for rating in (4, 9, 10)]
    assert values(ingested(workspace, write_csv(tmp_path / "r.csv", rows[:1])), "rating") == [(4,)]
    assert values(ingested(workspace, write_csv(tmp_path / "r.csv", rows)), "rating") == [(5,), (2,), (4.5,)]


def test_a_new_file_can_tell_the_language_of_an_unchanged_ones_months(workspace, tmp_path):
    """Listopad is November in Polish, and October in Croatian."""
    polish, croatian = (
        write_csv(tmp_path / f"{name}.csv", [{"product_id": name, "text": "Dobro", "posted_at": day}])
        for name, day in (("a", "2 listopada 2024"), ("b", "3 siječnja 2024"))
    )
    assert [day.month for (day,) in values(ingested(workspace, polish), "posted_at")] == [11]
    assert [day.month for (day,) in values(ingested(workspace, polish, croatian), "posted_at")] == [10, 1]


def test_a_filter_that_reads_the_clock_is_applied_to_unchanged_files_too(workspace, tmp_path, work):
    first, second = (write_csv(tmp_path / f"{name}.csv", reviews_of(name)) for name in "ab")
    ingested(workspace, first, where="year(now()) > 2000")
    ingested(workspace, first, second, where="year(now()) > 2000")
    assert work["read"] == ["a.csv", "a.csv", "b.csv"]


def test_a_group_follows_an_earlier_row_of_the_products_file(workspace, tmp_path):
    reviews = write_csv(tmp_path / "r.csv", reviews_of("a"))
    for group in ("red", "blue"):
        rows = [{"product_id": "pa", "title": "Mug", "group_id": own} for own in (group, "")]
        catalogue = ingested(workspace, reviews, products=write_csv(tmp_path / "p.csv", rows))
        assert values(catalogue, "group_id") == [(group,)]


def test_a_snapshot_that_is_written_again_changes_whole_or_not_at_all(workspace, tmp_path, monkeypatch):
    source = write_csv(tmp_path / "r.csv", [{"product_id": "p", "text": text} for text in "ab"])
    known = {"product_id": "product_id", "text": "text"}
    ingested(workspace, source, recognised=known)
    write_csv(source, [{"product_id": "p", "text": text, "review_id": f"id-{text}"} for text in "ab"])
    held_back = ingested(workspace, source, recognised=known)
    digests = held_back.index["digest"]
    with monkeypatch.context() as patched:
        patched.setattr(ShardFolder, "write_manifest", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            ingested(workspace, source)
    named_afresh = ingested(workspace, source)
    assert (named_afresh.id, values(named_afresh, "review_id")) == (held_back.id, [("id-a",), ("id-b",)])
    assert named_afresh.index["digest"] != digests


def test_a_large_source_is_dealt_into_several_files_and_only_masked_rows_reach_the_shards(
    workspace, tmp_path, monkeypatch
):
    written = []
    write = ShardFolder.write

    def watched(folder, name, table, *rest):
        written.append((folder.path.startswith(str(workspace.shards)), name, "555-0142" in str(table.to_pydict())))
        write(folder, name, table, *rest)

    monkeypatch.setattr(ShardFolder, "write", watched)
    monkeypatch.setattr("pipelines.catalogue.reading.ROWS_IN_A_FILE", 2)
    monkeypatch.setattr("pipelines.sources.formats.parquet_file.BATCH_ROWS", 2)
    source = tmp_path / "r.parquet"
    for count in (3, 14):
        rows = [{"product_id": f"p{number:02}", "text": "Call me on 202-555-0142"} for number in range(count)]
        pq.write_table(pa.Table.from_pylist(rows), source)
        assert values(ingested(workspace, source), "text") == [("Call me on [phone number]",)] * count
    assert sum(name.startswith("new/") for _, name, _ in written) == 7
    assert {is_shard for is_shard, _, has_number in written if has_number} == {False}


def test_a_catalogue_without_ledgers_serves_until_a_source_changes(workspace, tmp_path, work):
    source = write_csv(tmp_path / "r.csv", reviews_of("a"))
    catalogue = ingested(workspace, source)
    catalogue.contents.model_copy(update={"ledgers": None}).save(catalogue.folder, catalogue.part_folder)
    assert (ingested(workspace, source).id, work["read"]) == (catalogue.id, ["r.csv"])
    assert values(ingested(workspace, write_csv(source, reviews_of("b"))), "text") == [("b",)]


def test_a_review_is_withdrawn_once_its_file_is_renamed_to_come_before_the_withdrawal(workspace, tmp_path):
    header = "review_id,sku,text,status\n"
    withdrawal = saved(tmp_path, "m.csv", header + "1,,,deleted\n2,B,Fine,ok\n")
    source = saved(tmp_path, "z.csv", header + "1,A,Rude,ok\n")
    assert ingested(workspace, withdrawal, source).size == 2
    assert values(ingested(workspace, withdrawal, source.rename(tmp_path / "a.csv")), "text") == [("Fine",)]


def test_one_rows_own_split_takes_its_products_other_texts_out_of_the_test(workspace, tmp_path):
    first, second = [one for one in map(str, range(99)) if split_of(one) == "test"][:2]
    rows = [{"product_id": one, "text": LONG_TEXTS[0], "part": ""} for one in (first, second)]
    for part, expected in (("", "test"), ("train", None)):
        source = write_csv(tmp_path / "r.csv", [*rows, {"product_id": first, "text": "Short", "part": part}])
        assert (
            dict(values(ingested(workspace, source, map={"split": "part"}), "product_id", "split"))[second] == expected
        )


def test_a_worker_tells_of_a_missing_shard_as_a_thread_does():
    with pytest.raises(DamagedShardError):
        failed(0, DamagedShardError("It is missing.")).checked_result("ingest")


def test_a_damaged_ledger_costs_one_whole_reading(workspace, tmp_path):
    ingested(workspace, write_csv(tmp_path / "r.csv", reviews_of("a")))
    (ledger,) = (workspace.shards / "catalogue").glob("*/ledgers/*")
    ledger.write_bytes(bytes(ledger.stat().st_size))
    assert values(ingested(workspace, write_csv(tmp_path / "r.csv", reviews_of("a", "b"))), "text") == [("a",), ("b",)]


def test_a_part_is_kept_only_if_its_rows_still_stand_together_and_it_is_not_small():
    first, second, third, small = (Part(0, name, rows) for name, rows in zip("abcd", (3, 3, 3, 1), strict=True))
    origins = np.array([0, 1, 2, 3, ADDED, 4, 5, 6, 7, 8, 9, ADDED])
    plan = planned(0, origins, [first, second, third, small], part_rows=4)
    assert [(len(step.is_added), step.added) if isinstance(step, Piece) else step for step in plan] == [
        first,
        (4, 1),
        third,
        (2, 1),
    ]
