"""The top of a page, chosen as a set."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.display.page import pinned_places
from model.display.reviews import Pin
from tests.model.display.one_product import Page, prose

ONE_BY_ONE = {"balanced": False}


def test_with_nothing_but_scores_the_page_follows_them():
    assert Page(40).top() == [0, 1, 2, 3, 4]


def test_critics_with_the_best_scores_and_votes_do_not_get_a_well_rated_page():
    columns = {"ratings": [1] * 8 + [5] * 92, "votes": [200] * 8 + [0] * 92}
    assert Page(100, **columns).stars() == [5, 1, 5, 5, 5]
    assert Page(100, **columns, settings=ONE_BY_ONE).stars() == [1] * 5


def test_a_critic_is_shown_if_many_are_critical_but_does_not_open_the_page():
    buried = Page(100, ratings=[5] * 84 + [1] * 16)
    assert buried.top() == [0, 1, 2, 3, 84]
    assert buried.reasons()[84] == "speaks for the 16% who are critical"
    assert Page(100, ratings=[1] * 16 + [5] * 84).stars() == [5, 1, 5, 5, 5]


def test_a_poor_product_opens_with_a_critic_though_its_admirers_write_best():
    stars = Page(100, ratings=[5] * 20 + [1] * 80).stars()
    assert (stars[0], sorted(stars)) == (1, [1, 1, 1, 1, 5])


def test_where_opinion_is_divided_the_best_review_of_either_camp_opens_the_page():
    assert Page(100, ratings=[1, 5] * 45 + [5] * 10).top()[0] == 0
    assert Page(100, ratings=[5, 1] * 45 + [1] * 10).top()[0] == 0


def test_lukewarm_reviews_are_not_represented_by_raves_and_rants_with_the_same_mean():
    stars = Page(100, ratings=[5, 1] * 3 + [3] * 94).stars()
    assert (stars[0], stars.count(3) >= 3) == (3, True)


@pytest.mark.parametrize(("then", "now"), [(1, 5), (5, 1)])
def test_the_stars_are_those_of_the_latest_reviews(then, now):
    ages = [900 + row for row in range(200)] + [100 + row for row in range(100)]
    assert Page(300, ratings=[then] * 200 + [now] * 100, ages=ages).stars() == [now] * 5


def test_old_reviews_give_way_only_when_the_ratings_have_moved():
    def first(old_stars):
        ratings = [5, 5] + [5] * 99 + [old_stars] * 99
        return Page(200, ratings=ratings, ages=[900, 200] + [100] * 99 + [800] * 99).top()[0]

    assert (first(5), first(2)) == (0, 1)


@pytest.mark.parametrize("votes", [20, 1000, 10**6])
def test_a_strong_new_review_is_shown_however_many_votes_the_others_have(votes):
    columns = {"votes": [0] + [0] * 79 + [votes] * 20, "ages": [0.5] + [400] * 99, "ratings": [1] + [5] * 99}
    assert Page(100, **columns).reasons()[0].startswith("new")
    assert 0 not in Page(100, **columns | {"ages": [400] * 99 + [0.5]}).top()


def test_a_weak_new_review_gets_no_place():
    assert 50 not in Page(100, ages=dict.fromkeys(range(100), 400) | {50: 0.5}).top()


def test_a_review_that_is_voted_down_sinks():
    assert 0 not in Page(50, votes={0: 30}, down_votes={0: 31}).top()
    assert Page(50, votes={0: 30}, down_votes={0: 10}).reasons()[0] == "30 helpful votes"


def test_a_verified_purchase_wins_a_close_contest_and_no_other():
    assert Page(50, verified=[0] * 5 + [1] + [0] * 44).top()[:5] == [0, 1, 2, 5, 3]
    assert Page(50, verified=[0] * 49 + [1]).top() == [0, 1, 2, 3, 4]


def test_the_five_cover_the_topics_and_do_not_repeat_one_complaint():
    page = Page(9, complaint=dict.fromkeys(range(5), 0), praise={5: 1, 6: 2, 7: 1, 8: 2})
    assert {0, 5, 6} <= set(page.top())
    reasons = page.reasons()
    assert [reasons[row] for row in (0, 5, 6)] == ["covers battery life", "covers sound", "covers price"]


def test_a_reason_names_no_score():
    reasons = Page(100, ratings=[5] * 50 + [4] * 50).reasons()
    assert (reasons[0], reasons[50]) == ("one of the most informative reviews", "speaks for those who gave 4 stars")


@pytest.mark.parametrize(
    ("column", "mild", "grave"),
    [("lengths", 2600, 10_000), ("ages", 1100, 2600), ("focus", 0.49, 0.1), ("has_excerpt", 1, 0)],
)
def test_the_best_review_gives_way_if_it_is_very_long_old_or_a_joke_or_cannot_be_quoted(column, mild, grave):
    def top(value):
        usual = dict.fromkeys(range(50), 100) if column == "ages" else {}
        return Page(50, **{column: usual | {0: value}}).top()

    assert 0 in top(mild)
    assert 0 not in top(grave)


def test_a_very_long_review_leads_if_it_alone_covers_a_topic():
    assert 0 in Page(50, lengths={0: 7000}, praise={0: 1}).top()
    assert 0 not in Page(50, lengths={0: 7000}).top()


@pytest.mark.parametrize(("others", "shown"), [(40, 2), (3, 2), (1, 4), (0, 5)])
def test_two_of_the_five_are_incentivized_at_most_where_there_are_others(others, shown):
    top = Page(60, ratings=[5, 4, 3] * 20, incentivized=[1] * (60 - others) + [0] * others).top()
    assert (len(top), sum(row < 60 - others for row in top)) == (5, shown)


def test_two_reviews_with_much_the_same_wording_do_not_share_the_top():
    assert Page(8, texts={4: prose(3, 24) + prose(99, 16)}).top() == [0, 1, 2, 3, 5]


def test_a_products_own_review_wins_a_close_contest_with_a_variants():
    assert 5 in Page(50).top(own=[5, 49])
    assert 49 not in Page(50).top(own=[5, 49])


def test_the_language_asked_for_comes_first_and_others_fill_in_before_junk():
    page = Page(20, languages={10: "de", 15: "de", 16: "de"}, flagged=[16])
    assert page.top(language="de") == [10, 15, 0, 1, 2]
    assert page.top(language="sv") == page.top()


def test_a_pin_beats_a_flag_and_hiding_beats_a_pin():
    page = Page(20, flagged=[7], hidden=[0, 8])
    assert page.top([Pin(7, 2), Pin(8, 1)]) == [1, 7, 2, 3, 4]
    assert page.reasons([Pin(7, 2)])[7] == "pinned"


def test_the_rest_of_the_top_makes_up_for_a_pinned_critic():
    page = Page(100, ratings=[1] * 20 + [5] * 80)
    assert page.group.ratings[page.top([Pin(19, None)])].tolist() == [1, 5, 5, 5, 5]


@pytest.mark.parametrize(
    ("pins", "places"),
    [
        ([Pin(7, None), Pin(8, None), Pin(9, 1)], {0: 9, 1: 7, 2: 8}),
        ([Pin(7, 3), Pin(8, 3)], {2: 8, 3: 7}),
        ([Pin(7, 1), Pin(7, 4)], {3: 7}),
        ([Pin(7, 99), Pin(8, 50)], {9: 8, 8: 7}),
    ],
)
def test_every_pin_gets_the_nearest_place_that_is_free(pins, places):
    assert pinned_places(pins, 10) == places


REVIEW = st.fixed_dictionaries(
    {
        "ratings": st.none() | st.integers(1, 5),
        "votes": st.integers(0, 2**40),
        "down_votes": st.integers(0, 9),
        "ages": st.none() | st.integers(0, 999),
        "scores": st.integers(0, 5),
        "verified": st.none() | st.booleans(),
        "languages": st.sampled_from(["en", "de", ""]),
        "praise": st.none() | st.integers(0, 2),
    }
)


@given(st.lists(REVIEW, min_size=1, max_size=25), st.booleans(), st.data())
def test_any_page_keeps_its_pins_hides_what_is_hidden_and_puts_flags_last(reviews, balanced, data):
    rows = st.integers(0, len(reviews) - 1)
    flagged, hidden = (data.draw(st.lists(rows, max_size=8)) for _ in range(2))
    pins = data.draw(st.lists(st.builds(Pin, rows, st.none() | st.integers(1, 30)), max_size=7))
    columns = {name: [review[name] for review in reviews] for name in reviews[0]}
    page = Page(len(reviews), flagged, hidden, settings={"balanced": balanced}, **columns)
    shown, pinned = set(range(len(reviews))) - set(hidden), {pin.row for pin in pins}

    for top in (page.top(pins), page.top(pins, language="de")):
        assert min(5, len(shown)) <= len(top) == len(set(top))
        assert pinned & shown <= set(top) <= shown
        marks = [row in flagged for row in top if row not in pinned]
        assert marks == sorted(marks)
        assert not any(marks) or shown - set(flagged) <= set(top)
    assert all(list(page.reasons(pins).values())[:5])
