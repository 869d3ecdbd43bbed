"""Tells reviews from the other rows of a table of comments: replies, order notes and pingbacks."""

from collections.abc import Callable
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from pipelines.sources.columns import moderation_words as words
from pipelines.sources.columns.mapping import Mapping
from pipelines.sources.names.usual_names import bare
from pipelines.sources.values.photo_lists import NOTHING

NO_REVIEW = "not a review"
NO_ID = [*NOTHING, "0", "0.0", "false"]


class RowKinds(NamedTuple):
    reasons: pa.Array  # why a row is no review, or null
    reply_to: pa.Array  # for the shop's reply, the id of its review


def parent_column(columns: pa.Table, own: dict[str, pa.Array | None]) -> str | None:
    """A `parent_id` may be a parent product's. `own` has the columns of review_id, product_id and rating.

    It names the answered row if its values are rows of the same product, or if only rows without stars have one.
    """
    review_ids, ratings = own["review_id"], own["rating"]
    product_ids = pa.repeat("", len(columns)) if own["product_id"] is None else own["product_id"]
    for name in columns.column_names:
        if review_ids is not None and bare(name) == "parentid" and "." not in name:
            parents = _ids(columns[name])
            rows = pc.index_in(parents, review_ids).filter(parents.is_valid())
            is_own = pc.equal(product_ids.take(rows), product_ids.filter(parents.is_valid())).fill_null(False)
            are_unrated = ratings is not None and _ids(ratings.filter(parents.is_valid())).null_count == len(rows)
            if len(rows) and (are_unrated or (len(rows) < len(columns) and pc.mean(is_own).as_py() > 0.5)):
                return name
    return None


def row_kinds(columns: pa.Table, review_ids: pa.Array, ratings: pa.Array, mapping: Mapping) -> RowKinds:
    nothing = pa.nulls(len(columns), pa.string())
    others, parents, is_reply = nothing, nothing, pa.repeat(False, len(columns))
    is_the_shops = pa.repeat(True, len(columns))
    taken = {column for field, column in mapping.columns.items() if field != "reviewer_id"}
    for column in sorted(set(columns.column_names) - taken):
        name, cells = bare(column[: words.LONGEST_NAME]), columns[column]
        if words.KIND_NAME.fullmatch(name):
            kinds = _each(cells, lambda cell: bare(cell[: words.LONGEST_NAME]), pa.string())
            # A bare `type` may be the product's. A row with stars is then a review.
            is_sure = pc.or_(ratings.is_null(), name.startswith("comment"))
            is_other = pc.and_(is_sure, _each(kinds, lambda kind: bool(words.OTHER_KIND.fullmatch(kind))))
            others = pc.coalesce(others, pc.if_else(is_other, kinds, None))
            is_reply = pc.or_(is_reply, _each(kinds, lambda kind: bool(words.REPLY_KIND.fullmatch(kind))))
        elif words.REPLY_NAME.fullmatch(name):
            is_reply = pc.or_(is_reply, _each(cells, lambda cell: bool(words.truth_of(cell))))
        elif words.PARENT_NAME.fullmatch(name) or column == mapping.parent_column:
            ids = _ids(cells)  # A reply_to may be the writer's address.
            parents = pc.coalesce(parents, pc.if_else(pc.match_substring_regex(ids, r"[@\s]"), None, ids))
        elif name == "userid":  # In WordPress, a guest has none. Another shopper's answer is not the shop's.
            is_the_shops = _ids(cells).is_valid()
    is_reply = pc.or_(is_reply, pc.not_equal(parents, review_ids.fill_null("")).fill_null(False))
    kinds = pc.coalesce(others, pc.if_else(is_reply, "reply", None))
    is_shown = pc.and_(pc.and_(is_reply, is_the_shops), others.is_null())
    return RowKinds(
        pc.binary_join_element_wise(NO_REVIEW, kinds, ": "),
        pc.if_else(is_shown, pc.coalesce(parents, review_ids), None),
    )


def _ids(cells: pa.ChunkedArray) -> pa.Array:
    ids = pc.utf8_trim_whitespace(pa.chunked_array(cells).combine_chunks())
    return pc.if_else(pc.is_in(pc.utf8_lower(ids), pa.array(NO_ID)), None, ids)


def _each(cells: pa.Array, read: Callable[[str], object], kind: pa.DataType | None = None) -> pa.Array:
    """Reads each distinct cell once."""
    coded = pa.chunked_array(cells).fill_null("").combine_chunks().dictionary_encode()
    return pa.array(map(read, coded.dictionary.to_pylist()), kind or pa.bool_()).take(coded.indices)
