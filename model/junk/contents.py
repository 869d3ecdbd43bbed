"""Gives a ranker each review's content in place of its text, so that junk and repeats cannot raise a score."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from model.examples import Examples


def with_contents(examples: Examples, screened: pa.Table) -> Examples:
    """Replaces the reviews' `text` and `length`, and adds the columns `padding` and `flags`, a count.

    `screened` has a row of SCREENED for each review.
    """
    columns = dict(zip(examples.reviews.column_names, examples.reviews.columns, strict=True))
    columns |= {
        "text": screened["content"],
        "length": pc.utf8_length(screened["content"]).cast(pa.int64()),
        "padding": screened["padding"],
        "flags": pc.list_value_length(screened["flags"]),
    }
    return replace(examples, reviews=pa.table(columns).combine_chunks())
