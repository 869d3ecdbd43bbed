"""Highlights beside people's summaries of 25 hotels in SPACE (Angelidis et al., 2021), and beside published systems."""

from pathlib import Path

import duckdb
import numpy as np
from rouge_score.rouge_scorer import RougeScorer

from benchmarks.topics.corpora import space

OURS = "SELECT product_id, string_agg(quote, ' ' ORDER BY position) FROM highlights GROUP BY product_id"
# The constants were chosen on the first hotels.
DEV_HOTELS = 10


def summary_rows(data: Path, warehouse: duckdb.DuckDBPyConnection) -> list[list[str]]:
    """ROUGE-2 is the F1 with stemming, as a mean over the three people and as the best of them."""
    people: dict[str, list[str]] = {}
    systems = {"Our highlights": dict(warehouse.execute(OURS).fetchall())}
    for row in space(data).to_pylist():
        if row["writer"] == "people":
            people.setdefault(row["product_id"], []).append(row["text"])
        elif row["writer"] != "reviewer":
            systems.setdefault(row["writer"], {})[row["product_id"]] = row["text"]

    scorer = RougeScorer(["rouge2"], use_stemmer=True)
    rows = [["ROUGE-2", "Dev", "Test", "All", "All, best of three"]]
    for name, summaries in systems.items():
        pairs = [(summaries.get(hotel, ""), people[hotel]) for hotel in sorted(people)]
        scores = np.array([[scorer.score(one, ours)["rouge2"].fmeasure for one in theirs] for ours, theirs in pairs])
        figures = scores[:DEV_HOTELS], scores[DEV_HOTELS:], scores, scores.max(1)
        rows.append([name, *(f"{100 * figure.mean():.1f}" for figure in figures)])
    return rows
