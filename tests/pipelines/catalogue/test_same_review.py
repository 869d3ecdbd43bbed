"""Rows that are one review: within a file, and from file to file."""

from itertools import permutations

import pytest

from model.errors import UserError
from pipelines.sources.file_order import in_order
from tests.files import ingested, saved, values

LONG = "The handle came off in the second week, and the lid has never closed properly"


def files(folder, header, **contents):
    for name, rows in contents.items():
        saved(folder, f"{name}.csv", "\n".join([header, *rows, ""]))
    return folder / "*.csv"


@pytest.mark.parametrize("order", list(permutations(["1,A,Boils fast,ok", "2,A,Rude,ok", "2,A,Rude,spam"]))[::2])
def test_any_row_that_withholds_an_id_withdraws_its_review(workspace, tmp_path, order):
    assert values(ingested(workspace, files(tmp_path, "review_id,sku,text,status", r=order)), "text") == [
        ("Boils fast",)
    ]


def test_without_ids_a_row_withdraws_the_review_with_its_words_and_date(workspace, tmp_path):
    rows = ["A,Rude,2026-03-01,ok", "A,Rude,2026-03-01,spam", "A,Fine,2026-03-01,ok", "A,Fine,2026-03-02,spam"]
    assert values(ingested(workspace, files(tmp_path, "sku,text,date,status", r=rows)), "text") == [("Fine",)]


def test_a_later_row_withdraws_a_review_by_its_id_alone(workspace, tmp_path):
    for rows, kept in [(["3,B,Fine,ok"], 3), (["2,,,deleted", "3,B,Fine,ok"], 2), (["3,B,Fine,ok"], 3)]:
        source = files(tmp_path, "review_id,sku,text,status", a=["1,A,Boils fast,ok", "2,A,Rude,ok"], b=rows)
        assert ingested(workspace, source).size == kept


def test_a_row_for_each_photo_is_one_review_with_all_of_them_and_other_ids_stay(workspace, tmp_path):
    rows = ["7,A,Leaks,//shop/1.jpg", "7,A,Leaks,//shop/2.jpg", "7,A,Another text,"]
    for more, photos in (([], [1, 2]), (["7,A,Leaks,//shop/3.jpg"], [1, 2, 3]), ([], [1, 2])):
        catalogue = ingested(workspace, files(tmp_path, "review_id,sku,text,photo", r=rows + more))
        assert values(catalogue, "review_id", "photos") == [("7", [f"//shop/{n}.jpg" for n in photos]), ("7#3", [])]
        assert catalogue.contents.review_photo_urls == len(photos)


@pytest.mark.parametrize(
    "names",
    [
        ["export-9.csv", "export-10.csv.gz"],
        ["export.csv", "export (1).csv", "export (10).csv"],
        ["2026-9-30.csv", "2026-10-01.csv"],
        ["r_31.01.2026.csv", "r_01.02.2026.csv"],
        ["r-12-31-2025.csv", "r-01-02-2026.csv"],
        ["Dec 2025.csv", "February 2026.csv", "Apr 2026.csv"],
        ["31122025.csv", "01012026.csv"],
        ["20251231.csv", "20260101.csv", "20260120.csv", "20261020.csv"],
        ["12-2025.csv", "01-2026.csv"],
        ["Sept 30, 2025.csv", "Jan 1, 2026.csv"],
        ["a.csv", "B.csv", "marketplace.csv"],
    ],
    ids=str,
)
def test_files_are_in_the_order_that_a_person_reads_in_their_names(names):
    assert in_order(reversed(names)) == names


def test_the_newer_file_withdraws_and_moves_reviews(workspace, tmp_path):
    header = "review_id,sku,text,status"
    source = files(tmp_path, header, e9=["1,A,Boils fast,ok", "2,A,Rude,ok", "3,A,Toasts well,ok", "4,C,Crude,ok"])
    ingested(workspace, source)
    files(tmp_path, header, e10=["1,A,Boils fast,ok", "2,A,Rude,spam", "3,B,Toasts well,ok", "4,C2,Crude,spam"])
    assert values(ingested(workspace, source), "product_id", "review_id") == [("A", "1"), ("B", "3")]
    (tmp_path / "e10.csv").unlink()
    assert len(values(ingested(workspace, source), "review_id")) == 4


def test_a_file_of_changes_moves_a_review_but_a_file_for_each_variant_moves_none(workspace, tmp_path):
    red = [f'1,RED,"{LONG}"', "2,RED,Good", "3,RED,Fine"]
    source = files(tmp_path, "review_id,sku,text", a=red, b=[f'1,BLUE,"{LONG}"', "2,GREEN,Good"])
    kept = [("BLUE", "1"), ("GREEN", "2"), ("RED", "2"), ("RED", "3")]
    assert values(ingested(workspace, source), "product_id", "review_id") == kept
    files(tmp_path, "review_id,sku,text", b=[row.replace("RED", "BLUE") for row in red])
    assert len(values(ingested(workspace, source), "review_id")) == 6


def test_without_ids_an_edit_in_a_later_file_is_known_by_its_second_or_by_the_details_that_it_removes(
    workspace, tmp_path
):
    first = [
        "A,Broke. Call me on 202-555-0142,2026-03-01",
        "B,Rude words,2026-03-01 10:11:12",
        "C,Good. Light,2026-03-01",
    ]
    second = ["A,Broke.,2026-03-01", "B,Kinder words,2026-03-01 10:11:12", "C,Good. Quiet,2026-03-01"]
    texts = values(ingested(workspace, files(tmp_path, "sku,text,date", a=first, b=second)), "text")
    assert sorted(texts) == [("Broke.",), ("Good. Light",), ("Good. Quiet",), ("Kinder words",)]


@pytest.mark.parametrize("column", ["review_id", "rating"])
def test_a_file_that_loses_its_ids_or_its_stars_stops_the_run(workspace, tmp_path, column):
    header = "review_id,sku,text,rating"
    recognised = ingested(workspace, files(tmp_path, header, r=["1,A,Fine,4"])).contents.review_files[0].recognised
    with pytest.raises(UserError, match=f"no longer has the column '{column}'"):
        ingested(workspace, files(tmp_path, header.replace(column, "x"), r=["1,A,Fine,4"]), recognised=recognised)


@pytest.mark.parametrize("none", ["0", "0.0", "-1", "00000000-0000-0000-0000-000000000000"])
def test_a_group_of_zero_is_no_group(workspace, tmp_path, none):
    reviews = files(tmp_path, "sku,text,group_id", r=[f"A,Fine,{none}", "B,Good,", "C,Fits,70"])
    products = saved(tmp_path, "p.tsv", f"sku\tgroup_id\nB\t{none}\n")
    assert values(ingested(workspace, reviews, products=products), "group_id") == [(None,), (None,), ("70",)]


def test_a_group_that_varies_within_a_product_is_not_its_variants(workspace, tmp_path):
    reviews = files(tmp_path, "sku,text,group_id", r=["A,Fine,1", "A,Good,2", "B,Soft,1", "B,Wide,3"])
    assert set(values(ingested(workspace, reviews), "group_id")) == {(None,)}


def test_products_whose_ids_were_rounded_do_not_become_one(workspace, tmp_path):
    catalogue = ingested(
        workspace, files(tmp_path, "sku,text", r=["8.87733E+12,Boils", "8.87733E+12,Shines", "7,Fine"])
    )
    assert catalogue.contents.rejects == {"a spreadsheet has rounded the product_id": 2}
