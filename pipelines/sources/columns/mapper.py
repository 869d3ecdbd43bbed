"""Decides which column of a file holds each field."""

import re
import shlex
from collections.abc import Sequence
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from model.errors import UserError
from pipelines.sources.columns import moderation
from pipelines.sources.columns.corpora import corpus_of
from pipelines.sources.columns.expressions import ExpressionError, evaluate
from pipelines.sources.columns.mapping import MAKE_IDS, NO_COLUMN, REVIEWS, Kind, Mapping
from pipelines.sources.columns.nested_columns import joined
from pipelines.sources.columns.recognition import HINTED, JOINED_BY, Recogniser, rank_of, reads_as_data, with_usual_name
from pipelines.sources.names.name_words import RULES
from pipelines.sources.names.usual_names import all_names, bare, stem
from pipelines.sources.values.cells import unlisted, without_placeholders
from pipelines.sources.values.typed import text_of

# With fewer rows that repeat their product, equal titles could be chance.
REPEATS_THAT_PROVE_A_PRODUCT_TITLE = 5


class Mapper:
    """Infers one file's mapping from its first rows. Later rows of a JSON file can only add to it."""

    def __init__(
        self, path: str, kind: Kind, given: dict[str, str], saved: dict[str, str], earlier: Mapping | None = None
    ) -> None:
        self.kind = kind
        self.saved = saved
        self.earlier = earlier if saved else None  # how this file was last read, unless it was named afresh
        self.mapping = Mapping(path=path, given=given)
        self.seen: list[str] = []
        self.row_numbers: Sequence[int] = ()  # of the batch at hand, for errors to name
        self.is_settled = False
        self.recogniser: Recogniser | None = None

    def afresh(self) -> Self:
        mapping = self.mapping
        other = type(self)(mapping.path, self.kind, mapping.given, self.saved, self.earlier)
        other.mapping.is_database = mapping.is_database
        return other

    def look_at(self, columns: pa.Table) -> None:
        """Extends the mapping with a batch's columns.

        --map comes first, then a known corpus's layout, then the saved mapping, then what is recognised.
        """
        is_known = columns.column_names == self.seen or self.is_settled
        self.seen = columns.column_names
        if is_known:
            return
        self.recogniser = Recogniser(columns, None)
        mapping = self.mapping
        corpus = corpus_of(self.seen, self.kind.corpora)
        if corpus:
            mapping.corpus = corpus.name
            mapping.rating_scale = corpus.rating_scale
        for preferred in (corpus.columns if corpus else {}, self.saved):
            for field, column in preferred.items():
                is_free = column == NO_COLUMN or set(self._parts(column)) <= set(self._free(field))
                if field not in mapping.columns and is_free:
                    mapping.recognised[field] = column
        for field in self.kind.required:
            self._recognise(field, columns)
            values = self.values(field, columns)
            if values is None:
                raise self.missing(field)
            if field == "product_id":
                self.recogniser = Recogniser(columns, values)
        if self.kind is REVIEWS:
            self._require_plain_text(self.recogniser)
            self._tell_the_titles_apart(columns)
        for field in self.kind.names:
            if field not in moderation.FIELDS:
                self._recognise(field, columns)
        title, text = (mapping.recognised.get(field, "") for field in ("title", "text"))
        is_our_guess = not corpus and "text" not in self.saved and {title, text} <= set(self.seen)
        if is_our_guess and self.recogniser.are_swapped(title, text):
            mapping.recognised |= {"title": text, "text": title}

    def values(self, field: str, columns: pa.Table) -> pa.Array | None:
        """Returns a field's values, from its column or its expression. Returns None if the batch has neither."""
        source = self.mapping.columns.get(field)
        if source is None:
            return None
        if (values := self.column(source, columns)) is not None:
            return values
        if field == "text" and len(parts := self._parts(source)) > 1:
            cells = [self.column(part, columns) for part in parts]
            return joined([without_placeholders(unlisted(part, joins=True)) for part in cells if part is not None])
        try:
            return text_of(evaluate(source, columns, self.row_numbers))
        except ExpressionError as error:
            if re.fullmatch(r"[\w .#-]+", source) or field in self.mapping.recognised:
                return None
            raise UserError(
                f"--map {self.kind.prefix}{field}={source} is neither a column of {self.mapping.path} nor a DuckDB "
                f'expression over them ({error}). {self.listed()} In SQL, write a column as "Its Name".'
            ) from error

    def column(self, name: str, columns: pa.Table) -> pa.Array | None:
        found = self._column_called(name)
        return columns[found].combine_chunks() if found else None

    def hints(self, filled: set[str]) -> list[str]:
        """Names the unused columns that look like a field which stayed empty, with the option that would use them."""
        if self.kind is not REVIEWS or self.recogniser is None:
            return []
        hints = []
        for field in dict.fromkeys([*HINTED, "review_id", *self.mapping.held_back]):
            if field in filled or field in self.mapping.given:
                continue
            if column := self.recogniser.lookalike(field, self._free(field)):
                moves_ids = field in MAKE_IDS and (field == "review_id" or "review_id" not in self.mapping.fields)
                hints.append(
                    f"no review has {HINTED.get(field, f'a {field}')}, but the unused column {column!r} looks like it. "
                    f"To use it, add --map {shlex.quote(f'{field}={column}')}"
                    f"{', which changes the review ids' if moves_ids else ''}. To silence this, add --map {field}=NULL"
                )
        return hints

    def missing(self, field: str) -> UserError:
        """Returns the error for a field that has no column, with the option that would name one."""
        path, option = self.mapping.path, f"--map {self.kind.prefix}{field}"
        if field in self.mapping.given:
            return UserError(
                f"{path} has no column {self.mapping.given[field]!r}. {self.listed()} "
                f"Name the one that holds {field} with {option}=COLUMN, or forget this mapping with {option}="
            )
        if reads_as_data(self.seen):
            return UserError(
                f"{path} seems to have no header: its first row holds values, not column names. Add a first line that "
                f"names its {len(self.seen)} columns, with product_id and text among them."
            )
        found = (
            "No product column (product_id) was found" if field == "product_id" else f"No column for {field} was found"
        )
        message = f"{found} in {path}. {self.listed()} Name it with {option}=COLUMN"
        if field == "product_id" and self.kind is REVIEWS:
            message += (
                ", or with a DuckDB expression such as --map \"product_id=split_part(url, '/', 5)\". "
                "To rank the whole file as one product, add --map \"product_id='my-product'\""
            )
        return UserError(message)

    def _recognise(self, field: str, columns: pa.Table) -> None:
        """Maps a field to the free column with the likeliest name, preferring columns that hold values.

        Raises UserError if equally likely columns differ.
        """
        if field in self.mapping.columns:
            return
        free = self._free(field)
        if self.kind is REVIEWS and self.recogniser and not reads_as_data(self.seen):
            best = self.recogniser.likeliest(field, free)
        else:
            best = with_usual_name(self.kind.names[field], columns.select(free))
        if not best:
            return
        if self._would_move_ids(field):
            self.mapping.held_back = list(dict.fromkeys([*self.mapping.held_back, field]))
            return
        if any(not columns[name].equals(columns[best[0]]) for name in best[1:]):
            if field == "reviewer_id":  # A night can do without it.
                return
            choices = " or ".join(f"--map {shlex.quote(f'{self.kind.prefix}{field}={name}')}" for name in best)
            raise UserError(
                f"In {self.mapping.path}, {' and '.join(map(repr, best))} are equally likely to hold {field}. "
                f"{self.listed()} Choose with {choices}"
            )
        self.mapping.recognised[field] = best[0]

    def _would_move_ids(self, field: str) -> bool:
        """Tells whether the file was last read without this field, and its reviews' ids would change with it."""
        if self.earlier is None or self.kind is not REVIEWS or field not in MAKE_IDS:
            return False
        return not self.earlier.fields & {field, "review_id"}

    def _require_plain_text(self, recogniser: Recogniser) -> None:
        column = self._column_called(self.mapping.columns["text"])
        if column and recogniser.values(column).holds_objects:
            raise UserError(
                f"In {self.mapping.path}, {column!r} holds objects, not texts. {self.listed()} "
                "Name the key that holds the text with --map text=COLUMN"
            )

    def _parts(self, source: str) -> list[str]:
        """Returns the columns of a text such as `pros + cons` if the file has them all, and else just `source`."""
        parts = source.split(JOINED_BY)
        found = [name for part in parts if (name := self._column_called(part))]
        return found if len(found) == len(parts) > 1 and source not in self.seen else [source]

    def _tell_the_titles_apart(self, columns: pa.Table) -> None:
        """Maps a column called `title` to the product's title if it never varies within a product."""
        title = next((name for name in self._free("title") if bare(name) == "title"), None)
        if title is None or "product_title" in self.mapping.columns:
            return
        pairs = pa.table({"product": self.values("product_id", columns), "title": columns[title]}).drop_null()
        products, titles = (pc.count_distinct(column).as_py() for column in pairs.columns)
        distinct_pairs = len(pairs.group_by(pairs.column_names).aggregate([]))
        is_constant = distinct_pairs == products and titles >= min(products, 2)
        if is_constant and len(pairs) - products >= REPEATS_THAT_PROVE_A_PRODUCT_TITLE:
            self.mapping.recognised["product_title"] = title
            self.mapping.notes.append(
                f"{title!r} never varies within a product, so it is read as the product's title; "
                f"if it is the review's, add --map {shlex.quote(f'title={title}')}"
            )

    def _free(self, field: str) -> list[str]:
        """Returns the columns that no other field has taken. Only a product's name and its id may share one."""
        shares = {"product_id", "product_title" if self.kind is REVIEWS else "title"}
        others = [source for other, source in self.mapping.columns.items() if not {field, other} <= shares]
        taken = {self._column_called(part) for source in others for part in self._parts(source)}
        return [name for name in self.seen if name not in taken]

    def _column_called(self, source: str) -> str | None:
        return next((name for name in self.seen if name.casefold() == source.casefold()), None)

    def listed(self) -> str:
        """A file without a header has a review in its place, so the names are shown only if they look like names."""
        names = self.seen[:80]
        known = all_names(self.kind.names) | set(map(bare, self.mapping.given.values()))
        are_short = all(len(name.split()) <= 2 for name in names)
        are_likely = are_short or any(rank_of(field, name) for field in RULES for name in names)
        is_header = any(stem(name) in known for name in self.seen) or (are_likely and not reads_as_data(self.seen))
        if not is_header:
            return f"The names of its {len(self.seen)} columns are not shown, since they may be a review's values."
        return f"Its columns are: {', '.join(repr(name[:60]) for name in names)}."
