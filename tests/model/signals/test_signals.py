import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from model.labels import split_of, votes_of
from model.plus.vocabulary import VOCABULARY_NAMES, vocabulary_columns
from model.signals.counts import RICH_NAMES, rich_counts
from model.signals.exposure import exposure_of
from model.signals.grams import WORDS, TfIdf, byte_runs, word_grams
from model.signals.ridge import held_out, ridge
from model.signals.stars import stars_of


def texts(*written):
    return pa.chunked_array([written], pa.string())


def test_counts_by_hand():
    text = "OK Good\n\n- Cheap, at $5!\n- 9/10 (really)."
    (row,) = rich_counts(pa.table({"text": [text], "length": [99], "photos": [[[1], [2]]]}))
    found = dict(zip(RICH_NAMES, row.tolist(), strict=True))
    expected = {"length": 99, "words": 9, "sentences": 2, "lines": 3, "paragraphs": 1, "bullets": 2, "digits": 4}
    expected |= {"opens with a capital": 1, "ends with a full stop": 1, "marks out of ten": 1, "photos": 2}
    expected |= {"prices and shares": 1 / 14, "first line's length": 7, "links": 0}
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_a_run_of_dashes_is_one_bullet():
    (row,) = rich_counts(pa.table({"text": ["Hi\n------"], "length": [9], "photos": [[[1]]]}))
    assert row[RICH_NAMES.index("bullets")] == 1


@given(st.lists(st.text(max_size=12), min_size=1, max_size=4))
def test_a_text_has_the_same_grams_whatever_stands_beside_it(written):
    for grams in (word_grams, byte_runs):
        alone = sparse.vstack([grams(texts(text)) for text in written])
        assert (grams(texts("before", *written)[1:]) != alone).nnz == 0


def test_grams_by_hand():
    words = word_grams(texts("Good good. Tea"))
    assert sorted(words[:, :WORDS].data) == [1, 1, 2]
    assert words[:, WORDS:].sum() == 3
    assert sorted(byte_runs(texts("aaaaa")).data) == [1, 1, 1, 1, 2]


def test_tf_idf_drops_rare_columns_and_normalises():
    counts = word_grams(texts("tea", "tea", "tea pot", "cup"))
    rows = TfIdf.fit([counts[:2], counts[2:]], norm_power=1).weigh(counts)
    assert rows.toarray() == pytest.approx(np.array([[1], [1], [1], [0]]))


def test_a_products_own_words_look_as_rare_in_training_as_they_will_on_a_new_product():
    reviews, product_of = word_grams(texts("the zork", "the zork", "the quux", "the quux")), np.array([0, 0, 1, 1])
    described, tf_idf = word_grams(texts("zork", "")), TfIdf.fit([reviews], 1)
    trained_on = vocabulary_columns(reviews, described, product_of, tf_idf, trained_on=True)
    new = vocabulary_columns(word_grams(texts("the blip")), described, np.array([1]), tf_idf, trained_on=False)
    unknown, covered = (VOCABULARY_NAMES.index(name) for name in ("unknown words", "description covered"))
    assert trained_on[:, unknown].tolist() == new[:, unknown].tolist() * 4 == pytest.approx([1 / 3] * 4)
    assert (trained_on[:, covered] > 0).tolist() == [True, True, False, False]


def test_ridge_equals_the_closed_form_with_an_intercept_for_each_product():
    random = np.random.default_rng(0)
    columns, products = random.normal(size=(60, 5)), np.repeat(np.arange(6), 10)
    targets, rows = columns @ np.arange(5) + 10 * products + random.normal(size=60), random.random(60) < 0.8
    design = np.column_stack([columns, np.eye(6)[products]])[rows]
    expected = np.linalg.solve(design.T @ design + np.diag([3] * 5 + [0] * 6), design.T @ targets[rows])[:5]
    found = ridge([sparse.csr_array(columns[:, :2]), columns[:, 2:]], targets, products, rows, 3)
    assert np.concatenate(found) == pytest.approx(expected, abs=0.02)


def test_held_out_predictions_cannot_memorise():
    products, targets = np.repeat(np.arange(8), 2), np.tile([1.0, 0], 8)
    problem = [np.eye(16)], targets, products, np.ones(16, bool), 0.01
    assert np.ptp(ridge(*problem)[0]) > 0.9
    assert not held_out(*problem).any()


def test_exposure_ignores_row_order_and_marks_undated_reviews():
    ages, products = np.array([5, np.nan, 30, 5, 0]), np.array([0, 0, 0, 0, 1])
    found = exposure_of(ages, products)
    assert found[0].tolist() == found[3].tolist()
    assert np.expm1(found[0, :4]) == pytest.approx([1.5, 0.5, 5, 25], rel=1e-5)
    assert found[1].tolist() == [0] * 6 + [1]
    assert (exposure_of(ages[::-1], products[::-1]) == found[::-1]).all()


def test_a_missing_rating_counts_as_the_products_mean():
    found = stars_of(np.array([5, np.nan, 2, np.nan]), np.array([0, 0, 0, 1]))
    assert found.tolist() == [[5, 3.5], [3.5, 3.5], [2, 3.5], [3, 3]]


def test_a_sources_own_labels_stand_in_for_votes():
    votes, labels = pa.chunked_array([[7, None, 100, None]]), pa.chunked_array([[2, 3, 1, None]])
    assert votes_of(votes, labels).tolist() == [7, 8, 2, 0]


@pytest.mark.parametrize("folds", [2, 3, 5, 7, 20])
def test_every_product_is_tested_in_exactly_one_fold(folds):
    splits = np.array([[split_of(str(product), fold, folds) for fold in range(folds)] for product in range(500)])
    assert ((splits == "test").sum(1) == 1).all()
    assert (splits == "dev").sum() / (splits != "test").sum() == pytest.approx(0.2, abs=0.04)
