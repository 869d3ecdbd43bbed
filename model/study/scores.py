"""Metrics of how well predictions match the labels, each as bootstrap draws."""

import numpy as np
from scipy.stats import rankdata

from model.study.bootstrap import Draws, Row, corrected, interval, ratio
from model.study.domain import Reviews
from model.study.features import CONTEXT
from model.study.fits import BASELINES, Outcome, part_of

# The metrics that models are compared on. Any guess that ignores the text scores 0 and 0.5, which is not so for F1.
CHANCE = {"pearson": 0, "balanced_accuracy": 0.5}
VOTE_BINS = np.array([0, 1, 2, 4, 8, 16, 32, 64])
LEAST_IN_BIN = 10

Metrics = dict[str, Draws]


def correlations(test: Reviews, values: np.ndarray) -> Metrics:
    """Returns the metrics that stay meaningful when the model was trained on another label."""
    bootstrap = test.bootstrap
    truth = test["value"]
    return {
        "pearson": bootstrap.correlation(values, truth),
        "pearson_within": bootstrap.correlation(bootstrap.within(values), bootstrap.within(truth)),
    }


def figures(test: Reviews, values: np.ndarray, helpful: np.ndarray) -> Metrics:
    """Returns every regression and classification metric, for predicted values and predicted classes."""
    bootstrap = test.bootstrap
    errors = np.abs(values - test["value"])
    truth = test["helpful"]
    called = helpful > 0
    cells = np.column_stack([truth & called, ~truth & called, truth & ~called, ~truth & ~called])
    hits, false_alarms, misses, rejections = bootstrap.totals(cells.astype(float)).T
    recall = ratio(hits, hits + misses)
    squared = bootstrap.mean(errors**2)
    return correlations(test, values) | {
        "rmse": np.sqrt(squared),
        "mse": squared,
        "mae": bootstrap.mean(errors),
        "precision": ratio(hits, hits + false_alarms),
        "recall": recall,
        "f1": ratio(2 * hits, 2 * hits + false_alarms + misses),
        "balanced_accuracy": (recall + ratio(rejections, rejections + false_alarms)) / 2,
        "error_votes_spearman": bootstrap.correlation(rankdata(errors), rankdata(test["votes"])),
    }


def score_rows(test: Reviews, found: Metrics) -> list[Row]:
    sizes = {"reviews": len(test), "products": test.bootstrap.products}
    return [{"metric": metric} | interval(draws) | sizes for metric, draws in found.items()]


def lead_rows(test: Reviews, by_model: dict[str, Metrics]) -> list[Row]:
    """Returns each model's lead over the baselines listed before it. Each metric is one family of tests."""
    names = list(by_model)
    pairs = []
    for place, model in enumerate(names):
        pairs += [(model, other) for other in names[:place] if other in BASELINES]
    rows = []
    for metric in CHANCE:
        family = []
        for model, other in pairs:
            family.append({"model": model, "baseline": other} | _gain(test, metric, by_model[model], by_model[other]))
        rows += corrected(family)
    return rows


def ablation_rows(test: Reviews, svm: Outcome, by_model: dict[str, Metrics]) -> list[Row]:
    """Returns what each group of features, and each lexicon category, adds to the SVM's metrics."""
    groups: dict[str, list[Row]] = {metric: [] for metric in CHANCE}
    for change in ("removed", "added"):
        for group in dict.fromkeys(key.partition("/")[0] for key in part_of(svm, f"{change}/")):
            variant = figures(test, **part_of(svm, f"{change}/{group}/"))
            pair = (by_model["svm"], variant) if change == "removed" else (variant, by_model["length"])
            pair = pair[::-1] if (change, group) == ("removed", CONTEXT) else pair
            for metric, family in groups.items():
                family.append({"kind": "group", "name": group, "change": change} | _gain(test, metric, *pair))
    whole = correlations(test, svm["all categories"])
    categories = []
    for name, values in part_of(svm, "category/").items():
        gain = _gain(test, "pearson", whole, correlations(test, values))
        categories.append({"kind": "category", "name": name, "change": "removed"} | gain)
    return [row for family in (*groups.values(), categories) for row in corrected(family)]


def error_rows(test: Reviews, values: np.ndarray) -> list[Row]:
    """Returns the mean absolute error, by the number of votes behind the label."""
    bins = np.searchsorted(VOTE_BINS, test["votes"], "right") - 1
    errors = np.abs(values - test["value"])
    rows = []
    for number in range(len(VOTE_BINS)):
        among = bins == number
        if among.sum() >= LEAST_IN_BIN:
            votes = test["votes"][among]
            about = {"votes_from": int(votes.min()), "votes_to": int(votes.max()), "reviews": int(among.sum())}
            rows.append(about | interval(test.bootstrap.mean(errors, among)))
    return rows


def _gain(test: Reviews, metric: str, better: Metrics, worse: Metrics) -> Row:
    first, second = (np.nan_to_num(one[metric], nan=CHANCE[metric]) for one in (better, worse))
    return {"metric": metric} | test.bootstrap.tested(first - second)
