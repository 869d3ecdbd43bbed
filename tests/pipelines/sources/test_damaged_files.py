"""Each kind of fault that the fuzzer found. With quadratic time, the long inputs would take many minutes."""

import json
import re
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from model.errors import UserError
from pipelines.catalogue.sources import open_sources
from pipelines.sources.columns.column_values import ColumnValues
from pipelines.sources.columns.nested_columns import leaves
from pipelines.sources.columns.recognition import MOST_DATE_COLUMNS, Recogniser, rank_of
from pipelines.sources.names.name_words import words_of
from pipelines.sources.settings import SourceSettings
from pipelines.sources.values.cells import structure_in
from pipelines.sources.values.month_names import dates_in_words
from pipelines.sources.values.photo_lists import photo_list
from tests.files import saved
from tests.fuzz.samples import MRHP, workbook_parts, zipped

CSV = b"product_id,text\np,fine\n"
SPACES = " " * 300_000


def read(path, *fields, **settings):
    """Stops short of ingest, which costs ten times as much."""
    sources = open_sources(SourceSettings(reviews=[str(path)], **settings), None, path.parent, path.parent)
    return [
        tuple(row[field] for field in fields) for _, batch in sources.reviews.read() for row in batch.new.to_pylist()
    ]


def refusal(path, **settings):
    with pytest.raises(UserError) as refused:
        read(path, **settings)
    assert "Jane" not in str(refused.value)
    return str(refused.value)


def test_long_runs_in_cells_and_names_are_read():
    assert photo_list(f"a{SPACES}b.jpg,  //c{SPACES}http://d", "/", False) == [f"/a{SPACES}b.jpg", "//c", "http://d"]
    assert words_of(f"text{SPACES[:900]}body (long)") == {"text", "body"}
    assert words_of(f"text{SPACES}body") == set()
    assert rank_of("text", "text" + ".label" * 2000) is None


def test_only_the_likeliest_of_many_date_columns_are_tried(monkeypatch):
    tried = []
    monkeypatch.setattr(ColumnValues, "share_of_dates", property(lambda values: tried.append(values) or 1))
    columns = pa.table({name: ["2024-03-01"] for name in [*(f"date.{key}" for key in range(100)), "posted_at"]})
    assert Recogniser(columns, None).likeliest("posted_at", columns.column_names) == ["posted_at"]
    assert len(tried) == MOST_DATE_COLUMNS


def test_a_date_beyond_the_calendar_is_no_date():
    assert dates_in_words(["Fri Dec 31 23:59:59 -2300 9999"]) == {}
    assert ColumnValues(pa.array(["9999-12-31 23:59:59-23:00", "1 May 2024"]), None).share_of_dates == 0.5


@pytest.mark.parametrize("cell", ["[" * 400 + "]" * 400, f"[0x{'9' * 5000}]", f"[{'9' * 400}+1j]"], ids=len)
def test_a_structure_that_cannot_be_handled_stays_text(cell):
    assert structure_in(cell) is None


def test_lines_that_each_leave_a_quote_open_cost_only_themselves(tmp_path):
    path = saved(tmp_path, "r.csv", CSV + b'a","b\n' * 20_000 + b"p,last\n")
    broken = [(None, "broken quoting: unexpected end of data")] * 20_000
    assert read(path, "text", "problem") == [("fine", None), *broken, ("last", None)]


def test_a_broken_literal_is_rejected_without_its_text(tmp_path):
    lines = ["{'sku': 'p', 'text': 'fine'}", f"{{'text': 0x{'9' * 5000}}}", "{'text': €}"]
    path = saved(tmp_path, "r.json", "\n".join(lines))
    assert read(path, "problem") == [(None,), *[("not valid JSON: not a literal",)] * 2]


@pytest.mark.parametrize(
    "document",
    [
        {f"k{key}": dict.fromkeys(map(str, range(1 if key else 20_000)), 1) for key in range(20_000)},
        {f"k{key}": 1 for key in range(20_000)} | {"reviews": [{"text": "a b", "rating": 1}] * 20_000},
    ],
    ids=["columns", "parent"],
)
def test_too_many_keys_are_refused_before_each_row_gets_them(tmp_path, document):
    assert "2,000 columns" in refusal(saved(tmp_path, "r.json", json.dumps(document)))


