"""Values as they are written."""

from datetime import datetime, timedelta

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.errors import UserError
from pipelines.workspace.queries import sql
from tests.files import ingested, rejects_of, values, write_csv

ENGINE = duckdb.connect().execute(sql("ingest/values")).execute(sql("ingest/corrected_times"))
ANY_TIME = "coalesce(machine_time_of(cell), written_time_of(cell))"
CHRISTMAS = datetime(2025, 12, 25)


def parsed(macro, *cells):
    return [
        value for (value,) in ENGINE.execute(f"SELECT {macro} FROM unnest(?::VARCHAR[]) AS t(cell)", [cells]).fetchall()
    ]


def column(workspace, folder, field, cells, **sources):
    rows = [{"product_id": "p", "review_id": f"{n:03}", "text": "x", field: cell} for n, cell in enumerate(cells)]
    catalogue = ingested(workspace, write_csv(folder / "r.csv", rows), **sources)
    return [value for (value,) in values(catalogue, field)], catalogue.contents.review_files[0].notes


@pytest.mark.parametrize(
    ("macro", "expected"),
    [
        (
            "votes_of(cell)",
            {
                "1,345": 1345,
                "1 345": 1345,
                "12.0": 12,
                "1.2K": 1200,
                "1.345E+03": 1345,
                "12 people found this helpful": 12,
                "1,345 people found this helpful": 1345,
                "1.345 Personen fanden dies hilfreich": 1345,
                "One person found this helpful": 1,
                "Helpful (7)": 7,
                "[3, 5]": 3,
                '["3", "5"]': 3,
                "3 of 5 people found the following review helpful": 3,
                "1.345": None,
                "-2": None,
                "2 days ago": None,
            },
        ),
        ("total_votes_of(cell)", {"[3, 5]": 5, "3/5": 5, "3": None}),
        ("bare_rating_of(cell)", {"4,5": 4.5, "4.5E+00": 4.5, "5.0": 5, "0": None, "4/5": None}),
        (
            "stated_rating_of(cell)",
            {
                "4.0 out of 5 stars": 4,
                "4,5 von 5 Sternen": 4.5,
                "Rated 3 out of 5": 3,
                "9/10": 4.5,
                "80%": 4,
                "2 stars": 2,
                "★★★☆☆": 3,
                "Not Recommended": 1,
                "positive": None,
                "4": None,
            },
        ),
        (
            ANY_TIME,
            {
                "20-May-12": datetime(2012, 5, 20),
                "Jan, 2021": datetime(2021, 1, 1),
                "September 2020": datetime(2020, 9, 1),
                "Reviewed in India on 25 December 2025": CHRISTMAS,
                "Reviewed in the United States on December 25, 2025": CHRISTMAS,
                "Thursday, 25th Dec. 2025": CHRISTMAS,
                "Dec 25, 2025 at 3:30 PM": CHRISTMAS + timedelta(hours=15.5),
                "Thu, 25 Dec 2025 10:00:00 GMT": CHRISTMAS + timedelta(hours=10),
                "2025-12-25 12:00:00 BST": CHRISTMAS + timedelta(hours=12),
                "2025年12月25日": CHRISTMAS,
                "12 25, 2025": CHRISTMAS,
                "46016.5": CHRISTMAS + timedelta(hours=12),
                "1766620800": CHRISTMAS,
                "1766620800000": CHRISTMAS,
                "-1000": None,
                "6 months ago": None,
                "31 February 2025": None,
            },
        ),
        (
            "corrected_time_of(cell)",
            {
                "2025-12-25 02:00:00 PST": CHRISTMAS + timedelta(hours=10),
                "Thu, 25 Dec 2025 11:30:00 +0130": CHRISTMAS + timedelta(hours=10),
                "25 Dec 2025 05:00 EST": CHRISTMAS + timedelta(hours=10),
                "Dec 25, 2025 2:00 AM PST": CHRISTMAS + timedelta(hours=10),
                "Thu Dec 25 2025 11:00:00 GMT+0100 (Central European Standard Time)": CHRISTMAS + timedelta(hours=10),
                "Thu Dec 25 19:00:00 JST 2025": CHRISTMAS + timedelta(hours=10),
                "2025-12-25 10:00 | Colour: white": CHRISTMAS + timedelta(hours=10),
                "2025-12-25 10:00:00": None,
                "Dec 25, 2025 10:00 AM": CHRISTMAS + timedelta(hours=10),
            },
        ),
        (
            "incentivized_of(cell)",
            {
                "true": True,
                "Y": True,
                "Free product": True,
                "No": False,
                "not_incentivized": False,
                "0": False,
                "": False,
            },
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_forms(macro, expected):
    assert dict(zip(expected, parsed(macro, *expected), strict=True)) == expected


@given(st.integers(0, 10**9))
def test_any_count_is_read_back(count):
    ways = [f"{count}", f"{count:,}", f"{count}.0", f"{count:,} people found this helpful", f"[{count}, {count + 1}]"]
    assert parsed("votes_of(cell)", *ways) == [count] * len(ways)


@given(st.dates(datetime(1995, 1, 1).date(), datetime(2060, 1, 1).date()))
def test_any_date_is_read_back(day):
    moment = datetime(day.year, day.month, day.day)
    ways = [f"{day:{way}}" for way in ("%Y-%m-%d", "%d-%b-%y", "%B %d, %Y", "Reviewed in Jordan on %d %B %Y", "%Y%m%d")]
    assert parsed(ANY_TIME, *ways) == [moment] * len(ways)
    assert parsed("day_first(cell)", f"{day:%d.%m.%Y}", f"{day.day}-{day.month}-{day:%y} 0:00") == [moment] * 2
    assert parsed("month_first(cell)", f"{day:%m/%d/%Y} 12:00:00 AM") == [moment]


@settings(max_examples=20)
@given(st.lists(st.text() | st.text("0123456789,.:-/[] kof%Jan★"), min_size=1, max_size=30))
def test_no_cell_makes_a_parser_fail(cells):
    macros = "votes_of total_votes_of bare_rating_of stated_rating_of"
    macros += " machine_time_of written_time_of day_first month_first"
    found = parsed(f"({', '.join(f'{macro}(cell)' for macro in macros.split())})", *cells)
    assert all(votes is None or votes >= 0 for votes, *_ in found)


@pytest.mark.parametrize(
    ("cells", "expected", "note"),
    [
        (["10", "7", "1"], [5, 3.5, 0.5], "ratings are out of 10, and are stored out of 5"),
        (["100", "80", "20"], [5, 4, 1], "ratings are out of 100, and are stored out of 5"),
        (["5", "4,5", "1", "99", "0"], [5, 4.5, 1, None, None], None),
    ],
)
def test_the_rating_scale_is_the_whole_columns(workspace, tmp_path, cells, expected, note):
    assert column(workspace, tmp_path, "rating", cells) == (expected, [note] if note else [])


@pytest.mark.parametrize(
    ("other", "sources", "month"), [("13/02/2024", {}, 2), ("02/13/2024", {}, 1), ("", {"dates": "day-first"}, 2)]
)
def test_the_date_order_is_the_whole_columns(workspace, tmp_path, other, sources, month):
    found, notes = column(workspace, tmp_path, "posted_at", ["01/02/2024", other], **sources)
    assert found[0].month == month
    assert notes == [f"dates are read {'day' if month == 2 else 'month'}-first"]


@pytest.mark.parametrize("cells", [["01/02/2024", "03/03/2024"], ["13/02/2024", "02/13/2024"]])
def test_dates_that_cannot_tell_their_order_ask(workspace, tmp_path, cells):
    with pytest.raises(UserError, match=r"\(row 2\).*--dates day-first") as refusal:
        column(workspace, tmp_path, "posted_at", cells)
    assert cells[0] not in str(refusal.value)


def test_page_furniture_and_null_markers_are_no_content(workspace, tmp_path):
    rows = [
        {
            "review_id": "1.6E+16",
            "title": "5.0 out of 5 stars\nGreat",
            "text": "Strong zip. Read more",
            "photos": "N/A",
        },
        {"review_id": 2, "title": "\\N", "text": "\\n I want to read more\\nof it", "photos": "NULL"},
        {"review_id": 3, "title": "1.0 out of 5 stars", "text": "READ MORE", "photos": "\\N"},
    ]
    catalogue = ingested(workspace, write_csv(tmp_path / "r.csv", [row | {"product_id": "p"} for row in rows]))
    assert values(catalogue, "title", "text", "photos") == [
        ("Great", "Strong zip.", []),
        (None, "I want to read more\nof it", []),
    ]
    assert rejects_of(catalogue) == [(5, "no text, title or photo")]
    assert "has changed it" in catalogue.contents.warnings[0]


def test_ids_that_pandas_wrote_as_floats_stay_as_written_with_a_warning(workspace, tmp_path):
    ids = [("7.0", "a"), ("p", "1001.0"), ("p", "v2.0")]
    rows = [{"product_id": product, "review_id": review, "text": "Fine"} for product, review in ids]
    catalogue = ingested(workspace, write_csv(tmp_path / "r.csv", rows))
    assert values(catalogue, "product_id", "review_id") == ids
    assert catalogue.contents.warnings == [
        '2 reviews have an id like "1001.0": a spreadsheet or a float has changed it. Export the ids as text'
    ]


@pytest.mark.parametrize(
    ("text", "date", "derived_id"),
    [
        ("[b]It\\'s loud[/b], call 020 7946 0123", "2024-03-14 02:00:00 PST", "88a1a0028daacb1e"),
        ("I got it free in return for my honest review. Quiet.", "Thu, 14 Mar 2024 11:00:00 +0100", "4542e239c0b74047"),
    ],
)
def test_an_id_is_derived_from_the_words_and_the_date_as_they_came(workspace, tmp_path, text, date, derived_id):
    """The ids are those that the releases have given."""
    catalogue = ingested(workspace, write_csv(tmp_path / "r.csv", [{"sku": "p", "text": text, "date": date}]))
    assert values(catalogue, "review_id", "posted_at") == [(derived_id, datetime(2024, 3, 14, 10))]
    assert values(catalogue, "text") != [(text,)]
