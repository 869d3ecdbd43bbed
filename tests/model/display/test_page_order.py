"""The order of reviews one by one, and the duplicates among them."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.display.near_duplicates import sketches_of
from model.display.pasted import copies_among, of_variants
from tests.model.display.one_product import Page, prose


def page(votes, ages=None, prior_votes=5, duplicate_likeness=0.7, **columns):
    settings = {"balanced": False, "prior_votes": prior_votes, "duplicate_likeness": duplicate_likeness}
    return Page(len(votes), votes=votes, ages=ages, settings=settings, **columns).page_order.ranks.tolist()


def test_without_votes_the_page_follows_the_score_whatever_the_ages():
    assert page([None, 0, None, 0], ages=[900, 1, None, 30]) == [1, 2, 3, 4]


def test_many_votes_outweigh_the_model_unless_its_opinion_is_set_to_count_for_more():
    assert page([0, 0, 0, 60]) == [2, 3, 4, 1]
    assert page([0, 0, 0, 60], prior_votes=1000) == [1, 2, 3, 4]


def test_a_good_review_without_votes_leads_while_it_is_new_and_sinks_once_it_has_had_its_chance():
    votes = [0] + [12] * 19
    assert page(votes, ages=[1] + [700] * 19)[0] == 1
    assert page(votes, ages=[700] * 20)[0] > 1


def test_equal_votes_count_for_more_when_won_sooner_and_for_less_beside_down_votes():
    assert page([9, 9], ages=[900, 10], scores=[1, 1]) == [2, 1]
    assert page([9, 9], down_votes=[20, 0], scores=[1, 1]) == [2, 1]


def test_near_duplicates_go_last_within_their_product_only():
    edited = prose(0).upper().replace(" ", ",  ") + " Thanks!"
    texts = [prose(0), edited, prose(1), None, None, prose(0)]
    assert page([0] * 6, texts=texts, products=[0] * 5 + [1]) == [1, 5, 2, 3, 4, 1]
    assert page([0] * 6, texts=texts, products=[0] * 5 + [1], duplicate_likeness=2) == [1, 2, 3, 4, 5, 1]


def test_a_review_that_turns_the_verdict_round_is_no_duplicate_but_a_copy_with_other_stars_is():
    texts = [f"{prose(0, 20)} I would{word} buy it again" for word in ("", " not ever", "", "")]
    assert page([0] * 4, texts=[*texts[:3], prose(1)], ratings=[5, 1, 1, 5]) == [1, 2, 4, 3]


@pytest.mark.parametrize("words", [20, 150, 400])
def test_a_critics_update_to_a_copied_text_is_no_duplicate_however_late_it_comes(words):
    texts = [prose(0, words), f"{prose(0, words)} UPDATE: it caught fire", f"{prose(0, words)} Not."]
    assert Page(2, texts=texts[:2], ratings=[5, 1]).page_order.originals.tolist() == [-1, -1]
    assert Page(2, texts=texts[::2], ratings=[5, 1]).page_order.originals.tolist() == [-1, -1]


def test_one_viral_review_does_not_lift_middling_new_ones_over_the_old():
    ages = [700] * 100 + [1] + [700] * 99
    usual, viral = (page([most] + [3] * 99 + [0] + [3] * 99, ages)[100] for most in (20, 5000))
    assert usual - 5 < viral <= usual


def test_a_flood_of_copies_leaves_one_on_top():
    texts = [f"{prose(0)} {number}" for number in range(100)] + [prose(1)]
    assert Page(101, texts=texts).page_order.originals.tolist() == [-1, *[0] * 99, -1]


@pytest.mark.parametrize(
    "texts", [(prose(0, 20) + prose(1, 20), prose(0, 20) + prose(2, 20)), ("Good", "Not good"), ("👍", "👎")]
)
def test_texts_that_merely_overlap_are_no_duplicates(texts):
    assert Page(2, texts=list(texts)).page_order.originals.tolist() == [-1, -1]


@given(st.lists(st.tuples(st.integers(0, 2**40), st.none() | st.integers(0, 9999), st.text(max_size=3)), min_size=1))
def test_display_ranks_have_no_gaps(rows):
    votes, ages, texts = map(list, zip(*rows, strict=True))
    assert sorted(page(votes, ages, texts=texts)) == list(range(1, len(rows) + 1))


def test_a_flagged_review_comes_last_in_its_product_whatever_its_votes():
    texts = [prose(0), prose(1), prose(1), prose(2), prose(3)]
    assert page([900, 0, 0, 0, 0], texts=texts, products=[0, 0, 0, 0, 1], flagged=[0]) == [4, 1, 3, 2, 1]


def test_a_flagged_copy_does_not_take_the_honest_review_down_with_it():
    assert page([0] * 3, texts=[prose(0), prose(0), prose(1)], flagged=[0]) == [3, 1, 2]


def test_an_allowed_review_is_no_duplicate_and_a_hidden_one_is_no_original():
    texts = [prose(0), prose(0), prose(1)]
    assert page([0] * 3, texts=texts, allowed=[1]) == [1, 2, 3]
    assert page([0] * 3, texts=texts, hidden=[0]) == [3, 1, 2]


def pasted(texts, products, posted, votes=None):
    columns = np.array(products), np.array(posted, float), np.array(votes or [0] * len(texts))
    originals, is_shared = copies_among(sketches_of(pa.array(texts)), *columns)
    return np.where(of_variants(columns[0], is_shared), -1, originals).tolist()


def test_of_a_text_under_several_products_one_is_spared_by_its_date_or_else_by_its_votes():
    texts = [prose(0), f"{prose(0).upper()}!", prose(0), prose(1)]
    assert pasted(texts, [0, 1, 2, 2], [5, 3, 9, 1], votes=[9, 0, 0, 0]) == [1, -1, 1, -1]
    assert pasted(texts, [0, 1, 2, 2], [4] * 4, votes=[0, 0, 2, 0]) == [2, 2, -1, -1]
    assert pasted(texts, [0, 1, 2, 2], [None] * 4) == [-1, 0, 0, -1]


def test_copies_within_one_product_are_not_pasted():
    assert pasted([prose(0), prose(0), prose(1)], [0, 0, 1], [1, 2, 3]) == [-1, -1, -1]


def test_variants_of_a_product_may_share_all_their_reviews():
    texts = [prose(number) for number in range(6)] * 2
    assert pasted(texts, [0] * 6 + [1] * 6, range(12)) == [-1] * 12
