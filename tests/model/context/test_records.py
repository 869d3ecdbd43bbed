from datetime import datetime

import numpy as np
import pyarrow as pa
import pytest

from model.context.records import Authorship, Records, relative_votes
from pipelines.catalogue.catalogue import REVIEWS


def authorship(*reviews):
    """Each is a reviewer, a product, a day of January, and perhaps a group of variants."""
    rows = [
        {
            "reviewer": who,
            "product_id": what,
            "posted_at": day and datetime(2024, 1, day),
            "group_id": next(iter(group), None),
        }
        for who, what, day, *group in reviews
    ]
    return Authorship.of(pa.Table.from_pylist(rows, REVIEWS))


RECORDS = Records.of(
    authorship(
        (7, "mug", 5), (7, "pan", 10), (7, "red", 12, "shirt"), (8, "mug", 1), (None, "mug", 1), (7, "cup", None)
    ),
    np.array([1, 2, 5, -1, 9, 9]),
)


@pytest.mark.parametrize(
    ("review", "record", "count"),
    [
        ((7, "lamp", 4), 0, 0),
        ((7, "lamp", 5), 0, 0),
        ((7, "lamp", 6), 1 / 2, 1),
        ((7, "lamp", 20), 8 / 4, 3),
        ((7, "mug", 11), 2 / 2, 1),
        ((7, "blue", 20, "shirt"), 3 / 3, 2),
        ((7, "lamp", None), 0, 0),
        ((8, "lamp", 20), -1 / 2, 1),
        ((6, "lamp", 20), 0, 0),
        ((9, "lamp", 20), 0, 0),
        ((None, "lamp", 20), 0, 0),
    ],
)
def test_a_record_is_made_of_earlier_reviews_of_other_products(review, record, count):
    assert np.ravel(RECORDS.before(authorship(review))) == pytest.approx([record, count])


def test_votes_are_compared_with_those_of_the_same_product_and_time(monkeypatch):
    monkeypatch.setattr("model.context.records.NEIGHBOURS", 1)
    votes, days, products = np.array([[0, 4, 2, 9, 1, 2, 6], [3, 1, 2, 1, 0, 0, 0], [0, 0, 0, 1, 2, 2, 2]])
    assert relative_votes(votes.astype(float), days, products).tolist() == [-2, 2, 0, 0, -3, -1.5, 4.5]


def test_records_with_everybody_erased_still_load_and_damage_is_told(tmp_path):
    path = tmp_path / "records"
    path.write_bytes(RECORDS.take(np.zeros(0, int)).as_bytes())
    assert np.ravel(Records.load(path).before(authorship((7, "lamp", 20)))).tolist() == [0, 0]
    path.write_bytes(RECORDS.as_bytes().replace(b"marks", b"marcs"))
    with pytest.raises(ValueError, match="checksum"):
        Records.load(path)
