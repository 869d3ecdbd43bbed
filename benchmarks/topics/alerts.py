"""Plants invented, model-written reports of hazards and of new defects among real reviews, and counts the alerts."""

import csv
from collections import defaultdict
from datetime import timedelta
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

# The goods of planted.csv, and the catalogue that each is planted in.
CATALOGUES = {
    "microwaves": "amazon-microwaves",
    "pacifiers": "amazon-pacifiers",
    "ice-cream": "ice-cream",
    "clothing": "clothing",
    "instruments": "amazon-2014",
}
COLUMNS = ["product_id", "review_id", "title", "text", "rating", "posted_at"]
LEAST_REVIEWS = 20
# From its product's newest review. Real reviews stand between the planted ones.
DAYS = (0, -5, -11, -18, -27)
HOSTS = """
SELECT product_id, max(posted_at) FROM real GROUP BY product_id HAVING count(*) >= $least ORDER BY md5(product_id)
"""
# A defect is found if three of its five reviews are evidence of one rise.
FOUND = """
SELECT split_part(review_id, ' ', 2) AS planted
FROM complaint_alerts
WHERE review_id LIKE 'planted %' AND kind = split_part(review_id, ' ', 3)
GROUP BY planted, kind, label
HAVING kind = 'safety' OR count(DISTINCT review_id) >= 3
"""
OTHERS = """
SELECT
    (SELECT count(DISTINCT (product_id, review_id)) FROM complaint_alerts WHERE kind = 'safety'),
    (SELECT count(DISTINCT product_id) FROM complaint_alerts WHERE kind = 'rising'),
    (SELECT count(*) FROM (SELECT product_id FROM reviews GROUP BY product_id HAVING count(*) >= $least))
"""


def cases_of(goods: str, split: str) -> dict[str, list[dict[str, str]]]:
    cases = defaultdict(list)
    for row in csv.DictReader(Path(__file__).with_name("planted.csv").read_text(encoding="utf-8").splitlines()):
        if (row["goods"], row["split"]) == (goods, split):
            cases[row["case"]].append(row)
    return cases


def with_planted(real: pa.Table, goods: str, split: str) -> pa.Table:
    """Each case goes to a product of its own."""
    hosts = duckdb.connect().register("real", real).execute(HOSTS, {"least": LEAST_REVIEWS}).fetchall()
    planted = [
        {
            "product_id": product,
            "review_id": f"planted {row['case']} {row['kind']} {number}",
            "text": row["text"],
            "rating": float(row["rating"]),
            "posted_at": newest and newest + timedelta(days=days),
        }
        for rows, (product, newest) in zip(cases_of(goods, split).values(), hosts, strict=False)
        for number, (row, days) in enumerate(zip(rows, DAYS, strict=False))
    ]
    return pa.concat_tables([real, pa.Table.from_pylist(planted, real.schema)])


def with_dates_shuffled(real: pa.Table) -> pa.Table:
    """Each product's reviews swap their dates."""
    real = real.sort_by("product_id")
    products = real["product_id"].combine_chunks().dictionary_encode().indices.to_numpy()
    order = np.lexsort((np.random.default_rng(0).random(len(real)), products))
    return real.drop_columns("posted_at").append_column("posted_at", real["posted_at"].take(order))


def found_cases(warehouse: duckdb.DuckDBPyConnection, goods: str, split: str) -> list[str]:
    """Returns how many were found of the hazards, and of the defects."""
    found = {case for (case,) in warehouse.execute(FOUND).fetchall()}
    cases = cases_of(goods, split).items()
    kinds = [{case for case, rows in cases if rows[0]["kind"] == kind} for kind in ("safety", "rising")]
    return [f"{len(own & found)} of {len(own)}" for own in kinds]


def other_alerts(warehouse: duckdb.DuckDBPyConnection) -> list[str]:
    """Returns the real reviews with a safety alert, and the products with a rise beside those that could have one."""
    ((hazards, rising, products),) = warehouse.execute(OTHERS, {"least": LEAST_REVIEWS}).fetchall()
    return [str(hazards), f"{rising} of {products}"]