@pytest.mark.parametrize(
    "column",
    [
        pa.array([[2**62]], pa.list_(pa.duration("s"))),
        pa.array([[0]], pa.list_(pa.timestamp("ms", "Mars/Base"))),
        pa.array([b"Jane\xff"]).view(pa.string()),
    ],
    ids=["duration", "zone", "bytes"],
)
def test_a_parquet_column_that_cannot_become_text_is_named(tmp_path, column):
    pq.write_table(pa.table({"product_id": ["p"], "text": ["fine"], "odd": column}), tmp_path / "r.parquet")
    assert "column 'odd' has a value that cannot be read" in refusal(tmp_path / "r.parquet")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({b'uniqueCount="4"': b'uniqueCount="99999999999"'}, "claims more texts"),
        ({b'"B2"': b'"xfd1048576"'}, "reaches to XFD1048576"),
        ({b'"B2"': b'"AAAA1048576"'}, "reaches to AAAA1048576"),
        ({b'"B2"': b'"B1048576000"'}, "reaches to B1048576000"),
        ({b'"B2" t="s">': b'"XFD1048576" t="s">\n '}, "reaches to XFD1048576"),
        ({b'"B2"': b'"XFD1048576"', b"/sheet1": b"/Sheet1"}, "reaches to XFD1048576"),
        ({b' r="[AB]2"': b"", b'row r="2"': b'row r="900000000"'}, "reaches to A900000000"),
        ({b'"B2" t="s"><v>3': b'"B2" t="e"><v>Jane'}, "is damaged"),
    ],
)
def test_a_workbook_that_would_end_the_process_is_refused(tmp_path, changes, cause):
    parts = workbook_parts([["product_id", "text"], ["p", "fine"]])
    for old, new in changes.items():
        parts = {name: re.sub(old, new, part) for name, part in parts.items()}
    assert cause in refusal(saved(tmp_path, "r.xlsx", zipped(parts)))


@pytest.mark.parametrize(("mark", "offset"), [(b"PK\1\2", 6), (b"r.csv", 9)], ids=["version", "packing"])
def test_a_damaged_zip_file_is_refused(tmp_path, mark, offset):
    content = bytearray(zipped({"r.csv": CSV}, zipfile.ZIP_LZMA))
    content[content.index(mark) + offset] = 255
    assert "Cannot read" in refusal(saved(tmp_path, "r.zip", bytes(content)))


def mrhp(folder, **tables):
    for part, rows in (MRHP | tables).items():
        saved(folder, f"home.{part}.train", json.dumps(rows))
    return folder / "home.rvw.train"


def test_an_mrhp_id_need_not_be_a_folders_name_and_a_label_is_not_quoted(tmp_path):
    reviews = [{"review_id": name, "content": "fine"} for name in ("r" * 300, "r\0")]
    assert read(mrhp(tmp_path, rvw=reviews), "text", "photo_list") == [("fine", [])] * 2
    assert "row 1 of its .rel file" in refusal(mrhp(tmp_path, rel=[{"review_id": "r0", "upvotes": "Jane"}]))


@pytest.mark.parametrize(
    ("name", "content", "settings", "cause"),
    [
        ("r.csv", CSV + b"p,Jane\n", {"where": "replace(text, 'fine', '1')::INT > 0"}, "value in row 3"),
        ("r.csv", CSV + b"p,Jane\n", {"map": {"votes": "CAST(replace(text, 'fine', '1') AS INT)"}}, "value in row 3"),
        ("r.csv", CSV, {"where": "stars > 1"}, '"stars" not found'),
        ("r.csv", "x1,Jane is glad\nx2,Boils\n", {}, "2 columns are not shown"),
        ("r.csv", "17,Jane is glad\n18,Boils\n", {"map": {"product_id": "sku"}}, "2 columns are not shown"),
        ("r.xml", '<!DOCTYPE a SYSTEM "a"><a>&Jane;</a>', {}, "not well-formed XML at line 1"),
    ],
)
def test_a_refusal_quotes_no_cell(tmp_path, name, content, settings, cause):
    assert cause in refusal(saved(tmp_path, name, content), **settings)


def test_a_huge_key_is_not_repeated_in_the_names_below_it():
    assert list(leaves({"é" * 2000: {"a": 1, "b": 2}, "c": 3}, "row")) == [("row.c", 3)]
