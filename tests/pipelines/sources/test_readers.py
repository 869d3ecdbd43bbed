"""The same reviews saved in each ordinary way, and files beyond the limits."""

import csv
import gzip
import io
import json
import zipfile
from datetime import datetime

import duckdb
import openpyxl
import pytest

from model.errors import UserError
from pipelines.sources import limits
from tests.files import ingested, rejects_of, rows_of, saved, values

HEADER = ["Product ID", "Review", "Stars", "Date", "Likes"]
ROWS = [["007", 'Crème; "très" bon,\nvraiment', 4.5, datetime(2024, 3, 1, 8), 12], ["8", "=1+1", 5, None, 0]]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def text(rows, **dialect):
    csv.writer(out := io.StringIO(), **dialect).writerows(rows)
    return out.getvalue()


def dumped(document, **options):
    return json.dumps(document, default=str, **options)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
            for cell in sheet[sheet.max_row]:
                cell.data_type = "s" if cell.data_type == "f" else cell.data_type
    book.save(out := io.BytesIO())
    return out.getvalue()


WAYS = {
    "tabs.tsv": (text([HEADER, *ROWS], delimiter="\t"), {}),
    "bars.txt": (text([HEADER, *ROWS], delimiter="|", lineterminator="\r", quoting=csv.QUOTE_ALL), {}),
    "title.csv": (text([["Reviews, March"], ["Exported", "today"], [], HEADER, *ROWS]), {}),
    "excel.csv": ("sep=;\r\n" + text([[*HEADER, "", ""], *[[*row, "", ""] for row in ROWS]], delimiter=";"), {}),
    "repeated.csv": (text([[*HEADER, "x", "x", "Stars"], *[[*row, 1, 2, row[2]] for row in ROWS]]), {}),
    "cp1252.csv": (text([HEADER, *ROWS]).encode("cp1252"), {"encoding": "cp1252"}),
    "unicode.txt": (text([HEADER, *ROWS], delimiter="\t").encode("utf-16"), {"encoding": "utf-16"}),
    "array.json": (dumped(RECORDS), {}),
    "pretty.json.gz": (gzip.compress(dumped(RECORDS, indent=2).encode()), {}),
    "wrapped.json": (dumped({"page": 1, "data": {"reviews": RECORDS}}, indent=0), {}),
    "columns.json": (dumped({name: dict(enumerate(r[name] for r in RECORDS)) for name in HEADER}), {}),
    "nested.jsonl": (
        "\n".join(dumped({"product": {"id": r[0]}, **dict(zip(HEADER[1:], r[1:], strict=True))}) for r in ROWS),
        {},
    ),
    "book.xlsx": (workbook(Notes=[["Read me"]], Data=[["Our reviews"], [], HEADER, *ROWS]), {}),
    "sheet.xlsx": (workbook(Old=[HEADER, ROWS[0]], New=[HEADER, *ROWS]), {"table": "New"}),
}


@pytest.fixture
def expected(workspace, tmp_path):
    catalogue = ingested(workspace, saved(tmp_path, "clean.csv", text([HEADER, *ROWS])))
    assert values(catalogue, "product_id", "text", "rating", "posted_at", "votes") == list(map(tuple, ROWS))
    return rows_of(catalogue)


@pytest.mark.parametrize("name", WAYS)
def test_each_way_of_saving_gives_the_same_reviews_and_ids(workspace, tmp_path, expected, name):
    content, sources = WAYS[name]
    catalogue = ingested(workspace, saved(tmp_path, name, content), **sources)
    assert rows_of(catalogue) == expected
    assert (catalogue.contents.rows_read, catalogue.contents.warnings) == (2, [])


def test_a_duckdb_table_or_query_and_its_changes(workspace, tmp_path, expected):
    with duckdb.connect(path := tmp_path / "shop.duckdb") as shop:
        shop.execute(
            'CREATE TABLE "our reviews" (asin TEXT, review TEXT, stars FLOAT, date TIMESTAMP, likes DECIMAL(38, 9))'
        )
        shop.executemany('INSERT INTO "our reviews" VALUES (?, ?, ?, ?, ?)', ROWS)
        shop.execute("CREATE TABLE products AS SELECT '8' AS id, 'Pot' AS name")
    with pytest.raises(UserError, match="--table: 'our reviews', 'products'"):
        ingested(workspace, path)
    catalogue = ingested(workspace, path, table="our reviews", products=path)
    assert rows_of(catalogue) == expected
    assert [product["title"] for product in rows_of(catalogue, "products")] == [None, "Pot"]

    query = 'SELECT * FROM "our reviews" WHERE likes > 0'
    assert rows_of(ingested(workspace, path, table=query)) == expected[:1]
    with duckdb.connect(path) as shop:
        shop.execute('UPDATE "our reviews" SET likes = 3')
    assert values(ingested(workspace, path, table=query), "votes") == [(3,), (3,)]


