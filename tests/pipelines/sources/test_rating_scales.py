import pytest

from model.errors import UserError
from tests.files import ingested, values, write_csv

SAVED = {"product_id": "sku", "text": "text", "rating": "rating"}


def write(folder, name, ratings, column="rating"):
    rows = [{"id": f"{name}{n:02}", "sku": "A", "text": "Words", column: one} for n, one in enumerate(ratings)]
    return write_csv(folder / f"{name}.csv", rows)


def stars(workspace, folder, **sources):
    return [rating for (rating,) in values(ingested(workspace, folder / "*.csv", **sources), "rating")]


@pytest.mark.parametrize(
    ("first", "second", "right"),
    [
        ([5, 3, 0], [1, 0], [1, None]),
        ([10, 7, 4], [4, 5], [2, 2.5]),
        ([1, 0, 1], [1, 1], [5, 5]),
        ([90, 60], [10], [0.5]),
    ],
)
@pytest.mark.parametrize("replaces", [False, True])
def test_a_small_file_has_the_scale_of_its_source_or_gets_a_question(
    workspace, tmp_path, first, second, right, replaces
):
    earlier = write(tmp_path, "a", first)
    stars(workspace, tmp_path)
    write(tmp_path, "b", second)
    if replaces:
        earlier.unlink()
    if replaces and max(first) > 5:
        with pytest.raises(UserError, match="rating_scale"):
            stars(workspace, tmp_path, recognised=SAVED)
    else:
        assert stars(workspace, tmp_path, recognised=SAVED)[-len(second) :] == right


def test_later_ratings_can_show_that_the_scale_is_larger(workspace, tmp_path):
    write(tmp_path, "a", [1, 0])
    assert stars(workspace, tmp_path) == [5, 1]
    write(tmp_path, "b", [4, 5])
    assert stars(workspace, tmp_path, recognised=SAVED) == [1, None, 4, 5]


def test_files_that_plainly_disagree_get_a_question_unless_their_columns_differ(workspace, tmp_path):
    write(tmp_path, "a", [4, 5] * 5)
    write(tmp_path, "b", [8, 10, 2])
    with pytest.raises(UserError, match="rating_scale"):
        stars(workspace, tmp_path)
    assert stars(workspace, tmp_path, rating_scale=10)[-4:] == [2.5, 4, 5, 1]
    write(tmp_path, "b", [8, 10, 2], column="score")
    assert stars(workspace, tmp_path)[-4:] == [5, 4, 5, 1]
