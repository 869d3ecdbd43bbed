import numpy as np
import pytest

from model.hash_index import HashIndex


@pytest.mark.parametrize("count", [1, 2, 64, 1000])
def test_it_finds_the_first_row_of_each_hash(count):
    draw = np.random.default_rng(count)
    distinct = np.append(draw.integers(2**64, size=count // 2, dtype=np.uint64), np.array([0, 2**64 - 1], np.uint64))
    hashes = draw.choice(distinct, count)
    firsts = [hashes.tolist().index(one) for one in hashes.tolist()]
    index = HashIndex.of(hashes)
    assert index.candidates(hashes).tolist() == firsts
    assert set(index.candidates(distinct)) <= set(range(count))
