"""The photo match, on made-up vectors: each subject has an axis of its own, and a photo is named for its subject."""

import numpy as np
import pytest

from model.encoders.grid import CELLS
from model.zero.photo_match import ENOUGH_PHOTOS, TOP_K, match_photos

SCENES = [f"scene{number}" for number in range(20)]
SUBJECTS = ["kettle", "football", "kitchen", "box", *SCENES]
PHOTOS = {
    subject: np.tile(axis, (1 + CELLS, 1))
    for subject, axis in zip(SUBJECTS, np.eye(len(SUBJECTS), dtype=np.float16), strict=True)
}
# A kitchen, with the kettle in the last eighth of its cells.
PHOTOS["in-use"] = np.concatenate([PHOTOS["kitchen"][: -CELLS // 8], PHOTOS["kettle"][-CELLS // 8 :]])


def several(subject, count):
    return [f"{subject} {number}" for number in range(count)]


def matched(photos, of_reviews=(), of_product=()):
    subjects = {name: name.split()[0] for name in (*photos, *of_reviews, *of_product)}
    vectors = {name: PHOTOS[subject] for name, subject in subjects.items() if subject in PHOTOS}
    return match_photos(photos, of_product, of_reviews, vectors)


@pytest.mark.parametrize("of_product", [[], ["kettle"]])
def test_a_photo_of_something_else_is_flagged_though_a_few_others_show_the_same(of_product):
    flag = matched(["football"], several("kettle", 20) + several("football", 4), of_product).flag
    assert flag.flag == "unrelated_photo"
    assert flag.evidence == "Its photos are unlike those of 24 other reviews. They match at 0.00, where 1.00 is usual."


@pytest.mark.parametrize(
    ("photos", "of_reviews", "of_product"),
    [
        pytest.param(["in-use"], several("kettle", 20), [], id="the product is a small part of the scene"),
        pytest.param(["football", "kettle"], several("kettle", 20), [], id="one of its photos shows the product"),
        pytest.param(["kettle"], several("box", 20), ["football", "kettle 0"], id="like a photo of the catalogue"),
        pytest.param(["box"], several("box", 20), ["kettle"], id="like other customers' photos"),
        pytest.param(["box"], several("kettle", 14) + several("box", 6), [], id="like a minority of them"),
        pytest.param(["football"], SCENES, ["kettle"], id="the others are unlike each other too"),
    ],
)
def test_a_photo_that_may_be_of_the_product_is_not_flagged(photos, of_reviews, of_product):
    assert matched(photos, of_reviews, of_product).flag is None


def test_a_flag_needs_enough_photos_of_other_reviews_that_could_be_encoded():
    assert matched(["football"], several("kettle", ENOUGH_PHOTOS)).flag
    assert matched(["football"], [*several("kettle", ENOUGH_PHOTOS - 1), "broken"], ["kettle"]).flag is None


def test_there_is_no_match_without_a_photo_on_both_sides():
    assert matched(["broken"], ["kettle"], ["kettle 0"]) is None
    assert matched(["kettle"], ["broken"], ["broken 0"]) is None


def test_the_likeness_is_with_the_products_own_photos_if_it_has_any():
    found = matched(["box"], several("box", 8), ["kettle"])
    assert (found.likeness, found.is_with_product) == (0, True)


def test_the_likeness_with_other_reviews_is_the_mean_of_the_best_quarter():
    found = matched(["kettle"], several("box", 15) + several("kettle", 1))
    assert (found.likeness, found.is_with_product) == (0.25, False)


def test_the_best_pair_of_photos_gives_the_likeness_and_the_regions():
    found = matched(["football", "in-use"], of_product=["box", "kettle", "scene0"])
    # The whole photos do not match, and 8 of the 16 best regions do.
    assert found.likeness == 0.75 * 8 / 16
    assert {(region.photo, region.other_photo) for region in found.regions} == {("in-use", "kettle")}
    assert [region.cosine for region in found.regions] == [1] * 8 + [0] * (TOP_K - 8)
    assert [region.cell for region in found.regions[:8]] == list(range(CELLS - 8, CELLS))
