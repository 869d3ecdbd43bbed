import numpy as np
import pyarrow as pa
import pytest

from model.context.cells import packed, tidied, unpacked
from model.context.columns import Column


@pytest.mark.parametrize(
    ("stored", "spellings"),
    [
        ("1", ["True", "TRUE", " true", "1.0"]),
        ("0", ["false", "0.00"]),
        ("1234", ["1,234", "1234.0"]),
        ("1234567.5", ["1,234,567.5"]),
        ("0.125", ["0,125"]),
        ("2.5", ["2,5"]),
        ("", [None, "NULL", "NaN", "\\N", " "]),
    ],
)
def test_a_value_is_stored_alike_however_it_was_written(stored, spellings):
    assert set(tidied(pa.array(spellings, pa.string())).to_pylist()) == {stored}


def test_cells_come_back_by_their_columns_names():
    columns = {"Size (EU)": pa.array(["a\x1eb", None]), "size": pa.array(["1", "ü"]), "é.*": pa.array(["x", "y"])}
    cells = pa.chunked_array([packed(columns)])
    found = [unpacked(cells, name).to_pylist() for name in ("SIZE (eu)", "size", "é.*", "colour")]
    assert found == [["a b", ""], ["1", "ü"], ["x", "y"], [None, None]]


def test_a_missing_number_and_an_unknown_category_are_neutral():
    numbers = Column.fit("hours", pa.array(["1", "2", "9", ""]), np.zeros(4))
    assert numbers.values(pa.array(["7", "", "many", None])).tolist() == [7, 2, 2, 2]

    cells, votes = pa.array(["gold"] * 50 + [""] * 150 + ["rare"]), np.array([2] * 50 + [-1] * 150 + [9])
    tiers = Column.fit("tier", cells, votes)
    assert tiers.categories == {"gold": 1, "": -0.75}
    assert tiers.values(pa.array(["gold", "rare", None])).tolist() == [1, tiers.neutral, tiers.neutral]


def test_a_mark_that_is_either_there_or_empty_is_told_from_its_absence():
    column = Column.fit("top", pa.array(["1", ""] * 50), np.array([1, -1] * 50))
    assert column.values(pa.array(["1", ""])).tolist() == [0.5, -0.5]
    assert column.in_words("1") == "top is yes"
