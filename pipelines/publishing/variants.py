"""Products with one group_id share their reviews."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

COLUMNS = ["product_id", "group_id", "review_id", "text_key", "length", "rating", "posted_at"]
# Shorter texts are equal by chance, so their copies must have the same id too.
LEAST_CHARACTERS = 64


def group_keys(rows: pa.Table) -> pa.Array:
    """Returns a key that variants share. A product without a group_id has a key of its own."""
    groups = pc.binary_join_element_wise("group", rows["group_id"], " ")
    return pc.coalesce(groups, pc.binary_join_element_wise("product", rows["product_id"], " ")).combine_chunks()


def group_numbers(reviews: pa.Table) -> np.ndarray:
    """Numbers the groups from 0 in order of appearance, and returns each review's group number."""
    return group_keys(reviews).dictionary_encode().indices.to_numpy()


def first_copies(reviews: pa.Table) -> np.ndarray:
    """Some exports list a review under each variant. Returns, for each review, the row of the first such copy."""
    firsts = np.arange(len(reviews))
    rows = np.flatnonzero(reviews["group_id"].is_valid())
    seen: dict[tuple[object, ...], int] = {}
    repeats: dict[tuple[object, ...], int] = {}
    for row, review in zip(rows.tolist(), reviews.select(COLUMNS).take(rows).to_pylist(), strict=True):
        review_id = review["review_id"] if review["length"] < LEAST_CHARACTERS else None
        key = review["group_id"], review["text_key"], review["rating"], review["posted_at"], review_id
        # Two such reviews of one product are two reviews.
        repeat = repeats[key, review["product_id"]] = repeats.get((key, review["product_id"]), 0) + 1
        firsts[row] = seen.setdefault((key, repeat), row)
    return firsts
