import itertools
import math
from datetime import datetime, timedelta

import numpy as np
import pyarrow as pa
import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st

from model.labels import labels_of, split_of
from model.metrics.evaluation import comparisons, list_metrics, means, product_metrics
from model.metrics.intervals import estimate, estimates
from model.metrics.neighbour_accuracy import neighbour_accuracy


def figures(labels, scores, relevant=2):
    found = list_metrics(np.zeros(len(labels), int), np.array(labels), np.array(scores, float), 1, relevant)
    return {metric: values[0] for metric, values in found.items()}


def reviews(*products):
    """Each product is a list of (votes, score), oldest first."""
    rows = [
        {
            "product_id": f"p{product}",
            "review_id": f"r{day}",
            "split": "test",
            "posted_at": datetime(2024, 1, 1) + timedelta(days=day),
            "label": labels_of(pa.array([votes]))[0].as_py(),
            "length": day,
            "score": float(score),
        }
        for product, listed in enumerate(products)
        for day, (votes, score) in enumerate(listed)
    ]
    return pa.Table.from_pylist(rows)


def test_labels():
    votes = pa.array([None, 0, 1, 2, 3, 4, 7, 8, 15, 16, 10**12])
    assert labels_of(votes).to_pylist() == [None, None, 0, 1, 1, 2, 2, 3, 3, 4, 4]


def test_products_split_64_16_20():
    splits = [split_of(str(number)) for number in range(20_000)]
    assert [splits.count(name) / 200 for name in ("train", "dev", "test")] == pytest.approx([64, 16, 20], abs=1)


def test_a_list_worked_by_hand():
    found = figures(labels=[1, 3, 0, 2], scores=[4, 3, 2, 1])
    ideal = 7 + 3 / math.log2(3)
    assert found["map"] == pytest.approx((1 / 2 + 2 / 4) / 2)
    assert found["ndcg@3"] == pytest.approx(7 / math.log2(3) / ideal)
    assert found["ndcg@5"] == pytest.approx((7 / math.log2(3) + 3 / math.log2(5)) / ideal)


@pytest.mark.parametrize("labels", [[3, 0], [0, 3]])
def test_two_tied_reviews_in_either_order(labels):
    assert figures(labels, [1, 1])["map"] == 0.75


@pytest.mark.parametrize("relevant", [1, 2, 3])
def test_many_products_at_once_equal_trec_eval(relevant):
    random = np.random.default_rng(relevant)
    products, labels, scores = random.integers(0, 60, 700), random.integers(0, 5, 700), random.permutation(700) * 1.0
    gains, run = {}, {}
    for review, (product, label, score) in enumerate(zip(products, labels.tolist(), scores, strict=True)):
        gains.setdefault(str(product), {})[str(review)] = 2**label - 1 if label >= relevant else 0
        run.setdefault(str(product), {})[str(review)] = score
    oracle = pytrec_eval.RelevanceEvaluator(gains, {"map", "ndcg_cut.3,5"}).evaluate(run)
    ours = list_metrics(products, labels, scores, 60, relevant)
    judged = np.flatnonzero(~np.isnan(ours["map"]))
    assert len(judged) > 45
    for metric, theirs in {"map": "map", "ndcg@3": "ndcg_cut_3", "ndcg@5": "ndcg_cut_5"}.items():
        assert ours[metric][judged] == pytest.approx([oracle[str(product)][theirs] for product in judged])


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 2)), max_size=3))
def test_ties_score_the_mean_over_their_orders(listed):
    labels, scores = np.array([*listed, (0, 1), (4, 1)]).T
    orders = [figures(labels, scores + np.array(order) / 10) for order in itertools.permutations(range(len(labels)))]
    for metric, value in figures(labels, scores).items():
        assert value == pytest.approx(np.mean([order[metric] for order in orders]))


@pytest.mark.parametrize("direction", [1, -1])
def test_a_constant_scorer_gets_chance_even_on_label_sorted_input(direction):
    labels = [4, 3, 2, 1, 0, 0][::direction]
    chance = [figures(labels, order) for order in itertools.permutations(range(6))]
    table = product_metrics(reviews([(2**label, 7) for label in labels]), "constant", relevant=2).to_pylist()
    assert [row["metric"] for row in table] == ["map", "ndcg@3", "ndcg@5"]
    for row in table:
        assert row["constant"] == row["random"] == pytest.approx(np.mean([order[row["metric"]] for order in chance]))
        assert row["constant"] < 0.7


def test_neighbour_accuracy_by_hand():
    # The older is higher in (0, 1) and (0, 2): right and tied. The newer is higher in (1, 2): right.
    found = neighbour_accuracy(np.zeros(3, int), np.array([2, -1, 0]), np.array([5.0, 1, 5]), 1)
    assert found.tolist() == [(0.75 + 1) / 2]


def test_neighbours_reach_five_reviews_and_stay_within_their_product():
    products = np.array([0] * 8 + [1] * 2)
    grades = np.array([0, 3, 0, 0, 0, 0, 0, 0, 4, 0])
    scores = np.array([0.0, 5, 0, 0, 0, 0, 0, 9, -1, -2])
    np.testing.assert_equal(neighbour_accuracy(products, grades, scores, 2), [1, np.nan])


def test_age_alone_gets_one_half():
    grades = np.random.default_rng(0).integers(-1, 2, 200) + (np.arange(200) < 50) * 3
    assert neighbour_accuracy(np.zeros(200, int), grades, -np.arange(200.0), 1).tolist() == [0.5]


def test_a_report_counts_judged_products_only_and_carries_both_baselines():
    judged, no_relevant, all_relevant, alone = [(8, 2), (1, 1), (0, 9)], [(1, 1), (2, 2)], [(4, 1), (9, 2)], [(8, 1)]
    found = product_metrics(reviews(judged, no_relevant, all_relevant, alone), "premise", relevant=2)
    report = {row["ranker"]: row for row in means(found, "premise").to_pylist() if row["metric"] == "map"}
    assert {name: (row["value"], row["products"]) for name, row in report.items()} == {
        "premise": (1, 1),
        "length": (0.5, 1),
        "random": (0.75, 1),
    }
    leads = {r["baseline"]: r["difference"] for r in comparisons(found, "premise").to_pylist() if r["metric"] == "map"}
    assert leads == {"length": 0.5, "random": 0.25}


def test_reviews_without_a_split_stay_out_of_the_figures():
    table = reviews([(8, 2), (1, 1), (1, 3)])
    table = table.set_column(2, "split", pa.array(["test", "test", None]))
    assert product_metrics(table, "premise", relevant=2)["premise"].to_pylist() == [1, 1, 1]


def test_the_interval_is_seeded_and_as_wide_as_theory_says():
    values = np.random.default_rng(0).normal(0.5, 0.1, 400)
    found = estimate(values)
    assert found == estimate(values[::-1])
    assert estimates([2 * values, values]) == [estimate(2 * values), found]
    assert found.ci_high - found.ci_low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)


def test_fewer_than_ten_products_give_no_interval():
    assert estimate(np.arange(9.0)) == (4, None, None, 9)
    found = estimate(np.arange(10.0))
    assert found.ci_low < found.value == 4.5 < found.ci_high


def test_the_interval_of_many_products_is_as_wide_as_theory_says():
    values = np.random.default_rng(0).random(50_000)
    value, low, high, _ = estimate(values)
    assert [value - low, high - value] == pytest.approx([1.96 * values.std() / 50_000**0.5] * 2, rel=0.1)
