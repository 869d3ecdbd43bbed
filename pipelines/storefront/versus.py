"""Our first five reviews beside those of one of the shop's sorts. It needs no votes, and says nothing about sales."""

import sys
from dataclasses import dataclass
from typing import Literal, NamedTuple

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.display.control import SORT_NAMES, ShopSort
from model.display.settings import MAIN_TOPICS, PLACES
from model.excerpts.choice import MOST_CHARACTERS
from model.metrics.intervals import LEAST_PRODUCTS, Estimate, estimate
from model.text.for_messages import listed
from pipelines.delivery.places import places_of
from pipelines.warehouse.history import PastRun
from pipelines.warehouse.query import Rows, rows_of
from pipelines.workspace.queries import sql

OURS = "ours"


class Measure(NamedTuple):
    column: str
    name: str
    meaning: str
    digits: int
    better: Literal[1, 0, -1] = 0  # more, neither or less
    least_gap: float = 0  # A smaller difference is none that a shopper would notice.
    if_better: str = ""  # what our page then does
    if_worse: str = ""


MEASURES = (
    Measure(
        "topics", "topics covered", f"How many of the {MAIN_TOPICS} main topics the five name, unopened.", digits=1,
        better=1, least_gap=0.1, if_better="covers more topics", if_worse="covers fewer topics",
    ),
    Measure(
        "stars", "distance in stars", "How far the five's mean rating is from the product's.", digits=2,
        better=-1, least_gap=0.05, if_better="is truer to the product's stars", if_worse="is less true to its stars",
    ),
    Measure(
        "junk", "junk", "How many of the five are flagged, as an advert, gibberish or the like.", digits=2,
        better=-1, least_gap=0.005, if_better="has less junk", if_worse="has more junk",
    ),
    Measure(
        "repeats", "repeats", "How many of the five are near copies of another review.", digits=2,
        better=-1, least_gap=0.005, if_better="has fewer repeats", if_worse="has more repeats",
    ),
    Measure(
        "age", "age in days", "How old the middle one of the five is.", digits=0,
        better=-1, least_gap=7, if_better="has newer reviews", if_worse="has older reviews",
    ),
    Measure("votes", "helpful votes", "The five's votes so far. A review that was shown longer has more.", digits=0),
    Measure("characters", "characters", "How much there is to read, unopened.", digits=0),
)  # fmt: skip


class Finding(NamedTuple):
    measure: Measure
    ours: float
    theirs: float
    difference: Estimate

    @property
    def verdict(self) -> Literal["better", "worse", "no clear gap"] | None:
        """Says how ours does. For several products, the difference's 95% interval must also exclude zero."""
        value, low, high, products = self.difference
        if not self.measure.better:
            return None
        is_clear = products < LEAST_PRODUCTS or (low is not None and high is not None and low * high > 0)
        if abs(value) < self.measure.least_gap or not is_clear:
            return "no clear gap"
        return "better" if value * self.measure.better > 0 else "worse"

    def shown(self, value: float) -> str:
        is_whole = self.difference.products == 1 and self.measure.column != "stars"
        return f"{value:z,.{0 if is_whole else self.measure.digits}f}"


