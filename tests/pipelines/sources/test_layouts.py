"""Synthetic files of six reviews, each laid out as a real source lays them out. expected.csv has the right results."""

import shlex
from pathlib import Path
from statistics import mean

import pytest

from model.errors import UserError
from tests.files import ingested, read_csv, rows_of

LAYOUTS = Path(__file__).with_name("layouts")
EXPECTED = {row["file"]: row for row in read_csv(LAYOUTS / "expected.csv")}


@pytest.mark.parametrize("name", [name for name, row in EXPECTED.items() if not row["refusal"]])
def test_a_layout_is_read_without_a_warning(workspace, name):
    expected = EXPECTED[name]
    mapping = dict(pair.split("=", 1) for pair in shlex.split(expected["arguments"])[1:])
    catalogue = ingested(workspace, LAYOUTS / name, map=mapping, buckets=1)
    rows = rows_of(catalogue)
    ratings = [row["rating"] for row in rows if row["rating"]]
    found = {
        "rows": len(rows),
        "products": len({row["product_id"] for row in rows}),
        "max_votes": max((row["votes"] for row in rows if row["votes"] is not None), default=""),
        "mean_rating": f"{mean(ratings):.2f}" if ratings else "",
        "dated": sum(row["posted_at"] is not None for row in rows),
        "photos": sum(len(row["photos"]) for row in rows),
    }
    assert {key: str(value) for key, value in found.items()} == {key: expected[key] for key in found}
    assert any(expected["words"] in row["text"] for row in rows)
    if expected["never"]:
        assert expected["never"] not in " ".join(f"{row['text']} {row['title']} {row['review_id']}" for row in rows)
    assert catalogue.contents.warnings == []


@pytest.mark.parametrize("name", [name for name, row in EXPECTED.items() if row["refusal"]])
def test_a_file_without_usable_rows_is_refused_for_its_cause(workspace, name):
    with pytest.raises(UserError, match=EXPECTED[name]["refusal"]) as refusal:
        ingested(workspace, LAYOUTS / name)
    assert "Boils" not in str(refusal.value)
