"""Which of a source's own columns a ranker may learn from."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.context.cells import numbers_in, tidied
from model.context.columns import holds_numbers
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
# A name gives the reason if it has a word of each of these lists.
OF_NAMES = (
    (
        A_RESULT,
        "vote votes upvote upvotes upvoted downvote downvotes helpful unhelpful helpfulness useful funny wilson",
    ),
    (A_RESULT, "likes dislikes thumbs kudos hearts claps laughs reaction reactions awards featured"),
    (A_RESULT, "views impressions clicks shares comments replies"),
    (A_RESULT, "like dislike cool view comment reply report share award", "count counts num total n"),
    (AN_ID, " ".join([*name_words.ID, "steamid"])),
    (AN_ID, "order customer account invoice member user review row", "number no nr"),
    (A_DATE, "date datetime timestamp created updated posted ago"),
    (A_DATE, "review age", "year month days since"),
    (PERSONAL, "email mail ip address street postcode zip phone telephone mobile dob birthday iban ssn"),
    (PERSONAL, "name nickname username surname firstname lastname"),
)
ALONE = {"cool": A_RESULT, "like": A_RESULT, "position": A_RESULT, "rank": A_RESULT} | dict.fromkeys(
    name_words.PERSON, PERSONAL
)
MONTH, DAY = "(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
OF_VALUES = {
    A_DATE: rf"^((19|20)\d\d([-/]{MONTH}|[-/.]?{MONTH}[-/.]?{DAY}([t ].*)?)|\d\d?/\d\d?/\d\d.*"
    r"|(\d\d?[-. ]+|\pL{3,9}[-.,]? ){1,2}(19|20)\d\d( .*)?|1\d{9}(\d{3})*)$",
    PERSONAL: rf"{CONTACT}|^(\+|0)\d[\d ()/-]{{7,}}$",
}
EMAIL_ADDRESS = r"\S@\S+\.\pL"
# So few different values single nobody out, as in email_verified.
MOST_COARSE_VALUES = 12
ROWS_LOOKED_AT = 4096
# Fewer values than these may all differ, or follow the votes, by chance.
LEAST_VALUES = 50
# The correlation of ranks at which a column only repeats the votes or the date.
SAME_ORDER = 0.95
LEAST_STEPS = 6


def refusal(name: str, mapper: Mapper, columns: pa.Table, is_known: bool = False) -> str | None:
    """Says why no ranker may learn from a column. One that `is_known` has passed, and a small file proves little."""
    columns = columns[:ROWS_LOOKED_AT]
    found = mapper.column(name, columns)
    cells = tidied(pa.nulls(len(columns), pa.string()) if found is None else found)
    filled = cells.filter(pc.not_equal(cells, ""))
    if pc.any(pc.match_substring_regex(filled, EMAIL_ADDRESS)).as_py():
        return PERSONAL
    fields = [field for field, source in mapper.mapping.columns.items() if source.casefold() == name.casefold()]
    reasons = [OF_FIELDS[field] for field in fields if field in OF_FIELDS]
    if not is_known:
        reasons += _of_name(name) + _of_values(filled)
    distinct = set(filled.to_pylist())
    is_coarse = distinct <= {"0", "1"} or (len(filled) >= LEAST_VALUES and len(distinct) <= MOST_COARSE_VALUES)
    reasons = [reason for reason in reasons if not (reason == PERSONAL and is_coarse)]
    if reasons or is_known:
        return next(iter(reasons), None)
    if len(filled) < LEAST_VALUES:
        return FREE_TEXT if ColumnValues(filled, None).holds_objects else None
    if not holds_numbers(cells):
        return FREE_TEXT if 2 * len(distinct) > len(filled) else None
    return _of_numbers(numbers_in(cells), mapper, columns)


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
    return [name for name in free if not refusal(name, mapper, columns) and varies(name)]


def _of_name(name: str) -> list[str]:
    words = words_of(name)
    found = [reason for reason, *lists in OF_NAMES if all(words & set(listed.split()) for listed in lists)]
    return found + [reason for word, reason in ALONE.items() if words == {word}]


def _of_values(filled: pa.Array) -> list[str]:
    counts = {reason: len(filled.filter(pc.match_substring_regex(filled, one))) for reason, one in OF_VALUES.items()}
    return [reason for reason, count in counts.items() if 2 * count > len(filled)]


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
