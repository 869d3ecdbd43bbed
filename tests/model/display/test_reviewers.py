import pytest

from model.display.reviews import Pin
from tests.model.display.one_product import Page


@pytest.mark.parametrize("balanced", [True, False])
def test_a_reviewer_holds_one_of_the_first_five_places(balanced):
    page = Page(20, reviewers={0: 7, 1: 7, 3: 7, 4: 8, 10: 8}, settings={"balanced": balanced})
    assert page.top() == [0, 2, 4, 5, 6]
    assert page.top([Pin(10, 1)]) == [10, 0, 2, 5, 6]


def test_a_second_review_is_still_shown_before_junk_and_a_flagged_one_costs_no_place():
    assert Page(6, flagged=[0, 5], reviewers={0: 7, 1: 7, 2: 7}).top() == [1, 3, 4, 2, 5]


def test_context_lifts_sound_content_and_not_the_weakest():
    scores = {5: 100, 38: 101}
    top = Page(40, scores=scores, by_context={5: 65, 38: 99}).top()
    assert (top[0], 38 in top) == (5, False)


def test_the_place_for_a_new_review_goes_by_content_alone():
    """Review 30 has the best content, and review 0 the best score."""
    ages = [100] * 40
    ages[0], ages[30] = 0, 5
    by_context = {0: 35, 30: -35}
    assert 30 not in Page(40, ages=ages).top()
    page = Page(40, ages=ages, by_context=by_context)
    assert page.reasons()[30] == "new"
