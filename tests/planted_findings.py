"""Writes alerts and topics into a warehouse, so that what shows them is tested apart from what finds them."""

import duckdb

OF_PRODUCT = "FROM stored_runs JOIN stored_ranks USING (version) WHERE is_quoted AND product_id = $1"


def store(root, statement, *values):
    with duckdb.connect(root / "warehouse.duckdb") as warehouse:
        warehouse.execute(statement, values)


def plant_alerts(root, *passages):
    """Each is a product, a kind, a label, a review, a quote, and whether it is new."""
    with duckdb.connect(root / "warehouse.duckdb") as warehouse:
        warehouse.execute("DELETE FROM stored_alerts; DELETE FROM stored_rises")
        warehouse.execute("DELETE FROM stored_findings WHERE finding IN ('safety', 'rising')")
        for product, kind, label, review, quote, is_new in passages:
            row = [product, kind, label, review, quote, 1e-6 if kind == "rising" else None]
            warehouse.execute(
                f"INSERT INTO stored_alerts SELECT DISTINCT version, $1, $2, $3, $4, $5, $6 {OF_PRODUCT}", row
            )
            found = "INSERT INTO stored_findings SELECT $1, $2, $3, max(as_of), max(finished_at), $4 FROM runs"
            warehouse.execute(found, [product, review, kind, is_new])
        warehouse.execute("INSERT INTO stored_rises SELECT DISTINCT version, product_id, 1e-6 FROM stored_alerts")


def plant_topics(root, *topics):
    """Each is a product, a topic, its label, the number of complaints, and the quote of one."""
    for product, topic, label, cons, quote in topics:
        counted = f"INSERT INTO stored_topics SELECT DISTINCT version, $1, $2, $3, 9, 3, 1, $4, 12, false {OF_PRODUCT}"
        store(root, counted, product, topic, label, cons)
        quoted = f"INSERT INTO stored_highlights SELECT version, $1, 1, $2, 'con', min(review_id), $3 {OF_PRODUCT}"
        store(root, f"{quoted} GROUP BY version", product, topic, quote)
