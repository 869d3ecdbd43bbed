"""Builds the study's domains from a catalogue: the whole data set, and its categories."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.context.context import CONTEXT_COLUMNS, Context
from model.context.settings import SignalSettings
from model.errors import UserError
from model.keys import keys_of, seeds_of
from model.labels import SPLITS, votes_of
from model.progress import log
from model.study.domain import Domain, Reviews
from model.study.labels import SHARES, Labelling, Labels, labels_of
from model.study.texts import Texts
from pipelines.catalogue.catalogue import Catalogue
from pipelines.training.data_split import DataSplit
from pipelines.training.windows import known_of_train

FACTS = [*CONTEXT_COLUMNS, "review_id", "votes", "down_votes", "label", "split", "category", "length"]
LEAST_REVIEWS = {"train": 100, "dev": 20, "test": 30}
LEAST_OF_A_CLASS = 3
LEAST_TEST_PRODUCTS = 5


class DataSet:
    """Holds the reviews' metadata. Texts are read only for the reviews of a domain."""

    def __init__(self, name: str, catalogue: Catalogue, is_synthetic: bool, most_reviews: int) -> None:
        self.name = name
        self.catalogue = catalogue
        self.is_synthetic = is_synthetic
        self.most_reviews = most_reviews
        facts = pa.concat_tables(catalogue.read(part, FACTS) for part in catalogue.contents.reviews)
        self.facts = facts
        self.up_votes = votes_of(facts["votes"], facts["label"]).astype(float)
        if not self.up_votes.any():
            raise UserError(
                f"{name} has no review with a vote, so nothing says which are helpful. "
                "Name the votes with `premise ingest --map votes=COLUMN` and study that workspace, or other reviews."
            )
        self.splits = pc.index_in(facts["split"], pa.array(SPLITS)).fill_null(-1).to_numpy()
        ids = (facts[column].combine_chunks().cast(pa.binary()) for column in ("product_id", "review_id"))
        shuffled = np.argsort(seeds_of(keys_of(*ids).to_pylist()), kind="stable")
        is_usable = (self.splits >= 0) & (facts["length"].to_numpy() > 0)
        self.usable = shuffled[is_usable[shuffled]]
        products = pa.concat_tables(
            catalogue.read(part, ["product_id", "category"]) for part in catalogue.contents.products
        )
        of_product = products["category"].take(pc.index_in(facts["product_id"], products["product_id"]))
        signals = SignalSettings(columns=tuple(catalogue.contents.own_columns))
        known = known_of_train(DataSplit(catalogue), signals.columns)
        self.context = Context.fit(known, signals) if known else Context(None, ())
        self.categories = pc.coalesce(facts["category"], of_product)

    def has_category(self, category: str) -> bool:
        return pc.index(self.categories, category).as_py() >= 0

    def usual_labelling(self, wishes: Labelling) -> Labelling:
        """Chooses the ratio label if enough reviews have one, and log-votes otherwise.

        The ratio depends least on how long a review has been shown.
        """
        ratio = replace(wishes, kind="ratio")
        labels = self._labels(ratio)
        if self._shortfall(self._rows(labels, None), labels):
            return replace(wishes, kind="log-votes")
        return ratio

    def domains(self, labelling: Labelling, named: Sequence[str], largest: int) -> list[Domain]:
        """Returns the whole data set, the named categories, and up to `largest` more that have enough reviews."""
        if labelling.kind in SHARES and self.facts["down_votes"].null_count == len(self.facts):
            raise UserError(
                f"{self.name} has no down votes, which the label {labelling.kind} needs. "
                "Use --label log-votes or --label threshold, or name them with "
                "`premise ingest --map down_votes=COLUMN` and study that workspace."
            )
        labels = self._labels(labelling)
        categories = list(named)
        labelled = self.categories.take(self._rows(labels, None))
        sizes = pa.table({"name": labelled.drop_null()}).group_by("name").aggregate([([], "count_all")])
        largest_first = sizes.sort_by([("count_all", "descending"), ("name", "ascending")]).to_pydict()
        for category, size in zip(largest_first["name"], largest_first["count_all"], strict=True):
            if len(categories) >= len(named) + largest or size < sum(LEAST_REVIEWS.values()):
                break
            is_another = size < len(labelled) and category not in named
            if is_another and not self._shortfall(self._rows(labels, category), labels):
                categories.append(category)
        return [self._domain(labelling, labels, category) for category in (None, *categories)]

    def _labels(self, labelling: Labelling) -> Labels:
        down = self.facts["down_votes"]
        # Many sites leave a count of zero empty.
        other = down.fill_null(0).to_numpy() if down.null_count < len(down) else np.full(len(down), np.nan)
        return labels_of(labelling, self.up_votes, other, self.splits == 0)

    def _rows(self, labels: Labels, category: str | None) -> np.ndarray:
        """Returns the rows of a category's labelled reviews, or of all of them, in a stable shuffled order."""
        wanted = ~np.isnan(labels.values)
        if category is not None:
            wanted &= pc.equal(self.categories, category).fill_null(False).to_numpy()
        return self.usable[wanted[self.usable]]

    def _shortfall(self, rows: np.ndarray, labels: Labels) -> str | None:
        """Describes what these rows have too few of for a study. Returns None if they are enough."""
        rows = rows[: self.most_reviews]
        for number, (split, least) in enumerate(LEAST_REVIEWS.items()):
            helpful = labels.helpful[rows[self.splits[rows] == number]]
            if len(helpful) < least:
                return f"{len(helpful)} labelled {split} reviews, and needs {least}"
            if min(helpful.sum(), (~helpful).sum()) < LEAST_OF_A_CLASS:
                classes = f"{helpful.sum()} helpful and {(~helpful).sum()} unhelpful {split} reviews"
                return f"{classes}, and needs {LEAST_OF_A_CLASS} of each"
        products = pc.count_distinct(self.facts["product_id"].take(rows[self.splits[rows] == 2])).as_py()
        return f"{products} test products, and needs {LEAST_TEST_PRODUCTS}" if products < LEAST_TEST_PRODUCTS else None

    def _domain(self, labelling: Labelling, labels: Labels, category: str | None) -> Domain:
        name = self.name if category is None else f"{self.name}: {category}"
        labelled = self._rows(labels, category)
        rows = labelled[: self.most_reviews]
        self._require_enough(name, rows, labels)
        log.info("study: reading %s reviews of %s", f"{len(rows):,}", name)
        texts = Texts.of(self._texts(rows))
        facts = self.facts.take(rows)
        columns = {"value": labels.values, "helpful": labels.helpful, "votes": labels.votes, "up_votes": self.up_votes}
        own = {"product_id": facts["product_id"], "review_id": facts["review_id"], "age": self.catalogue.ages(facts)}
        own |= {column: values[rows] for column, values in columns.items()}
        reviews = Reviews(texts, pa.table(own), self.context.values(facts))
        # A text of invisible characters has no token.
        self._require_enough(name, rows[texts.sizes > 0], labels)
        splits = (reviews.take(np.flatnonzero((self.splits[rows] == n) & (texts.sizes > 0))) for n in range(3))
        return Domain(name, labelling.kind, labels.meaning, self.is_synthetic, len(labelled), *splits)

    def _require_enough(self, name: str, rows: np.ndarray, labels: Labels) -> None:
        if shortfall := self._shortfall(rows, labels):
            raise UserError(
                f"Too few reviews to study: {name} has {shortfall}. Its label is {labels.meaning}. Add reviews of more "
                "products, or change --label, --least-votes, --threshold, --helpful-above or --category."
            )

    def _texts(self, rows: np.ndarray) -> pa.Table:
        """Reads the titles and texts of these rows, in their order."""
        ordered = np.sort(rows)
        tables = []
        start = 0
        for part in self.catalogue.contents.reviews:
            first, last = np.searchsorted(ordered, [start, start + part.rows])
            if first < last:
                tables.append(self.catalogue.read(part, ["title", "text"]).take(ordered[first:last] - start))
            start += part.rows
        return pa.concat_tables(tables).take(np.searchsorted(ordered, rows))
