"""What the first rows of a column hold: counts, ratings, dates, photos, prose or ids."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache, cached_property
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from pipelines.sources.columns.prose import addresses_a_customer, is_sentence
from pipelines.sources.values.cells import structure_in, unlisted
from pipelines.sources.values.month_names import dates_in_words
from pipelines.sources.values.photo_lists import NOTHING, URL, addresses_in
from pipelines.workspace.database import connect
from pipelines.workspace.queries import sql

SAMPLE_CELLS = 200
IMAGE_FILE = re.compile(r"\.(jpe?g|png|gif|webp|avif|bmp|tiff?|heic)\b", re.IGNORECASE)
CONTACT = r"(?i)\S@\S+\.|^(\d{1,3}\.){3}\d{1,3}$|^[0-9a-f]*(:[0-9a-f]*){3,7}$"
AVERAGE = re.compile(r"^\d[.,]\d*[1-46-9]")
# As in `2024-03-14 20:10 | Variation: white`. A time zone is no such word.
DATE_BEFORE_WORDS = (
    r"^\d{1,4}[-/.]\d\d?[-/.]\d[\d\s:.,T+-]{0,30}+[|·•;(]?\s*(?!([ap]m ?)?([A-Z]{1,4} ?){0,2}[\d:+-]*$)[^\W\d]"
)
# With fewer rows that repeat their product, equal values could be chance.
REPEATS_THAT_SHOW_A_PRODUCTS_VALUE = 3


@cache
def _parsers() -> duckdb.DuckDBPyConnection:
    return connect(threads=1).execute(sql("ingest/values")).execute(sql("ingest/corrected_times"))


class ColumnValues:
    """A `share` is of the cells that are filled."""

    def __init__(self, cells: pa.Array, products: pa.Array | None) -> None:
        self.cells = cells
        self.products = products

    @cached_property
    def filled(self) -> pa.Array:
        is_blank = pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(self.cells)), pa.array([*NOTHING, "[]", "{}"]))
        return self.cells.filter(pc.invert(is_blank)).drop_null()

    @cached_property
    def sample(self) -> list[str]:
        """Cells from all over the column."""
        step = max(1, len(self.filled) // SAMPLE_CELLS)
        return [cell.strip() for cell in self.filled[::step].to_pylist()]

    @cached_property
    def _scalars(self) -> list[str]:
        return [cell for cell in unlisted(pa.array(self.sample, pa.string())).to_pylist() if cell]

    def _share(self, pattern: str) -> float:
        return sum(bool(re.search(pattern, cell)) for cell in self._scalars) / max(1, len(self._scalars))

    def _parsed(self, kind: str) -> list[Any]:
        cells = [cell[:200] for cell in self._scalars]
        if not cells:
            return []
        with _parsers().cursor() as parsers:
            rows = parsers.execute(sql(f"ingest/sample_{kind}"), {"cells": cells}).fetchall()
        return [value for (value,) in rows]

    def _share_read(self, values: list[Any]) -> float:
        return sum(value is not None for value in values) / max(1, len(values))

    @property
    def holds_objects(self) -> bool:
        return sum(map(is_object, self.sample[:20])) > len(self.sample[:20]) / 2

    @property
    def holds_lists(self) -> bool:
        return sum(isinstance(structure_in(cell), list) for cell in self.sample[:20]) > len(self.sample[:20]) / 2

    @property
    def holds_ratios(self) -> bool:
        return self._share(r"^0?[.,]\d*[1-9]|^\d+([.,]\d+)? ?%$") > 0.02

    @property
    def holds_averages(self) -> bool:
        return self._share(AVERAGE.pattern) > 0.2 and self.is_the_products

    @property
    def holds_signs(self) -> bool:
        return self._share(r"^(-?[01]|true|false|(?i:(not )?recommended))$") == 1

    @property
    def holds_no_addresses(self) -> bool:
        """Whether its cells are counts, flags or keys of photos, and not their paths or URLs."""
        return bool(self._addresses) and not any(re.search(r"/|\.[A-Za-z]", name) for name in self._addresses)

    @property
    def holds_contacts(self) -> bool:
        """Whether some of its cells are e-mail or IP addresses."""
        return self._share(CONTACT) > 0

    @property
    def repeats(self) -> bool:
        return len(self.filled) > 5 and self.share_distinct < 0.5

    @property
    def share_of_counts(self) -> float:
        return 1 if self._share(r"^\d{1,7}$") == 1 else self._share_read(self._parsed("counts"))

    @property
    def share_of_ratings(self) -> float:
        return 1 if self._share(r"^(10|\d)(\.\d+)?$") == 1 else self._share_read(self._parsed("ratings"))

    @cached_property
    def _dates(self) -> list[Any]:
        if not self._share(r"\d"):
            return []
        if self._share(r"^(19[89]|20\d)\d-\d\d-\d\d") == 1:  # The commonest case needs no database.
            with suppress(ValueError):
                return [datetime.fromisoformat(cell[:19]).replace(tzinfo=None) for cell in self._scalars]
        in_words = dates_in_words(self._scalars)
        return [in_words.get(cell, moment) for cell, moment in zip(self._scalars, self._parsed("dates"), strict=True)]

    @property
    def share_of_dates(self) -> float:
        return self._share_read(self._dates)

    def is_within(self, span: timedelta) -> bool:
        """Tells whether there are several dates, all close together, as the times of one scrape are."""
        dates = [moment for moment in self._dates if moment]
        return len(dates) >= 5 and max(dates) - min(dates) < span

    @cached_property
    def _addresses(self) -> list[str]:
        return [address.strip() for cell in self.sample for address in addresses_in(cell) if address.strip()]

    def share_of_photos(self, with_any_url: bool = True) -> float:
        found = [IMAGE_FILE.search(name) or (with_any_url and re.match(URL, name)) for name in self._addresses]
        return sum(map(bool, found)) / max(1, len(found))

    @property
    def photos(self) -> float:
        """About how many photos the column names."""
        return len(self._addresses) * len(self.filled) / max(1, len(self.sample))

    @property
    def share_of_years(self) -> float:
        """Counts short cells with a year among other things, or with three numbers as in 1/2/24."""
        return self._share(r"^(?=.{6,80}$)(?![\d.]+$)(.*\b(19|20)\d\d(?!\d)|\d\d?([-/.])\w+\3\d\d\b)")

    @property
    def share_of_words(self) -> float:
        return self._share(r"(?is)^(?!https?://\S*$|(true|false)$|[\d\W_TZ]*$).*[^\W\d_]")

    @property
    def share_of_phrases(self) -> float:
        """Counts cells with two words, or with a script that is written without spaces."""
        return self._share(
            r"(?s)^(?!\W*https?://).{0,200}?[^\W\d]\W{0,9}\s\W{0,9}[^\W\d]|[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]"
        )

    @property
    def holds_sentences(self) -> bool:
        """Whether its cells are prose that differs from row to row."""
        is_prose = sum(map(is_sentence, self._scalars)) >= len(self._scalars) / 2 > 0
        return is_prose and self.share_distinct > 0.5 and not self.is_the_products

    @property
    def holds_replies(self) -> bool:
        return len(self.cells) > 3 and sum(map(addresses_a_customer, self._scalars)) >= len(self._scalars) / 2 > 0

    @property
    def holds_dates_before_words(self) -> bool:
        return self._share(DATE_BEFORE_WORDS) >= 0.2

    @property
    def holds_whole_ratings(self) -> bool:
        """A reviewer gives whole or half stars, where a catalogue has averages."""
        return bool(self._scalars) and not self._share(AVERAGE.pattern) and self.share_of_ratings >= 0.5

    @property
    def share_of_vote_phrases(self) -> float:
        return self._share(r"(?i)^[^.!]{0,30}found this( review)? (helpful|useful)\W*$")

    @property
    def holds_stars(self) -> bool:
        """Whether the values alone suggest ratings: 4 out of 5, or whole numbers up to 5 with several different."""
        if self._share(r"^[1-5](\.0)?$") == 1:
            return len({cell[0] for cell in self._scalars}) >= 3
        return self._share(r"(?i)^.{0,12}\d (out of \d+|stars?)\b.{0,10}$|^[★⭐☆]+$|^\d(\.\d)?/(5|10)$") > 0.8

    @property
    def characters(self) -> int:
        return pc.sum(pc.utf8_length(self.filled)).as_py() or 0

    @property
    def share_distinct(self) -> float:
        return pc.count_distinct(self.filled).as_py() / max(1, len(self.filled))

    @cached_property
    def is_the_products(self) -> bool:
        """Whether it has one value for all the reviews of a product."""
        if self.products is None or not len(self.filled):
            return False
        pairs = pa.table({"product": self.products, "cell": self.cells}).filter(pc.is_valid(self.products))
        products = pc.count_distinct(pairs["product"]).as_py()
        distinct_pairs = len(pairs.group_by(pairs.column_names).aggregate([]))
        return distinct_pairs == products and len(pairs) - products >= REPEATS_THAT_SHOW_A_PRODUCTS_VALUE

    @property
    def is_one_for_each_product(self) -> bool:
        """Whether there are several products, and none has two values."""
        if self.products is None:
            return False
        pairs = pa.table({"product": self.products, "cell": self.cells}).drop_null()
        return 1 < pc.count_distinct(pairs["product"]).as_py() == len(pairs.group_by(pairs.column_names).aggregate([]))


def is_object(cell: str) -> bool:
    """Tells whether a cell holds an object with keys, or a list of them."""
    value = structure_in(cell)
    items = value if isinstance(value, list) else [value]
    return any(isinstance(item, dict) and item for item in items)
