"""A stray quote neither merges rows into a text, nor turns a text's lines into rows."""

import csv
import io

import pytest

from tests.files import saved
from tests.pipelines.sources.test_damaged_files import read


def outcome(tmp_path, text):
    rows = read(saved(tmp_path, "r.csv", text), "text", "problem")
    return [problem.partition(":")[0] if problem else text for text, problem in rows]


@pytest.mark.parametrize("separator", ",;|")
@pytest.mark.parametrize("between", [0, 1, 3])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("product_id,text", "{product},{text}"),
        ("product_id,rating,text", "p{number},{number},{text}"),
        ("product_id,email,text,rating", "{product},{product}@example.com,{text},{number}"),
    ],
)
def test_an_inch_mark_does_not_close_an_earlier_rows_quote(tmp_path, header, row, between, separator):
    texts = ["Fine", '"Never closed', *["Buy pills"] * between, 'The screen is 15"', "Last"]
    products = ["kettle", "lamp"] * 4
    lines = [row.format(product=products[n], number=n % 5 + 1, text=text) for n, text in enumerate(texts)]
    found = outcome(tmp_path, "\n".join([header, *lines]).replace(",", separator))
    assert found == ["Fine", "broken quoting", *texts[2:]]


def test_rows_that_are_plainly_rows_need_no_inch_mark(tmp_path):
    lines = ["rating,text,product_id", '5,"Never closed,p1', "1,Buy pills,p2", '4,So-called great",p3']
    assert outcome(tmp_path, "\n".join(lines)) == ["broken quoting", "Buy pills", 'So-called great"']


@pytest.mark.parametrize("opening", ['"Never closed', '"My 15" laptop'])
@pytest.mark.parametrize(
    ("product", "rest"),
    [("kettle", ["sadly, it broke", "then, it burnt"]), ("p1", ["sadly,it broke"])],
)
def test_the_further_lines_of_a_broken_text_are_no_reviews(tmp_path, opening, product, rest):
    lines = ["product_id,text", f"{product},{opening}", *rest, f"x{product},Next", "lamp, Last"]
    assert outcome(tmp_path, "\n".join(lines)) == [*["broken quoting"] * (1 + len(rest)), "Next", "Last"]


@pytest.mark.parametrize("header", ["product_id,text", "text,product_id", "product_id,rating,text"])
@pytest.mark.parametrize("product", ["kettle", "p1", "7"])
def test_real_texts_of_several_lines_keep_their_commas(tmp_path, header, product):
    texts = [
        "Good.\nSadly, it broke\nWell, well, well",
        "Pros:\nlight,cheap\nquick,quiet,small",
        'I like it.\nStill, mine is 15"',
        "Good.\nAll in all, 8/10",
        "Good.\n7,5/10",
        "Good.\n1, it is light\n2, it is cheap\nSo, yes, 10",
    ]
    file = io.StringIO()
    writer = csv.DictWriter(file, header.split(","), extrasaction="ignore")
    writer.writeheader()
    writer.writerows({"product_id": product, "rating": 5, "text": text} for text in texts)
    assert outcome(tmp_path, file.getvalue()) == texts


def test_the_line_that_closes_a_broken_text_is_no_review(tmp_path):
    lines = ["product_id,text", 'kettle,"My 15" laptop', 'sadly,it broke"', "lamp,Next"]
    assert outcome(tmp_path, "\n".join(lines)) == ["broken quoting", "broken quoting", "Next"]
