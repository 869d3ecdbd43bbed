"""A part that changes in a few rows is stored as a patch, and reads as if it had been written whole."""

import random

import numpy as np
import pytest

from pipelines.catalogue.patches import files_of
from pipelines.catalogue.snapshots import Catalogues
from pipelines.workspace.workspace import Workspace
from tests.files import ingested, values, write_csv

PART_ROWS = 80


@pytest.fixture
def night(workspace, tmp_path):
    """Ingests the texts, which are by review id."""

    def ingest(texts, into=workspace):
        rows = [
            {"product_id": f"p{key // 100:02}", "review_id": f"{key:04}", "text": text} for key, text in texts.items()
        ]
        return ingested(into, write_csv(tmp_path / "r.csv", rows), buckets=1, part_rows=PART_ROWS)

    return ingest


def first_texts(count=PART_ROWS):
    return {10 * number: f"text {number}" for number in range(count)}


def test_a_patch_holds_only_the_changes_and_the_next_one_replaces_it(night):
    texts = first_texts()
    (whole,) = night(texts).contents.reviews
    del texts[0]
    for key, rows_in_patch in ((15, 2), (790, 4)):
        catalogue = night(texts := texts | {key: "new"})
        (part,) = catalogue.contents.reviews
        base, patch = files_of(part)
        assert (base, catalogue.part_folder.rows_in(patch)) == (whole.name, rows_in_patch)
        assert values(catalogue, "text") == [(texts[key],) for key in sorted(texts)]


def test_a_part_is_written_whole_once_an_eighth_of_it_has_changed(night):
    texts = first_texts()
    night(texts)
    for changed, files in ((5, 2), (6, 1)):
        (part,) = night(texts | {10 * number: "new" for number in range(changed)}).contents.reviews
        assert len(files_of(part)) == files


def test_a_part_is_its_base_again_when_the_added_row_goes(night):
    whole = night(first_texts()).contents.reviews
    night(first_texts() | {5: "new"})
    assert night(dict(reversed(first_texts().items()))).contents.reviews == whole


@pytest.mark.parametrize("lost", [0, 1], ids=["base", "patch"])
def test_the_sources_are_read_again_if_either_file_is_lost(night, workspace, lost):
    night(first_texts())
    catalogue = night(texts := first_texts() | {5: "new"})
    catalogue.part_folder.remove(files_of(catalogue.contents.reviews[0])[lost])
    assert Catalogues(workspace.shard_folder).current() is None
    assert values(night(texts), "text") == [(texts[key],) for key in sorted(texts)]


def test_random_changes_read_as_a_catalogue_from_nothing_and_leave_no_file_behind(night, workspace, tmp_path):
    draw = random.Random(0)
    texts = first_texts(3 * PART_ROWS)
    patched = 0
    for number in range(12):
        for key in draw.sample(sorted(texts), draw.randrange(4)):
            del texts[key]
        texts |= {draw.randrange(30 * PART_ROWS): f"night {number}" for _ in range(draw.randrange(1, 12))}
        catalogue = night(texts)
        patched += sum(len(files_of(part)) - 1 for part in catalogue.contents.reviews)
        rows = np.array(sorted(draw.sample(range(len(texts)), 50)))
        assert catalogue.take(0, rows, ["text"])["text"].to_pylist() == [texts[sorted(texts)[row]] for row in rows]
        assert max(part.rows for part in catalogue.contents.reviews) <= PART_ROWS * 9 / 8
    assert patched > 12
    columns = ["product_id", "review_id", "text", "text_key", "length", "split"]
    assert catalogue.reviews(0, columns) == night(texts, Workspace(tmp_path / "fresh")).reviews(0, columns)
    Catalogues(workspace.shard_folder).make_current(catalogue.id, keep=1)
    assert set(catalogue.part_folder.sizes()) == set(catalogue.contents.shared_files)
