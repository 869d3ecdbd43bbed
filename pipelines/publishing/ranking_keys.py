"""A group's ranking key is a hash of all that its ranking depends on. While it is the same, the stored one serves."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.errors import UserError
from model.keys import fingerprint, halves_of, keys_from, keys_of
from model.topics.edits import BLOCK
from pipelines.matching.checker import Checker
from pipelines.publishing.overrides import Overrides
from pipelines.publishing.overrides_file import PIN
from pipelines.publishing.posted import posted_counts
from pipelines.publishing.rank import PageInputs
from pipelines.publishing.rules import Rules
from pipelines.publishing.variants import group_numbers
from pipelines.stages.features import Features
from pipelines.stages.score import Scores
from pipelines.stages.sketches import Sketch
from pipelines.stages.topics import Topics

# Raise it with every change in how ranks, pages, excerpts, flags, quotes, reasons or metrics are worked out.
VERSION = 11

# Some products' ids, and a text or some bytes about each. A product may stand several times, in any order.
Facts = tuple[pa.ChunkedArray, pa.ChunkedArray]


def settings_key(scores: Scores, checker: Checker | None, topics: Topics | None, rules: Rules) -> str:
    """Returns a hash of what the rankings of all groups depend on: the code, the model and the settings."""
    # Only the plain order by score and votes reads how old a review is beside the whole catalogue's newest.
    newest = None if rules.display.balanced else str(scores.features.catalogue.newest)
    sketches = Sketch(scores.features.catalogue).fingerprint
    found_by = checker and checker.id, topics and topics.id, sketches
    pages = asdict(rules.display), rules.control.share, rules.control.sort, rules.warehouse.explained_reviews
    blocked = [edit[:-1] for edit in rules.edits if edit.action == BLOCK]
    return fingerprint(VERSION, scores.store.folder.name, found_by, pages, blocked, newest, rules.relevant)


def settings_id(scores: Scores, checker: Checker | None, topics: Topics | None, rules: Rules) -> str:
    """Returns a hash of all that a date's tables depend on, apart from the catalogue. The table runs holds it."""
    overrides = [override[:4] for override in rules.overrides or ()]
    return fingerprint(settings_key(scores, checker, topics, rules), scores.features.fingerprint, overrides)


def products_with_keys(scores: Scores, inputs: PageInputs, rules: Rules) -> pa.Table:
    """Returns the products of the groups that have a review by the scores' date, with each group's together.

    The columns are bucket, product_id, group_id, the number of its `reviews` by then, and its group's `ranking_key`.
    """
    catalogue = scores.features.catalogue
    index = catalogue.index
    posted = posted_counts(catalogue, scores.as_of)
    groups = group_numbers(index)
    has_reviews = np.bincount(groups, posted)[groups] > 0
    if not has_reviews.any():
        raise UserError(f"Every review was posted after {scores.as_of}. Choose a later date, or check posted_at.")

    pasted = inputs.pasted
    checked = inputs.checker.features if inputs.checker else Features(catalogue)
    counts = pa.array(posted).cast(pa.string())
    kinds_of_facts: list[Iterable[Facts]] = [
        [(index["product_id"], pc.binary_join_element_wise(index["digest"], counts, " "))],
        [(pasted["product_id"], pc.binary_join_element_wise(pasted["review_id"], pasted["evidence"], " "))],
        [_overrides(inputs.overrides)],
        _photos(scores.features),
        _photos(checked),
    ]
    common = settings_key(scores, inputs.checker, inputs.topics, rules)
    sums = np.zeros((groups.max() + 1, 2), np.uint64)
    for kind, pieces in enumerate(kinds_of_facts):
        for product_ids, facts in (piece for piece in pieces if len(piece[0])):
            columns = pa.repeat(f"{common} {kind}", len(facts)), product_ids.combine_chunks(), facts.combine_chunks()
            keys = keys_of(*(column.cast(pa.binary()) for column in columns))
            np.add.at(sums, groups[pc.index_in(product_ids, index["product_id"]).to_numpy()], halves_of(keys))

    products = index.select(["bucket", "product_id", "group_id"]).append_column("reviews", [posted])
    products = products.append_column("ranking_key", keys_from(sums[groups]))
    order = np.argsort(groups, kind="stable")
    return products.take(order[has_reviews[order]])


def _overrides(overrides: Overrides) -> Facts:
    """The order of a product's own overrides counts, since the later of two pins wins."""
    by_product = defaultdict(list)
    for target in overrides.targets:
        for product_id in {target.page} if target.override.action == PIN else dict(target.keys):
            if target.reviews:
                by_product[product_id].append((target.override.action, target.override.position, target.keys))
    facts = [fingerprint(own) for own in by_product.values()]
    return pa.chunked_array([list(by_product)], pa.string()), pa.chunked_array([facts], pa.string())


def _photos(features: Features) -> Iterator[Facts]:
    """A photo's file can change, appear or go while the sources stay the same."""
    catalogue = features.catalogue
    for bucket in catalogue.buckets if features.photos else []:
        products = catalogue.products(bucket, ["product_id", "photos"])
        products = products.append_column("review_id", pa.repeat("", len(products)))
        for rows in (products, catalogue.pictured_reviews(bucket)):
            keys = pc.binary_join(features.photo_keys(rows).cast(pa.list_(pa.binary())), b"")
            has_photos = pc.greater(pc.binary_length(keys), 0)
            named = pc.binary_join_element_wise(rows["review_id"].cast(pa.binary()), keys, b" ")
            yield rows["product_id"].filter(has_photos), named.filter(has_photos)
