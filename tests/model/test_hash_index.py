import numpy as np
import pytest

from model.hash_index import HashIndex


@pytest.mark.parametrize("kind", [np.uint32, np.uint64])
@pytest.mark.parametrize("count", [0, 1, 2, 5, 21, 1000])
def test_it_finds_the_first_place_of_each_hash_and_none_of_an_absent_one(count, kind, monkeypatch):
    monkeypatch.setattr("model.hash_index.LEAST_BITS", 1)  # So that hashes share cells, and pass the table's end.
    draw, most = np.random.default_rng(count), np.iinfo(kind).max
    for _ in range(20):
        wanted = np.append(draw.integers(most, size=2 * count, dtype=kind), np.array([0, most], kind))
        hashes = draw.choice(wanted, count)
        firsts = {one: place for place, one in reversed(list(enumerate(hashes.tolist())))}
        expected = [firsts.get(one, -1) for one in wanted.tolist()]
        index = HashIndex(hashes)
        assert index.places_of(wanted).tolist() == expected
        assert index.holds(wanted.reshape(-1, 2)).tolist() == (np.reshape(expected, (-1, 2)) >= 0).tolist()
