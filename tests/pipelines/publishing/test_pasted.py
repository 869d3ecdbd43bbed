"""The search for pasted reviews keeps its verdicts from night to night."""

import random
from datetime import date

import pytest

from pipelines.engine.engine import Engine
from pipelines.engine.settings import EngineSettings
from pipelines.publishing.pasted import judging, search
from pipelines.stages.sketches import sketch
from tests.files import ingested, write_csv
from tests.model.display.one_product import prose


def review(product, name, text, day=1):
    return {"product_id": product, "review_id": name, "text": text, "posted_at": f"2024-01-{day:02}", "votes": 0}


def own_reviews(product, count):
    return [review(product, f"own{number}", prose(f"{product} {number}")) for number in range(count)]


@pytest.fixture
def pasted(workspace, tmp_path):
    def pasted(rows, day=31, force=False):
        engine, catalogue = (
            Engine(workspace, EngineSettings()),
            ingested(workspace, write_csv(tmp_path / "r.csv", rows)),
        )
        found = search.pasted_reviews(engine, catalogue, sketch(engine, catalogue), date(2024, 1, day), force)
        return sorted(tuple(row.values()) for row in found.to_pylist())

    return pasted


def test_a_copy_follows_its_original_its_date_and_whether_its_product_is_a_variant(pasted):
    originals = [review("a", name, prose(name)) for name in "xy"]
    rows = [*own_reviews("a", 9), review("b", "x", prose("x"), 2), review("b", "y", prose("y"), 3)]
    x, y = (("b", name, f"Nearly the same text stands under the product a, as review {name}.") for name in "xy")
    assert pasted([*rows, *originals]) == []
    rows += own_reviews("b", 5)
    assert pasted([*rows, *originals]) == [x, y]
    assert pasted([*rows, *originals], day=2) == [x]
    assert pasted([*rows, originals[1]]) == [y]


def test_a_night_equals_a_search_from_nothing_in_any_number_of_items(pasted, monkeypatch):
    draw, words = random.Random(0), prose(0, 200).split()

    def drawn(number):
        start = 3 * draw.randrange(50)  # Neighbours are alike, so texts form chains.
        return review(draw.choice("abcdef"), number, " ".join(words[start : start + 40]), draw.randint(1, 3))

    rows = [row for product in "abcde" for row in own_reviews(product, 12)] + list(map(drawn, range(30)))
    pasted(rows)
    for night in range(1, 5):
        rows = [row for row in rows if draw.random() > 0.1] + [drawn(100 * night + number) for number in range(5)]
        draw.choice(rows)["votes"] = night
        monkeypatch.setattr(search, "SEEDS_IN_AN_ITEM", 7 if night % 2 else 1000)
        assert pasted(rows) == pasted(rows, force=True) != []


def test_a_night_reads_only_the_reviews_that_its_changes_reach(pasted, monkeypatch):
    rows = [review(product, name, prose(name)) for product in "ab" for name in "xyz"]
    pasted(rows)
    counts, verdicts = [], judging._verdicts
    monkeypatch.setattr(judging, "_verdicts", lambda *read: counts.append(len(read[0])) or verdicts(*read))
    pasted([*rows, review("a", "again", prose("x")), review("a", "new", prose("new"))])
    assert counts == [3]


def test_cleaning_keeps_the_search_only_of_the_current_catalogue(pasted, workspace, tmp_path):
    shards = workspace.shard_folder
    pasted([review("a", "x", prose("x"))])
    search.forget_unless_of(shards, ingested(workspace, tmp_path / "r.csv"))
    assert "pasted" in shards.folders()
    search.forget_unless_of(shards, ingested(workspace, write_csv(tmp_path / "r.csv", own_reviews("a", 1))))
    assert "pasted" not in shards.folders()


def test_a_lost_file_has_every_review_judged_anew(pasted, workspace):
    rows = [review("a", "x", prose("x")), review("b", "x", prose("x"), 2)]
    before = pasted(rows)
    min((workspace.shards / "pasted").glob("long-*")).unlink()
    assert pasted(rows) == before != []
