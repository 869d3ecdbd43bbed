"""The record of how a source was read: which column holds each field."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from pipelines.sources.columns.corpora import PRODUCT_CORPORA, REVIEW_CORPORA, Corpus
from pipelines.sources.names.usual_names import PRODUCT_NAMES, REVIEW_NAMES, Names

# Besides the product and the text, a review's id depends on these.
MAKE_IDS = ("review_id", "title", "posted_at")
# In place of a column, it keeps a field empty.
NO_COLUMN = "NULL"


@dataclass(frozen=True)
class Kind:
    name: str
    names: Names
    required: tuple[str, ...]
    corpora: tuple[Corpus, ...]
    prefix: str  # of its fields in --map

    def __reduce__(self) -> str:
        """There is one of each, also on a worker."""
        return self.name.upper()


REVIEWS = Kind("reviews", REVIEW_NAMES, ("product_id", "text"), REVIEW_CORPORA, "")
PRODUCTS = Kind("products", PRODUCT_NAMES, ("product_id",), PRODUCT_CORPORA, "products.")


class LostTail(BaseModel):
    """The last rows that a file has lost. They count until some come back, or as many others have come."""

    rows: int = 0
    some: list[dict[str, str]] = []  # their product_id and review_id


class Mapping(BaseModel):
    """How one file was read."""

    path: str
    corpus: str | None = None
    given: dict[str, str] = {}  # by --map: columns or expressions
    recognised: dict[str, str] = {}
    moderation: dict[str, str] = {}  # each column that says whether a row may be shown, and its field
    parent_column: str | None = None  # a parent_id that was found to name the row that is answered
    rating_scale: int | None = None  # of a known corpus
    settled_scale: int | None = None  # that its ratings were found to have
    notes: list[str] = []
    origin: str | None = None  # the file or object that holds it, if that is known
    is_database: bool = False
    size: int = 0  # of a text file, in bytes
    ends_with_line_break: bool = False
    is_cut_short: bool = False
    lost_tail: LostTail = LostTail()
    lacking: dict[str, str] = {}  # each field whose mapped column it lacks, with the error that would say so
    held_back: list[str] = []  # the fields that stay empty, since filling them would change the review ids
    hints: list[str] = []  # about unused columns that look like an empty field
    signals: dict[str, bool] = {}  # the own columns that were asked for and found, and whether each is read
    likely_signals: list[str] = []  # the columns that signals.columns could name, if they were asked for

    @property
    def columns(self) -> dict[str, str]:
        return self.recognised | self.given

    @property
    def fields(self) -> set[str]:
        """Those that have a column or an expression."""
        return {field for field, column in self.columns.items() if column.upper() != NO_COLUMN}

    @property
    def holds_columns_back(self) -> bool:
        """Whether it keeps a field empty that naming the source afresh might fill."""
        return bool(self.held_back) or NO_COLUMN in self.recognised.values()

    @property
    def layout(self) -> tuple[str | None, ...]:
        """The files of one source have the same."""
        return tuple(map(self.columns.get, ("product_id", "text")))

    @property
    def has_keys(self) -> bool:
        """In JSON, a column is absent while no row has a value for it."""
        return bool(re.search(r"\.(nd)?jsonl?(\.gz)?$", self.path, re.IGNORECASE))

    def predecessor(self, earlier: Sequence["Mapping"], saved: dict[str, str]) -> "Mapping | None":
        """Returns how this file was last read, or else the last file of its source. Else the saved columns stand in."""
        known = earlier or [Mapping(path="", recognised=saved, given=self.given)]
        alike = [other for other in known if other.path == self.path or other.layout == self.layout]
        return next((other for other in alike if other.path == self.path), alike[-1] if alike else None)


def described(mappings: list[Mapping]) -> list[str]:
    """Returns a line of text for each distinct mapping, naming the files that were read with it."""
    files: dict[str, list[str]] = {}
    for mapping in mappings:
        pairs = [*mapping.columns.items(), *((field, column) for column, field in mapping.moderation.items())]
        columns = ", ".join(f"{field}={column}" for field, column in dict.fromkeys(pairs))
        corpus = f" as {mapping.corpus}" if mapping.corpus else ""
        how = f"{corpus}: " + "; ".join([columns, *mapping.notes])
        files.setdefault(how, []).append(mapping.path if mapping.is_database else Path(mapping.path).name)
    lines = []
    for how, (name, *more) in files.items():
        others = f" and {len(more)} more" if more else ""
        lines.append(f"Read {name}{others}{how}.")
    return lines


def agreed(mappings: list[Mapping]) -> dict[str, str]:
    """Returns the recognised columns that all the files share."""
    if not mappings:
        return {}
    first, *others = [mapping.recognised for mapping in mappings]
    return {field: column for field, column in first.items() if all(other.get(field) == column for other in others)}
