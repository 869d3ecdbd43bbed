"""Sides and labels beside the marks of Hu and Liu (2004) and of M-ABSA (Wu et al., 2025)."""

from pathlib import Path

import duckdb

from benchmarks.reading.opinions import DEV_PRODUCTS, hu_liu
from benchmarks.topics.corpora import m_absa

# A sentence has the side that most of its quotes have. With as many on each, it has none.
SIDED = """
WITH sided AS (
    SELECT marked.*, (
        SELECT sign(count_if(polarity = 'pro') - count_if(polarity = 'con'))
        FROM review_topics AS said
        WHERE said.review_id = marked.review_id AND (contains(marked.text, quote) OR contains(quote, marked.text))
    ) * if(side = 'pro', 1, -1) AS verdict
    FROM marked
    WHERE side IN ('pro', 'con')
)
SELECT
    coalesce(part, 'all'),
    coalesce(count_if(verdict > 0 AND side = 'con'), 0) / count_if(side = 'con'),
    coalesce(count_if(verdict > 0 AND side = 'pro'), 0) / count_if(side = 'pro'),
    coalesce(count_if(verdict < 0) / count_if(verdict <> 0), 0)
FROM sided
GROUP BY ROLLUP (part)
ORDER BY 1
"""
# A label names a feature if one holds the other, with or without the ending of a plural.
NAMED = r"""
WITH features AS (
    SELECT product_id, part, feature FROM (SELECT product_id, part, unnest(terms) AS feature FROM marked)
    WHERE NOT list_contains($left_out, feature)
    GROUP BY product_id, part, feature
    QUALIFY row_number() OVER (PARTITION BY product_id ORDER BY count(*) DESC, feature) <= 8
),
labels AS (
    SELECT product_id, rtrim(lower(label), 's') AS label FROM topics
    QUALIFY row_number() OVER (PARTITION BY product_id ORDER BY reviews DESC, topic_id) <= 8
)
SELECT coalesce(part, 'all'), avg(EXISTS (
    FROM labels
    WHERE labels.product_id = features.product_id
        AND (list_has_all(split(feature, ' '), split(label, ' ')) OR list_contains(split(label, ' '), feature))
)::INTEGER)
FROM (SELECT product_id, part, rtrim(feature, 's') AS feature FROM features) AS features
GROUP BY ROLLUP (part)
"""
UNQUOTED = """
SELECT count(*), count_if(NOT EXISTS (
    FROM review_topics AS said
    WHERE (said.product_id, said.topic_id) = (topics.product_id, topics.topic_id)
        AND contains(lower(quote), lower(label))
))
FROM topics
"""
# People also marked the product itself, which is no topic.
KINDS = ["apex", "camera", "dvd player", "g3", "phone", "player", "product"]
HEADER = ["Complaints found", "Praise found", "Wrong side"]


def hu_liu_rows(data: Path, warehouse: duckdb.DuckDBPyConnection) -> list[list[str]]:
    sentences = hu_liu(data)[0]
    parts = ["dev" if product.startswith(DEV_PRODUCTS) else "test" for product in sentences["product_id"].to_pylist()]
    warehouse.register("marked", sentences.append_column("part", [parts]))
    named, of_parts = (dict(warehouse.execute(NAMED, {"left_out": words}).fetchall()) for words in ([""], KINDS))
    rows = [_shares(*row, named[row[0]], of_parts[row[0]]) for row in warehouse.execute(SIDED).fetchall()]
    return [["Hu and Liu's products", *HEADER, "Main features named", "Without kinds and brands"], *rows]


def m_absa_rows(data: Path, warehouse: duckdb.DuckDBPyConnection) -> list[list[str]]:
    warehouse.register("marked", m_absa(data).rename_columns({"language": "part"}))
    return [["M-ABSA", *HEADER], *(_shares(*row) for row in warehouse.execute(SIDED).fetchall())]


def unquoted_labels(warehouse: duckdb.DuckDBPyConnection) -> str:
    ((labels, unquoted),) = warehouse.execute(UNQUOTED).fetchall()
    return f"{unquoted} of {labels:,} labels stand in none of their quotes."


def _shares(name: str, *shares: float) -> list[str]:
    return [name, *(f"{share:.1%}" for share in shares)]
