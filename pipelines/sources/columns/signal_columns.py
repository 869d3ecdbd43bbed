"""Which of a source's own columns a ranker may learn from."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.context.cells import numbers_in, tidied
from model.context.columns import holds_numbers
from model.errors import UserError
from pipelines.sources.columns.column_values import CONTACT, ColumnValues
from pipelines.sources.columns.mapper import Mapper
from pipelines.sources.names import name_words
from pipelines.sources.names.name_words import words_of

A_RESULT = "it is a result of the votes or of being read, which a new review cannot have yet"
AN_ID = "it is an id, which says nothing of a review, and may give away its age"
A_DATE = "it is a date, and no score may depend on a review's age"
PERSONAL = "it names or locates a person"
FREE_TEXT = "it is no number, category or truth value"

# No ranker reads these fields unless it is asked to.
KEPT_AS_FIELDS = ("verified", "incentivized")
OF_FIELDS = {
    **dict.fromkeys(["votes", "down_votes", "total_votes", "label", "reply"], A_RESULT),
    **dict.fromkeys(["product_id", "review_id", "group_id", "split"], AN_ID),
    **dict.fromkeys(["title", "text", "photos"], FREE_TEXT),
    "reviewer_id": "it is the reviewer's id, from which their record is made already",
    "posted_at": A_DATE,
}
OF_WORDS = {
    A_RESULT: "vote votes upvote upvotes downvote downvotes helpful unhelpful helpfulness useful funny cool like likes "
    "dislike dislikes thumb thumbs kudos reaction reactions laughs award awards view views impressions clicks "
    "shares comment comments replies featured position",
    AN_ID: " ".join([*name_words.ID, "steamid", "row"]),
    A_DATE: "date datetime timestamp created updated posted ago",
    PERSONAL: "email mail ip address nickname username surname postcode zip",
}
OF_VALUES = {
    A_DATE: r"^((19|20)\d\d[-/.]?[01]\d([-/.]?[0-3]\d)?([t ].*)?|\d\d?[-/.]\d\d?[-/.]\d\d.*|1\d{9}(\d{3})*)$",
    PERSONAL: CONTACT,
}
ROWS_LOOKED_AT = 4096
# Fewer values than these may all differ, or follow the votes, by chance.
LEAST_VALUES = 50
# The correlation of ranks at which a column only repeats the votes or the date.
SAME_ORDER = 0.95
LEAST_STEPS = 6


def require_usable(names: Sequence[str], mapper: Mapper, columns: pa.Table) -> None:
    """Refuses the first of these columns that no ranker may learn from."""
    for name in names:
        if reason := _refusal(name, mapper, columns[:ROWS_LOOKED_AT]):
            raise UserError(f"signals.columns names {name!r} of {mapper.mapping.path}, but {reason}. Take it out.")


def likely_columns(mapper: Mapper, columns: pa.Table) -> list[str]:
    """Returns the columns that may be learned from, and that differ among the reviews of a product."""
    columns = columns[:ROWS_LOOKED_AT]
    products = mapper.values("product_id", columns)
    read = {source.casefold() for field, source in mapper.mapping.columns.items() if field not in KEPT_AS_FIELDS}
    read |= {name.casefold() for name in mapper.mapping.moderation}

    def varies(name: str) -> bool:
        cells = tidied(columns[name].combine_chunks())
        return pc.count_distinct(cells).as_py() > 1 and not ColumnValues(cells, products).is_the_products

    free = [name for name in columns.column_names if name.casefold() not in read]
    return [name for name in free if not _refusal(name, mapper, columns) and varies(name)]


def _refusal(name: str, mapper: Mapper, columns: pa.Table) -> str | None:
    fields = [field for field, source in mapper.mapping.columns.items() if source.casefold() == name.casefold()]
    reasons = [OF_FIELDS[field] for field in fields if field in OF_FIELDS]
    reasons += [reason for reason, words in OF_WORDS.items() if words_of(name) & set(words.split())]
    if words_of(name) & name_words.PERSON and (words_of(name) & name_words.NAME or len(words_of(name)) == 1):
        reasons.append(PERSONAL)
    cells = mapper.column(name, columns)
    if reasons or cells is None:
        return next(iter(reasons), None)
    cells = tidied(cells)
    filled = cells.filter(pc.not_equal(cells, ""))
    for reason, pattern in OF_VALUES.items():
        if 2 * len(filled.filter(pc.match_substring_regex(filled, pattern))) > len(filled):
            return reason
    if len(filled) < LEAST_VALUES:
        return FREE_TEXT if ColumnValues(filled, None).holds_objects else None
    if not holds_numbers(cells):
        return FREE_TEXT if 2 * pc.count_distinct(filled).as_py() > len(filled) else None
    return _of_numbers(numbers_in(cells), mapper, columns)


def _of_numbers(numbers: np.ndarray, mapper: Mapper, columns: pa.Table) -> str | None:
    known = numbers[~np.isnan(numbers)]
    distinct = np.unique(known)
    if len(distinct) == len(known) and (known % 1 == 0).all() and np.median(np.diff(distinct)) <= 2:
        return AN_ID
    for field in ("votes", "posted_at"):
        if (cells := mapper.values(field, columns)) is not None and len(distinct) >= LEAST_STEPS:
            cells = tidied(cells)
            # Dates are in their order as text, unless the day or the month comes first.
            others = pa.array(numbers_in(cells)) if holds_numbers(cells) else cells
            ranks = [pc.rank_quantile(one.filter(~np.isnan(numbers))).to_numpy() for one in (pa.array(numbers), others)]
            if ranks[1].std() and abs(np.corrcoef(ranks)[0, 1]) >= SAME_ORDER:
                return f"it follows the order of {field}. So {OF_FIELDS[field]}"
    return None
