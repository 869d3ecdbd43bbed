import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from model.reading.record import VECTOR_SIZE, Kind, Passages


def drawn(owners):
    draw, count = np.random.default_rng(0), len(owners)
    spans = np.array(owners, int), draw.integers(0, 40_000, count), draw.integers(1, 880, count)
    vectors = draw.integers(-127, 128, (count, VECTOR_SIZE), np.int8)
    chances = draw.dirichlet(np.ones(len(Kind)), count)
    return Passages(*spans, vectors, draw.uniform(-1, 1, count), draw.random(count), chances, draw.random(count) < 0.5)


@pytest.mark.parametrize("owners", [[1, 1, 1, 3, 4, 4], []])
@pytest.mark.parametrize("first", [0, 2])
def test_passages_come_back_from_a_file_and_from_a_slice_of_it(owners, first, tmp_path):
    passages = drawn(owners)
    pq.write_table(pa.table({"passages": passages.as_lists(6)}), tmp_path / "part.parquet")
    lists = pq.read_table(tmp_path / "part.parquet")["passages"].combine_chunks()
    assert len(lists) == 6
    expected = passages.take(passages.owners >= first)
    for found, column in zip(
        Passages.from_lists(lists[first:]), expected._replace(owners=expected.owners - first), strict=True
    ):
        np.testing.assert_allclose(found.astype(float), column, rtol=0, atol=0.51 / 255)


def test_the_passages_of_some_texts_are_found_in_the_order_asked():
    places, rows = drawn([1, 1, 1, 3, 4, 4]).rows_of(np.array([4, 2, 1]))
    assert (places.tolist(), rows.tolist()) == ([0, 0, 2, 2, 2], [4, 5, 0, 1, 2])
