"""The public sets with people's marks, as a shop's reviews. None of these tables holds a mark."""

from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.reading.opinions import hu_liu

OPOSUM = """
SELECT
    parse_filename(filename, true) AS category,
    product_id,
    review_id,
    split,
    string_agg(text, ' ' ORDER BY segment) AS text,
    list({'text': text, 'aspect': aspects[1], 'is_salient': list_sum(salience) >= 2} ORDER BY segment) AS clauses
FROM read_parquet($file, filename = true)
GROUP BY ALL
ORDER BY ALL
"""
# One product for phones and one for food, each with reviews in all twelve languages.
M_ABSA = """
SELECT domain AS product_id, domain AS category, file_row_number::VARCHAR AS review_id, language, text, side
FROM read_parquet($file, file_row_number = true)
"""
SPACE = """
SELECT product_id, file_row_number::VARCHAR AS review_id, writer, text FROM read_parquet($file, file_row_number = true)
"""


def oposum(data: Path) -> pa.Table:
    return _table(OPOSUM, data / "aspects/*.parquet")


def m_absa(data: Path) -> pa.Table:
    return _table(M_ABSA, data / "opinions/m-absa.parquet")


def space(data: Path) -> pa.Table:
    return _table(SPACE, data / "opinions/summaries.parquet")


def reviews_of(name: str, data: Path) -> pa.Table:
    if name == "aspects":
        return oposum(data).drop_columns(["split", "clauses"])
    if name == "m-absa":
        return m_absa(data).drop_columns(["side", "language"])
    if name == "summaries":
        return space(data).filter(pc.field("writer") == "reviewer").drop_columns("writer")
    return hu_liu(data)[1]


def _table(query: str, file: Path) -> pa.Table:
    return duckdb.connect().sql(query, params={"file": str(file)}).to_arrow_table()
