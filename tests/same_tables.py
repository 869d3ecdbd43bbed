"""Compares what two workspaces have published."""

import pytest

from tests.processes import query

TABLES = {
    "reviews": "*",
    "products": "*",
    "top_reviews": "* EXCLUDE (run_id)",
    **dict.fromkeys(["metrics", "comparisons", "product_metrics", "star_mix", "review_flags"], "* EXCLUDE (run_id)"),
    **dict.fromkeys(["page_places", "hidden_counts", "topics", "review_topics", "highlights"], "* EXCLUDE (run_id)"),
    "topic_labels": "* EXCLUDE (run_id)",
    "complaint_alerts": "* EXCLUDE (run_id, found_on, is_new)",
    "reasons": "* EXCLUDE (run_id, position, basis)",
    "photos": "*",
    "runs": "rows_read, rows_rejected, rows_after_as_of, reviews_ranked, model_id",
}


def tables_of(root, day):
    dated = {name: "" if name in ("reviews", "products", "photos") else f"WHERE as_of = '{day}'" for name in TABLES}
    found = {name: query(root, f"SELECT {TABLES[name]} FROM {name} {dated[name]} ORDER BY ALL") for name in TABLES}
    return {name: [cell for row in rows for cell in row] for name, rows in found.items()}


def assert_same_tables(root, other, day):
    """Returns the cells of each table."""
    found, expected = tables_of(root, day), tables_of(other, day)
    for table in TABLES:
        cells = [pytest.approx(cell, abs=1e-4) if isinstance(cell, float) else cell for cell in expected[table]]
        assert found[table] == cells, table
    return found
