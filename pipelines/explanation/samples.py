"""Samples of the catalogue's texts, which show what is common in it."""

import math

import duckdb

from pipelines.workspace.queries import sql

SAMPLED_REVIEWS = 3000
# Texts are read in whole blocks. So the sample of a larger catalogue comes from stretches that hold this many in all.
MOST_PASSED = 200_000
STRETCHES = 20


def sample_of_reviews(warehouse: duckdb.DuckDBPyConnection) -> list[str]:
    ((count, rows),) = warehouse.execute(sql("explain/extent")).fetchall()
    passed, step = min(count, MOST_PASSED), 1 + rows // STRETCHES
    texts = []
    for start in range(0, rows, step):
        stretch = {
            "start": start,
            "end": start + math.ceil(step * passed / count),
            "apart": 1 + passed // SAMPLED_REVIEWS,
        }
        texts += [text for (text,) in warehouse.execute(sql("explain/sample_of_reviews"), stretch).fetchall()]
    return texts


def sample_of_descriptions(warehouse: duckdb.DuckDBPyConnection) -> list[str]:
    return [text for (text,) in warehouse.execute(sql("explain/sample_of_descriptions")).fetchall()]
