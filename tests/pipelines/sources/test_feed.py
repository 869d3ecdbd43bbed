"""Google's product review feed."""

import pytest

from tests.files import ingested, values

REVIEW = """<review><review_id>{0}</review_id><content>Fine</content><ratings><overall {1}>{0}</overall></ratings>
<products><product><product_ids><skus><sku>p</sku></skus></product_ids></product></products></review>"""


@pytest.mark.parametrize(
    ("scale", "stars"),
    [
        ('min="1" max="5"', {1: 1, 4: 4}),
        ('min="0" max="4"', {0: 1, 2: 3, 4: 5}),
        ('min="1" max="3"', {1: 1, 2: 3, 3: 5}),
        ('min="-2" max="2"', {-2: 1, 1: 4}),
        ('max="10"', {4: 2, 10: 5}),
    ],
)
def test_a_rating_runs_from_its_min_to_its_max(workspace, tmp_path, scale, stars):
    reviews = "".join(REVIEW.format(given, scale) for given in stars)
    (tmp_path / "feed.xml").write_text(f"<feed><reviews>{reviews}</reviews></feed>")
    found = values(ingested(workspace, tmp_path / "feed.xml"), "review_id", "rating")
    assert {int(given): rating for given, rating in found} == stars
