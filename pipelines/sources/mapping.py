"""Decides which column of a file holds each field."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from model.errors import UserError
from pipelines.sources.corpora import PRODUCT_CORPORA, REVIEW_CORPORA, Corpus, corpus_of
from pipelines.sources.expressions import ExpressionError, evaluate
from pipelines.sources.typed import text_of
from pipelines.sources.usual_names import PRODUCT_NAMES, REVIEW_NAMES, Names, bare

# With fewer rows that repeat their product, equal titles could be chance.
REPEATS_THAT_PROVE_A_PRODUCT_TITLE = 5


@dataclass(frozen=True)
class Kind:
    name: str
    names: Names
    required: tuple[str, ...]
    corpora: tuple[Corpus, ...]
    prefix: str  # of its fields in --map


REVIEWS = Kind("reviews", REVIEW_NAMES, ("product_id", "text"), REVIEW_CORPORA, "")
PRODUCTS = Kind("products", PRODUCT_NAMES, ("product_id",), PRODUCT_CORPORA, "products.")


class Mapping(BaseModel):
    """How one file was read."""

    path: str
    corpus: str | None = None
    given: dict[str, str] = {}  # by --map: columns or expressions
    recognised: dict[str, str] = {}
    rating_scale: int | None = None
    notes: list[str] = []

    @property
    def columns(self) -> dict[str, str]:
        return self.recognised | self.given


def described(mappings: list[Mapping]) -> list[str]:
    """Returns a line of text for each distinct mapping, naming the files that were read with it."""
    files: dict[str, list[str]] = {}
    for mapping in mappings:
        columns = ", ".join(f"{field}={column}" for field, column in mapping.columns.items())
        corpus = f" as {mapping.corpus}" if mapping.corpus else ""
        how = f"{corpus}: " + "; ".join([columns, *mapping.notes])
        files.setdefault(how, []).append(Path(mapping.path).name)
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


class Mapper:
    """Infers one file's mapping from its first rows. Later rows of a JSON file can only add to it."""

    def __init__(self, path: Path, kind: Kind, given: dict[str, str], saved: dict[str, str]) -> None:
        self.kind = kind
        self.saved = saved
        self.mapping = Mapping(path=str(path), given=given)
        self.seen: list[str] = []

    def look_at(self, columns: pa.Table) -> None:
        """Extends the mapping with a batch's columns.

        --map comes first, then a known corpus's layout, then the saved mapping, then the usual names.
        """
        if columns.column_names == self.seen:
            return
        self.seen = columns.column_names
        mapping = self.mapping
        corpus = corpus_of(self.seen, self.kind.corpora)
        if corpus:
            mapping.corpus = corpus.name
            mapping.rating_scale = corpus.rating_scale
        for preferred in (corpus.columns if corpus else {}, self.saved):
            for field, column in preferred.items():
                if field not in mapping.columns and column in self._free(field):
                    mapping.recognised[field] = column
        for field in self.kind.required:
            self._recognise(field, columns)
            if self.values(field, columns) is None:
                raise self.missing(field)
        if self.kind is REVIEWS:
            self._tell_the_titles_apart(columns)
        for field in self.kind.names:
            self._recognise(field, columns)

    def values(self, field: str, columns: pa.Table) -> pa.Array | None:
        """Returns a field's values, from its column or its expression. Returns None if the batch has neither."""
        source = self.mapping.columns.get(field)
        if source is None:
            return None
        if column := self._column_called(source):
            return columns[column].combine_chunks()
        try:
            return text_of(evaluate(source, columns))
        except ExpressionError as error:
            if re.fullmatch(r"[\w .#-]+", source):
                return None
            raise UserError(
                f"--map {self.kind.prefix}{field}={source} is neither a column of {self.mapping.path} nor a DuckDB "
                f'expression over them ({error}). {self._columns()} In SQL, write a column as "Its Name".'
            ) from error

    def missing(self, field: str) -> UserError:
        """Returns the error for a field that has no column, with the option that would name one."""
        path, option = self.mapping.path, f"--map {self.kind.prefix}{field}"
        if field in self.mapping.given:
            return UserError(
                f"{path} has no column {self.mapping.given[field]!r}. {self._columns()} "
                f"Name the one that holds {field} with {option}=COLUMN, or forget this mapping with {option}="
            )
        found = (
            "No product column (product_id) was found" if field == "product_id" else f"No column for {field} was found"
        )
        message = f"{found} in {path}. {self._columns()} Name it with {option}=COLUMN"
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
        candidates = []  # a group of equally likely columns for each line of names, the likeliest first
        for line in self.kind.names[field]:
            usual = {bare(name) for name in line.split()}
            if group := [name for name in free if _stem(name) in usual]:
                candidates.append(group)
        if not candidates:
            return
        best = candidates[0][:1]
        for group in candidates:
            if filled := [name for name in group if columns[name].null_count < len(columns)]:
                best = filled
                break
        if any(not columns[name].equals(columns[best[0]]) for name in best):
            choices = " or ".join(f"--map {shlex.quote(f'{self.kind.prefix}{field}={name}')}" for name in best)
            raise UserError(
                f"In {self.mapping.path}, {' and '.join(map(repr, best))} are equally likely to hold {field}. "
                f"{self._columns()} Choose with {choices}"
            )
        self.mapping.recognised[field] = best[0]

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
        taken = {self._column_called(source) for source in others}
        return [name for name in self.seen if name not in taken]

    def _column_called(self, source: str) -> str | None:
        return next((name for name in self.seen if name.casefold() == source.casefold()), None)

    def _columns(self) -> str:
        return f"Its columns are: {', '.join(repr(name[:60]) for name in self.seen[:80])}."


def _stem(name: str) -> str:
    """Returns the bare name, without the number that a repeated name was given."""
    return bare(re.sub(r" \(\d+\)$", "", name))