def test_two_likely_sheets_ask(workspace, tmp_path):
    with pytest.raises(UserError, match="--table: 'Old', 'New'"):
        ingested(workspace, saved(tmp_path, "sheet.xlsx", WAYS["sheet.xlsx"][0]))


def test_a_tsv_without_quoting_keeps_its_quotes_and_rows(workspace, tmp_path):
    texts = ['"Best ever', "Plain", 'The screen is 15"', '"Great" is too weak']
    content = "product_id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
    assert [text for (text,) in values(ingested(workspace, saved(tmp_path, "r.tsv", content)), "text")] == texts


def test_files_joined_end_to_end(workspace, tmp_path):
    catalogue = ingested(workspace, saved(tmp_path, "r.csv", "sku,body\np,a\nsku,body\np,b\n"))
    assert rejects_of(catalogue) == [(3, "repeated header")]


@pytest.mark.parametrize("unread", ["more.zip", "MORE.ZIP"])
def test_a_glob_leaves_out_workspaces_and_markers_and_names_what_it_cannot_read(workspace, tmp_path, unread):
    for name in ("in/a.csv", "in/w/synthetic/b.csv", "in/_temporary/c.csv", "in/w/premise.toml", f"in/{unread}"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        saved(tmp_path, name, f"product_id,text\np,{name}\n")
    catalogue = ingested(workspace, tmp_path / "in/**/*")
    assert values(catalogue, "text") == [("in/a.csv",)]
    assert f"{unread} was not read" in catalogue.contents.warnings[0]


def test_a_products_file_that_the_shell_listed_is_not_read_as_reviews(workspace, tmp_path):
    files = saved(tmp_path, "products.csv", "id,name\np,Pot\n"), saved(tmp_path, "reviews.csv", "sku,body\np,a\n")
    assert rows_of(ingested(workspace, *files), "products")[0]["title"] == "Pot"


def zipped(size):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sheet.xml", b" " * size)
    return out.getvalue()


def with_a_stray_cell():
    book = openpyxl.Workbook()
    book.active.append(["product_id", "text"])
    book.active["CV1048576"] = "x"
    book.save(out := io.BytesIO())
    return out.getvalue()


BEYOND = {
    "stray.xlsx": (with_a_stray_cell, "reaches to CV1048576.*Delete the stray cell"),
    "first.jsonl": (lambda: '{"body": "' + "x" * limits.MAX_LINE_CHARACTERS + '"}\n{}', "a line is longer"),
    "long.csv": (lambda: "product_id,text\np," + "x" * limits.MAX_LINE_CHARACTERS, "a line is longer"),
    "long.jsonl": (lambda: '{"sku": 1, "body": 2}\n{"body": "' + "x" * limits.MAX_LINE_CHARACTERS, "a line is longer"),
    "wide.csv": (lambda: "product_id,text" + ",x" * 1_500_000, "2,000 columns. Export only"),
    "deep.json": (lambda: "[" * 100_000, "nested deeper"),
    "bomb.csv.gz": (lambda: gzip.compress(b"\n" * (limits.FREELY_PACKED_BYTES + 1)), "unpacks to more"),
    "bomb.xlsx": (lambda: zipped(limits.FREELY_PACKED_BYTES + 1), "unpacks to more"),
}


@pytest.mark.parametrize("name", BEYOND)
def test_a_file_beyond_a_limit_is_refused(workspace, tmp_path, name):
    content, message = BEYOND[name]
    with pytest.raises(UserError, match=f"Refused.*{message}"):
        ingested(workspace, saved(tmp_path, name, content()))


def test_a_megabyte_review_is_read_and_a_line_nested_too_deeply_costs_only_itself(workspace, tmp_path):
    lines = [json.dumps({"sku": "p", "body": "x" * 2**20}), *('{"a": ' + "[" * n + "]" * n + "}" for n in (70, 70_000))]
    catalogue = ingested(workspace, saved(tmp_path, "r.jsonl", "\n".join(lines)))
    assert values(catalogue, "length") == [(2**20,)]
    assert catalogue.contents.rejects == {"nested deeper than the limit of 64": 2}
