"""How well predictions meet the labels, each figure as bootstrap draws."""

import numpy as np
from scipy.stats import rankdata

from model.study.bootstrap import Draws, Row, corrected, interval, ratio
from model.study.domain import Reviews
from model.study.fits import BASELINES, Outcome, part_of

# The figures that models are compared on. Any guess that ignores the text scores 0 and 0.5, which is not so for F1.
CHANCE = {"pearson": 0, "balanced_accuracy": 0.5}
VOTE_BINS = np.array([0, 1, 2, 4, 8, 16, 32, 64])
LEAST_IN_BIN = 10

Figures = dict[str, Draws]


def correlations(test: Reviews, values: np.ndarray) -> Figures:
    """The figures that mean something when the model learned another label."""
    bootstrap, truth = test.bootstrap, test["value"]
    return {
        "pearson": bootstrap.correlation(values, truth),
        "pearson_within": bootstrap.correlation(bootstrap.within(values), bootstrap.within(truth)),
    }


def figures(test: Reviews, values: np.ndarray, helpful: np.ndarray) -> Figures:
    bootstrap, errors = test.bootstrap, np.abs(values - test["value"])
    truth, called = test["helpful"], helpful > 0
    cells = np.column_stack([truth & called, ~truth & called, truth & ~called, ~truth & ~called])
    hits, false_alarms, misses, rejections = bootstrap.totals(cells.astype(float)).T
    recall, squared = ratio(hits, hits + misses), bootstrap.mean(errors**2)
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


def score_rows(test: Reviews, found: Figures) -> list[Row]:
    sizes = {"reviews": len(test), "products": test.bootstrap.products}
    return [{"metric": metric} | interval(draws) | sizes for metric, draws in found.items()]


def lead_rows(test: Reviews, by_model: dict[str, Figures]) -> list[Row]:
    """Each model's lead over the baselines before it. Each metric is one family of tests."""
    names, rows = list(by_model), []
    pairs = [(model, other) for place, model in enumerate(names) for other in names[:place] if other in BASELINES]
    for metric in CHANCE:
        rows += corrected(
            [
                {"model": model, "baseline": other} | _gain(test, metric, by_model[model], by_model[other])
                for model, other in pairs
            ]
        )
    return rows


def ablation_rows(test: Reviews, svm: Outcome, by_model: dict[str, Figures]) -> list[Row]:
    """What each group, and each lexicon category, is worth to the SVM."""
    groups: dict[str, list[Row]] = {metric: [] for metric in CHANCE}
    for change in ("removed", "added"):
        for group in dict.fromkeys(key.partition("/")[0] for key in part_of(svm, f"{change}/")):
            variant = figures(test, **part_of(svm, f"{change}/{group}/"))
            pair = (by_model["svm"], variant) if change == "removed" else (variant, by_model["length"])
            for metric, family in groups.items():
                family.append({"kind": "group", "name": group, "change": change} | _gain(test, metric, *pair))
    whole = correlations(test, svm["all categories"])
    categories = [
        {"kind": "category", "name": name, "change": "removed"}
        | _gain(test, "pearson", whole, correlations(test, values))
        for name, values in part_of(svm, "category/").items()
    ]
    return [row for family in (*groups.values(), categories) for row in corrected(family)]


def error_rows(test: Reviews, values: np.ndarray) -> list[Row]:
    """The mean absolute error, by the number of votes behind the label."""
    bins, errors = np.searchsorted(VOTE_BINS, test["votes"], "right") - 1, np.abs(values - test["value"])
    return [
        {"votes_from": int(test["votes"][among].min()), "votes_to": int(test["votes"][among].max())}
        | {"reviews": int(among.sum())}
        | interval(test.bootstrap.mean(errors, among))
        for among in (bins == number for number in range(len(VOTE_BINS)))
        if among.sum() >= LEAST_IN_BIN
    ]


def _gain(test: Reviews, metric: str, better: Figures, worse: Figures) -> Row:
    first, second = (np.nan_to_num(one[metric], nan=CHANCE[metric]) for one in (better, worse))
    return {"metric": metric} | test.bootstrap.tested(first - second)