@dataclass(frozen=True)
class Versus:
    sort: ShopSort
    products: list[str]  # those that were compared, the most reviewed first
    findings: list[Finding]
    has_votes: bool
    has_dates: bool

    @property
    def is_possible(self) -> bool:
        """Whether the reviews have what this sort goes by."""
        return {"votes": self.has_votes, "newest": self.has_dates, "longest": True}[self.sort]

    @property
    def theirs(self) -> str:
        """The name of the order that the shop's side really has."""
        if self.is_possible:
            return SORT_NAMES[self.sort]
        return SORT_NAMES["newest"] if self.has_dates else "the order of the reviews' ids"

    @property
    def gist(self) -> str:
        better = listed([one.measure.if_better for one in self.findings if one.verdict == "better"])
        worse = listed([one.measure.if_worse for one in self.findings if one.verdict == "worse"])
        if better and worse:
            return f"Our page is partly better than {self.theirs}: it {better}, but it {worse}."
        if better or worse:
            return f"Our page is {'better' if better else 'worse'} than {self.theirs}: it {better or worse}."
        return f"Our page is not clearly better or worse than {self.theirs}."

    @property
    def verdict(self) -> str:
        if not self.products:
            return f"With {PLACES} reviews or fewer to a product, our page and {self.theirs} show the same ones."
        sentences = [f"{len(self.products):,} products were compared."] if len(self.products) > 1 else []
        sentences.append(self.gist)
        unclear = [one.measure.name.removesuffix(" in days") for one in self.findings if one.verdict == "no clear gap"]
        if unclear:
            sentences.append(f"There is no clear gap in {listed(unclear)}.")
        return " ".join(sentences)

    @property
    def caveats(self) -> list[str]:
        caveats = [
            f"Our excerpts are compared with the first {MOST_CHARACTERS} characters of the other reviews.",
            "Our page is built to do well on these measures. They say nothing about sales.",
        ]
        if 1 < len(self.products) < LEAST_PRODUCTS:
            caveats.append("So few products give no interval, and a difference may be chance.")
        if not self.is_possible:
            lacking = "vote" if self.sort == "votes" else "date"
            caveats.append(f"No review has a {lacking}, so the shop's side is {self.theirs}.")
        return caveats


def sampled_products(warehouse: duckdb.DuckDBPyConnection, most_reviews: int = sys.maxsize) -> list[str]:
    """Returns a product for every distinct page, or a sample of them with about so many reviews."""
    return [row["product_id"] for row in rows_of(warehouse, "storefront/sample", reviews=most_reviews)]


def open_pages(warehouse: duckdb.DuckDBPyConnection, run: PastRun, products: list[str] | None = None) -> None:
    """Offers these products' pages, or else every distinct page, as the view `places`."""
    products = sampled_products(warehouse) if products is None else products
    warehouse.register("places", places_of(warehouse, run.as_of, "all", None, products))
    warehouse.execute(sql("storefront/flags"))


def compare_sorts(warehouse: duckdb.DuckDBPyConnection) -> dict[ShopSort, Versus]:
    """Compares the pages in `places`. A control's is not ours, and with few reviews there is nothing to choose."""
    warehouse.execute("SET VARIABLE opening = ?", [MOST_CHARACTERS]).execute(sql("storefront/first_five"))
    measures = warehouse.sql(sql("storefront/measures"), params={"topics": MAIN_TOPICS}).to_arrow_table()
    measures = measures.filter(pc.field("reviews") > PLACES)
    ours = measures.filter(pc.field("sort") == OURS)
    return {sort: _versus(sort, ours, measures.filter(pc.field("sort") == sort)) for sort in SORT_NAMES}


def first_fives(warehouse: duckdb.DuckDBPyConnection, sort: ShopSort, products: list[str]) -> list[tuple[Rows, Rows]]:
    """Returns our five and the shop's for each of the products. Call `compare_sorts` first."""
    rows = rows_of(warehouse, "storefront/shown", sort=sort, products=products) if products else []
    pairs: dict[str, tuple[Rows, Rows]] = {}
    for row in rows:
        pairs.setdefault(row["product_id"], ([], []))[row["sort"] != OURS].append(row)
    return list(pairs.values())


def _versus(sort: ShopSort, ours: pa.Table, theirs: pa.Table) -> Versus:
    findings = []
    for measure in MEASURES:
        values = np.array([side[measure.column].to_numpy() for side in (ours, theirs)], float)
        own, other = values[:, ~np.isnan(values).any(0)]
        if len(own):
            findings.append(Finding(measure, own.mean(), other.mean(), estimate(own - other)))
    products = ours.sort_by([("reviews", "descending"), ("product_id", "ascending")])["product_id"].to_pylist()
    return Versus(sort, products, findings, *(bool(pc.any(ours[name]).as_py()) for name in ("has_votes", "has_dates")))
