"""Which reviews a stage looks at."""

import pytest

from pipelines.catalogue.catalogue import Catalogue
from pipelines.shards.store import Store
from pipelines.stages.unseen import unseen_reviews
from tests.files import ingested, write_csv

ROWS = [{"product_id": product, "review_id": number, "text": "Fine."} for product in "abc" for number in (1, 2)]
ADDED = {"product_id": "b", "review_id": 3, "text": "New."}


@pytest.fixture
def catalogue_of(workspace, tmp_path):
    return lambda rows, **options: ingested(workspace, write_csv(tmp_path / "r.csv", rows), buckets=1, **options)


def finished(catalogue):
    return Store(catalogue.folder, inputs=tuple(catalogue.ids_of_parts(0).values()), covers=catalogue.id)


def products_looked_at(catalogue, store):
    (unseen,) = unseen_reviews(catalogue, store, Catalogue.ids_of_parts)
    return "".join(catalogue.reviews(0, ["product_id"])["product_id"].take(unseen.rows).to_pylist())


def test_only_the_changed_products_of_a_rewritten_part_are_looked_at(catalogue_of):
    before = catalogue_of(ROWS)
    assert products_looked_at(before, Store(before.folder)) == "aabbcc"
    assert products_looked_at(before, finished(before)) == ""
    assert products_looked_at(catalogue_of([*ROWS, ADDED]), finished(before)) == "bbb"


def test_the_whole_part_is_looked_at_if_the_store_had_not_finished_it(catalogue_of):
    before = catalogue_of(ROWS)
    cleaned = Store(before.folder, covers=before.id)
    assert products_looked_at(catalogue_of([*ROWS, ADDED]), cleaned) == "aabbbcc"


def test_the_whole_part_is_looked_at_if_the_earlier_snapshot_has_gone(catalogue_of):
    before = catalogue_of(ROWS)
    after = catalogue_of([*ROWS, ADDED])
    before.snapshots.remove_folder(before.id)
    assert products_looked_at(after, finished(before)) == "aabbbcc"
