"""A corpus of any size from a real one: copies of its products, in which every text and id is distinct."""

from pathlib import Path

from model.errors import UserError
from pipelines.workspace.database import connect

# A copy's number and a review's own open its text, so that no cache can serve one copy from another.
REVIEWS = """
COPY (
    SELECT * EXCLUDE (copy, place, file_row_number) REPLACE (
        format('{}-{}', product_id, copy) AS product_id,
        format('{} {} {} {}', copy, place // 1000, place % 1000, text) AS text
    )
    FROM (SELECT *, file_row_number AS place FROM read_parquet($source, file_row_number = true))
    CROSS JOIN range($copies) AS c(copy)
    WHERE copy * $rows + place < $reviews AND ($new OR hash(copy, place) % 100 > 0)
) TO $target
"""
PRODUCTS = """
COPY (
    SELECT * EXCLUDE (copy) REPLACE (format('{}-{}', product_id, copy) AS product_id)
    FROM read_parquet($source), range($copies) AS c(copy)
) TO $target
"""


def write_corpus(data: Path, folder: Path, reviews: int, new: bool = True) -> None:
    """`data` holds reviews.parquet and products.parquet. One review in a hundred, of any product, counts as new."""
    if not (data / "reviews.parquet").exists():
        raise UserError(f"{data} holds no reviews.parquet. Name a folder with that file and products.parquet.")
    folder.mkdir(parents=True, exist_ok=True)
    with connect() as database:
        source = str(data / "reviews.parquet")
        (rows,) = database.execute("SELECT count(*) FROM read_parquet(?)", [source]).fetchall()[0]
        shape = {"copies": -(-reviews // rows), "rows": rows, "reviews": reviews, "new": new}
        database.execute(REVIEWS, {**shape, "source": source, "target": str(folder / "reviews.parquet")})
        files = {"source": str(data / "products.parquet"), "target": str(folder / "products.parquet")}
        database.execute(PRODUCTS, {"copies": shape["copies"], **files})
